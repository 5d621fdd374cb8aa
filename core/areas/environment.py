"""The built-environment variables of the Suzhou and Shenzhen studies, each from its own layer."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from . import fields, ground, statistics
from .catchments import Catchments
from .entrances import stations_of_entrances
from .features import Features, PointIndex
from .grids import Grid, summarise_grid
from .measured import Variable
from .overlay import Contents, Overlay
from .roads import RoadGraph

Variables = dict[str, Variable]

ROUTE_SEPARATORS = re.compile(r"[;,|；，、]")
# AMap names each direction of a route apart, as in "M191路(A--B)".
ROUTE_TERMINI = re.compile(r"[(（].*--.*[)）]$")


def area(catchments: Catchments) -> Variables:
    return {"area_km2": Variable(catchments.area_km2, "area", "total", "km²")}


def population(
    catchments: Catchments, layer: Features, field: str, progress: Progress
) -> Variables:
    field = fields.require(layer, field, fields.POPULATION, "POPULATION_FIELD", progress)
    people = _amounts(layer, field, lambda values: values >= 0, progress)
    return _population(catchments, statistics.total(catchments, layer, people, progress))


def gridded_population(
    catchments: Catchments, grid: Grid, per_km2: bool, progress: Progress
) -> Variables:
    statistic = "integral" if per_km2 else "sum"
    return _population(catchments, summarise_grid(catchments, grid, statistic, progress, False))


def floor_area_ratio(
    catchments: Catchments, buildings: Features, floors: np.ndarray, progress: Progress
) -> Variables:
    """Floor area over ground area. A building with unknown floors takes its catchment's mean."""
    known = ~np.isnan(floors)
    if not known.all():
        progress.warn(
            tr(
                "{layer}: {count} of {total} buildings have no floors or height, and take the "
                "mean of the others in their catchment.",
                layer=buildings.name,
                count=(~known).sum(),
                total=len(known),
            )
        )

    def floor_area(inside: Contents) -> float:
        has_floors = known[inside.rows]
        if not has_floors.any():
            return np.nan if len(has_floors) else 0
        usual = np.average(floors[inside.rows[has_floors]], weights=inside.size[has_floors])
        return np.where(has_floors, floors[inside.rows], usual) @ (inside.size * inside.weight)

    footprints = buildings.only(ground.POLYGON, progress)
    km2 = Overlay(catchments, footprints, progress).each(floor_area)
    km2 = catchments.where_covered(km2, 1.0 - np.isnan(km2), buildings.name, progress)
    km2 = statistics.within_outline(catchments, footprints, km2, progress)
    return {"floor_area_ratio": Variable(km2 / catchments.area_km2, "floor_area", "density")}


def floors_of(
    buildings: Table, floors_field: str, height_field: str, storey: float, progress: Progress
) -> np.ndarray:
    """Each building's floors; where it has none, its height over that of a storey."""
    if floors_field.casefold() in fields.HEIGHT and not height_field:
        floors_field, height_field = "", floors_field
    if not (floors_field or height_field):
        height_field = fields.find(buildings, "", fields.HEIGHT, progress) or ""
        floors_field = fields.find(buildings, "", fields.FLOORS, progress) or ""
    if not height_field:
        floors_field = fields.require(
            buildings, floors_field, fields.FLOORS, "FLOORS_FIELD", progress
        )
    floors = np.full(len(buildings), np.nan)
    if floors_field:
        floors = _amounts(buildings, floors_field, lambda values: values > 0, progress)
    if height_field and np.isnan(floors).any():
        progress.info(
            tr(
                "Field '{field}' is read as a height, at {metres} m a floor.",
                field=height_field,
                metres=f"{storey:g}",
            )
        )
        heights = _amounts(buildings, height_field, lambda values: values > 0, progress)
        floors = np.where(np.isnan(floors), heights / storey, floors)
    if np.isnan(floors).all():
        raise fields.empty_field(buildings, floors_field or height_field)
    return floors


