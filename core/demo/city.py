"""The whole demo city: its map layers and its fare files."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from ..progress import Progress
from . import demand, districts, fares, landuse
from .buildings import raise_buildings
from .plan import draw_plan
from .plane import heading, random_stream, to_lonlat
from .streets import build_streets, run_buses
from .tables import Outline, measure

SALES = 4000


class Features(NamedTuple):
    rows: pd.DataFrame
    shapes: np.ndarray | None
    """In WGS 84; None for a plain table."""


def fare_files(outline: Outline, progress: Progress) -> dict[str, bytes]:
    seed = outline.site.seed
    stations, pairs = measure(outline)
    expected = demand.expected_trips(stations, outline.metro.xy, pairs, demand.Habits(), seed)
    counts = demand.draw_trips(expected, seed)
    records = fares.record_trips(outline.metro.names, pairs, counts, expected, seed)
    progress.check()
    return {"trips.csv": fares.trips_csv(records), "taps.csv": fares.taps_csv(records)}


def map_layers(outline: Outline, progress: Progress) -> dict[str, Features]:
    site, metro, plan = outline.site, outline.metro, draw_plan(outline)
    avenues = districts.avenues(outline)
    blocks = districts.lay_out_districts(outline, np.concatenate([site.highways, avenues]))
    progress.advance(0.2)
    streets = build_streets(outline, avenues, blocks)
    progress.advance(0.6)
    routes, stops = run_buses(outline, streets)
    main_roads = streets.shapes[streets.kinds != "street"]
    buildings, footprints = raise_buildings(outline, blocks, main_roads)
    progress.advance(0.9)
    planned = plan.outline
    return {
        "stations": _features(shapely.points(metro.xy), name=metro.names, kind=metro.kinds()),
        "lines": Features(metro.sequence(), None),
        "line_shapes": _features(metro.tracks(), line=list(metro.lines)),
        "entrances": _entrances(outline),
        "pois": _pois(outline),
        "population": _population(outline),
        "buildings": _features(footprints, **buildings),
        "roads": _features(streets.shapes, kind=streets.kinds),
        "bus_stops": _features(shapely.points(stops)),
        "bus_routes": _features(routes, route=[f"B{n + 1}" for n in range(len(routes))]),
        "bike_docks": _features(shapely.points(outline.docks)),
        "prices": _prices(outline),
        "built_up": _features(landuse.built_up_area(outline.land)),
        "parks": _features(outline.land.parks),
        "water": _features(shapely.get_parts(site.water)),
        "plan_stations": _features(
            shapely.points(planned.metro.xy), name=planned.metro.names, status=plan.status
        ),
        "plan_lines": Features(planned.metro.sequence(), None),
        "plan_extension": _features(np.array([plan.new_track])),
        "plan_entrances": _entrances(planned),
        "plan_rezoning": _features(shapely.get_parts(plan.rezoned)),
        "plan_pois": _pois(planned),
        "plan_population": _population(planned),
    }


def _features(shapes: np.ndarray, **columns: object) -> Features:
    rows = pd.DataFrame(columns, index=pd.RangeIndex(len(shapes)))
    return Features(rows, shapely.transform(shapes, to_lonlat))


def _pois(outline: Outline) -> Features:
    categories = np.repeat(list(outline.pois), [len(xy) for xy in outline.pois.values()])
    return _features(shapely.points(np.vstack(list(outline.pois.values()))), category=categories)


def _population(outline: Outline) -> Features:
    residents = outline.land.cells["residents"].to_numpy(dtype=int)
    lived_in = residents > 0
    return _features(landuse.cell_shapes(outline.land.xy[lived_in]), residents=residents[lived_in])


def _prices(outline: Outline) -> Features:
    """Sales of homes, at a price for each square metre."""
    rng = random_stream(outline.site.seed, "prices")
    homes = np.sqrt(outline.land.cells["residents"].to_numpy())
    xy = landuse.scatter(outline.site, outline.land.xy, SALES * homes / homes.sum(), rng)
    prices = outline.land.at(xy)["price"] * rng.lognormal(0, 0.12, len(xy))
    return _features(shapely.points(xy), price=prices.round(-1))


def _entrances(outline: Outline) -> Features:
    counts = landuse.entrance_counts(outline.site, outline.metro)
    station = np.repeat(np.arange(len(counts)), counts)
    turn = np.concatenate([np.arange(count) / count for count in counts])
    xy = outline.metro.xy[station] + 65 * heading(station + 2 * np.pi * turn)
    return _features(shapely.points(xy), station=np.array(outline.metro.names)[station])
