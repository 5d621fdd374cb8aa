"""Readable names and units for the plugin's columns, in field aliases, charts and sentences."""

import re

from .language import tr


def title(column: str) -> str:
    """The column's readable name. A user's own column keeps its name."""
    return _describe(column)[0]


def unit(column: str) -> str:
    return _describe(column)[1]


def label(column: str) -> str:
    """The readable name with its unit, for an axis or a field alias."""
    name, measure = _describe(column)
    return f"{name} ({measure})" if measure else name


def period_title(period: str) -> str:
    return _periods().get(period, period)


def flow_unit(period: str) -> str:
    return tr("passengers a day") if period == "all_day" else tr("passengers an hour")


def _describe(column: str) -> tuple[str, str]:
    if known := _station_columns().get(column) or _pair_columns().get(column):
        return known
    if column in _periods():
        return period_title(column), flow_unit(column)
    if poi := re.fullmatch(r"poi_(count_)?(.+)", column):
        kind = _poi_classes().get(poi[2], poi[2].replace("_", " ").capitalize())
        return tr("{kind} POIs", kind=kind), "" if poi[1] else tr("per km²")
    ridership = re.fullmatch(r"(.+)_(in|out|total)", column)
    if ridership and ridership[1] in _periods():
        name = {
            "in": tr("{period} entries"),
            "out": tr("{period} exits"),
            "total": tr("{period} entries and exits"),
        }[ridership[2]]
        return name.format(period=period_title(ridership[1])), flow_unit(ridership[1])
    measured, _, suffix = column.replace("_no_build", "_nobuild").rpartition("_")
    if suffix in _versions() and unit(measured):
        return _versions()[suffix].format(name=title(measured)), unit(measured)
    return column, ""


def _versions() -> dict[str, str]:
    return {
        "change": tr("{name}: change"),
        "nobuild": tr("{name}: no build"),
        "low80": tr("{name}: 80% interval, low"),
        "high80": tr("{name}: 80% interval, high"),
        "low95": tr("{name}: 95% interval, low"),
        "high95": tr("{name}: 95% interval, high"),
        "fitted": tr("{name}: fitted"),
        "residual": tr("{name}: residual"),
    }


def _periods() -> dict[str, str]:
    return {
        "am": tr("Morning peak"),
        "midday": tr("Midday"),
        "pm": tr("Evening peak"),
        "all_day": tr("All day"),
    }


def _poi_classes() -> dict[str, str]:
    return {
        "residential": tr("Residential"),
        "commercial": tr("Commercial"),
        "industrial": tr("Industrial"),
        "public_service": tr("Public service"),
        "scenic": tr("Scenic"),
        "office": tr("Office"),
        "transport": tr("Transport"),
    }


def _station_columns() -> dict[str, tuple[str, str]]:
    return {
        "degree": (tr("Degree"), tr("adjacent stations")),
        "closeness": (tr("Closeness"), tr("per hop")),
        "closeness_km": (tr("Closeness by distance"), tr("per km")),
        "betweenness": (tr("Betweenness"), ""),
        "lines": (tr("Rail lines"), ""),
        "mean_minutes": (tr("Mean travel time"), tr("min")),
        "station_lon": (tr("Station longitude"), "°"),
        "station_lat": (tr("Station latitude"), "°"),
        "area_km2": (tr("Catchment area"), tr("km²")),
        "land_use_mix": (tr("Land-use mix"), ""),
        "population": (tr("Population"), tr("people")),
        "population_density": (tr("Population density"), tr("people per km²")),
        "floor_area_ratio": (tr("Floor area ratio"), ""),
        "road_density": (tr("Road density"), tr("km per km²")),
        "intersection_density": (tr("Intersection density"), tr("per km²")),
        "bus_stops": (tr("Bus stops"), ""),
        "bus_routes": (tr("Bus routes"), ""),
        "bike_docks": (tr("Bike docks"), ""),
        "entrances": (tr("Entrances"), ""),
        "house_price": (tr("House price"), ""),
        "exclusive_share": (tr("Exclusive share of the circle"), ""),
        "exclusive_share_of_pois": (tr("Exclusive share of the POIs"), ""),
        "nearest_station_km": (tr("Distance to the nearest station"), tr("km")),
        "prepared_with": (tr("Prepared with"), ""),
    }


def _pair_columns() -> dict[str, tuple[str, str]]:
    return {
        "origin": (tr("Origin"), ""),
        "destination": (tr("Destination"), ""),
        "from_station": (tr("From station"), ""),
        "to_station": (tr("To station"), ""),
        "line": (tr("Line"), ""),
        "km": (tr("Rail distance"), tr("km")),
        "minutes": (tr("Travel time"), tr("min")),
        "straight_km": (tr("Straight distance"), tr("km")),
        "detour": (tr("Rail over straight distance"), ""),
        "transfers": (tr("Transfers"), ""),
    }