def roads(catchments: Catchments, layer: Features, junctions: str, progress: Progress) -> Variables:
    lines = layer.only(ground.LINE, progress)
    km = statistics.length_km(catchments, lines, progress.part(0, 0.6))
    places = RoadGraph.build(lines, junctions, progress.part(0.6, 1)).intersections()
    index, decay = PointIndex(places), catchments.decay
    found = (places[index.within(shape)] for shape in catchments.shapes)
    counts = [
        decay.at(inside, station).sum() if decay else len(inside)
        for inside, station in zip(found, catchments.stations, strict=True)
    ]
    crossings = Variable(np.array(counts), "count", "total", details={"junctions": junctions})
    return {
        "road_density": Variable(km, "length", "total", "km").per_km2(catchments),
        "intersection_density": crossings.per_km2(catchments),
    }


def bus_stops(catchments: Catchments, layer: Features, progress: Progress) -> Variables:
    counts = statistics.count(catchments, layer.as_points(), progress)
    return {"bus_stops": Variable(counts, "count", "total")}


def bus_routes(
    catchments: Catchments, layer: Features, field: str, progress: Progress
) -> Variables:
    """Distinct routes, from their lines or from stops, which may each list several."""
    field = fields.require(layer, field, fields.ROUTE, "ROUTE_FIELD", progress)
    texts = layer.texts(field)
    routes = {text: _routes(text or "", bool(len(layer.points))) for text in set(texts)}
    counts = statistics.distinct(catchments, layer, [routes[text] for text in texts], progress)
    return {"bus_routes": Variable(counts, "distinct", "other")}


def bike_docks(
    catchments: Catchments, layer: Features, field: str, progress: Progress
) -> Variables:
    """The number of docking stations, or with a field, the sum of their capacities."""
    if not field:
        counts = statistics.count(catchments, layer.as_points(), progress)
        return {"bike_docks": Variable(counts, "count", "total")}
    places = _amounts(layer, field, lambda values: values >= 0, progress)
    totals = statistics.total(catchments, layer.as_points(), places, progress)
    return {"bike_docks": Variable(totals, "sum", "total")}


def entrances(stations: Stations, layer: Table, field: str, progress: Progress) -> Variables:
    """Each station's own entrances, wherever they lie. Every station has one, so none is NaN."""
    rows = stations_of_entrances(stations, layer, field, progress)
    counts = np.bincount(rows[rows >= 0], minlength=len(stations))
    if not counts.all():
        progress.warn(
            tr(
                "{layer} has no data for these catchments, which get NULL: {stations}.",
                layer=layer.name,
                stations=listing(stations.ids[counts == 0], 20),
            )
        )
    return {"entrances": Variable(np.where(counts, counts, np.nan), "count", "other")}


def house_price(
    catchments: Catchments, layer: Features, field: str, progress: Progress
) -> Variables:
    field = fields.require(layer, field, fields.PRICE, "PRICE_FIELD", progress)
    prices = _amounts(layer, field, lambda values: values > 0, progress)
    means = statistics.mean(catchments, layer, prices, progress)
    return {"house_price": Variable(means, "mean", "other")}


def require_one_population(has_layer: bool, has_raster: bool) -> None:
    if has_layer and has_raster:
        raise RidershedError(
            tr("Give the population in POPULATION or in POPULATION_RASTER, not in both.")
        )


def _population(catchments: Catchments, people: np.ndarray) -> Variables:
    total = Variable(people, "sum", "total", "people")
    return {"population": total, "population_density": total.per_km2(catchments)}


def _amounts(
    table: Table, field: str, is_possible: Callable[[np.ndarray], np.ndarray], progress: Progress
) -> np.ndarray:
    """A field's numbers, with NaN for codes such as -9999 that stand for unknown."""
    values = table.numbers(field)
    impossible = ~is_possible(values) & ~np.isnan(values)
    if impossible.any():
        progress.warn(
            tr(
                "Field '{field}' of {layer}: {count} values such as {values} are taken as unknown.",
                field=field,
                layer=table.name,
                count=impossible.sum(),
                values=listing(f"{value:g}" for value in pd.unique(values[impossible])[:3]),
            )
        )
    return np.where(impossible, np.nan, values)


def _routes(text: str, is_list: bool) -> frozenset[str]:
    names = ROUTE_SEPARATORS.split(text.strip("[]")) if is_list else [text]
    return frozenset(ROUTE_TERMINI.sub("", name).strip().casefold() for name in names) - {""}
