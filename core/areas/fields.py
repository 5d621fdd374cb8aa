"""The usual names of the fields that users may leave blank."""

from collections.abc import Sequence

import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from ..tables import Table

CATEGORY = (
    *("category", "poi_category", "poi_type", "class", "fclass", "type", "typecode", "tag"),
    *("amenity", "类别", "类型", "分类", "中类", "大类"),
)
OSM_KEYS = (
    *("amenity", "shop", "office", "tourism", "leisure", "healthcare", "craft", "historic"),
    *("public_transport", "railway", "highway", "man_made", "landuse", "building", "other_tags"),
)
POPULATION = (
    *("population", "residents", "pop", "total_population", "total_pop", "pop_total", "totpop"),
    *("inhabitants", "people", "persons", "常住人口", "总人口", "人口", "人口数"),
)
FLOORS = (
    *("floors", "floor", "storeys", "stories", "levels", "building:levels", "building_levels"),
    *("num_floors", "numfloors", "层数", "楼层", "楼层数"),
)
HEIGHT = ("height", "height_m", "building_height", "building:height", "高度", "建筑高度")
ROUTE = (
    *("route", "routes", "route_id", "route_short_name", "route_name", "route_no", "route_ref"),
    *("line", "line_name", "service", "service_no", "serviceno", "线路", "线路名称", "公交线路"),
)
PRICE = ("price_per_m2", "unit_price", "house_price", "price", "单价", "均价", "房价", "价格")
STATION = (
    *("station", "station_id", "station_name", "parent_station", "stn_name"),
    *("站名", "站点", "站点名称", "车站", "所属车站"),
)


def find(table: Table, given: str, usual: Sequence[str], progress: Progress) -> str | None:
    """The given field, or else the first usual one that the table has."""
    if given:
        return table.field(given)
    field = next(filter(None, map(table.find, usual)), None)
    if field:
        progress.info(tr("{layer}: using field '{field}'.", layer=table.name, field=field))
    return field


def require(
    table: Table, given: str, usual: Sequence[str], parameter: str, progress: Progress
) -> str:
    field = find(table, given, usual, progress)
    if field is None:
        raise RidershedError(
            tr(
                "{layer} has no field with a usual name such as '{example}'. "
                "Choose the field in {parameter}.",
                layer=table.name,
                example=usual[0],
                parameter=parameter,
            )
        )
    if not any(map(pd.notna, table.rows[field])):
        raise empty_field(table, field)
    return field


def empty_field(table: Table, field: str) -> RidershedError:
    return RidershedError(
        tr(
            "Field '{field}' of {layer} is empty. Fill it in or choose another field.",
            field=field,
            layer=table.name,
        )
    )
