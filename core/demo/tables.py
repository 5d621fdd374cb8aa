"""The demo city as three tables, without its streets, buildings or files."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import entropy

from . import demand, landuse, planted
from .metro import Metro, build_metro
from .plane import random_stream, to_lonlat
from .rail import rail_tables
from .site import USUAL_STATIONS, Site, lay_out_site

STATION_RANGE = (40, 500)


class DemoTables(NamedTuple):
    stations: pd.DataFrame
    pairs: pd.DataFrame
    flows: pd.DataFrame
    """One row for each row of `pairs`, zeros included."""


@dataclass(frozen=True)
class Outline:
    """All that the flows depend on."""

    site: Site
    metro: Metro
    land: landuse.LandUse
    pois: dict[str, np.ndarray]
    docks: np.ndarray


def demo_tables(seed: int = 0, stations: int = USUAL_STATIONS, sparse: bool = False) -> DemoTables:
    """A city's stations, pairs and mean weekday flows, with the effects in `planted`.

    With `sparse`, flows have a heavier tail and most pairs have no trip.
    """
    outline = outline_city(seed, stations)
    table, pairs = measure(outline)
    habits = demand.sparse_habits(stations) if sparse else demand.Habits()
    expected = demand.expected_trips(table, outline.metro.xy, pairs, habits, seed)
    flows = demand.flows_table(pairs, demand.draw_trips(expected, seed) / demand.WEEKDAYS)
    return DemoTables(table.assign(**_street_variables(outline, table)), pairs, flows)


def outline_city(seed: int, stations: int = USUAL_STATIONS) -> Outline:
    if not STATION_RANGE[0] <= stations <= STATION_RANGE[1]:
        raise ValueError("stations must be from {} to {}".format(*STATION_RANGE))
    site = lay_out_site(seed, stations)
    metro = build_metro(site, stations)
    land = landuse.develop_land(site, metro)
    pois, docks = landuse.place_pois(site, land), landuse.place_bike_docks(site, metro)
    return Outline(site, metro, land, pois, docks)


def measure(outline: Outline) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The stations with the variables that need no street, and their pairs."""
    xy = outline.metro.xy

    def count(points: np.ndarray) -> np.ndarray:
        return KDTree(points).query_ball_point(xy, planted.RADIUS, return_length=True)

    centralities, pairs = rail_tables(outline.metro)
    pois = {f"poi_{kind}": count(at) / landuse.CIRCLE_KM2 for kind, at in outline.pois.items()}
    density = outline.land.around(xy)["residents"] / landuse.CELL_KM2
    longitude, latitude = to_lonlat(xy).T
    places = {"name": outline.metro.names, "station_lon": longitude, "station_lat": latitude}
    table = pd.DataFrame(places).assign(
        **centralities,
        **pois,
        land_use_mix=entropy(list(pois.values()), base=len(pois)),
        population=density * landuse.CIRCLE_KM2,
        population_density=density,
        bike_docks=count(outline.docks),
    )
    return table, pairs


def _street_variables(outline: Outline, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """Estimates of what the streets and buildings would give. None of them drives a flow."""
    rng = random_stream(outline.site.seed, "estimates")
    around = outline.land.around(outline.metro.xy)
    streets = around["built"] * (1 - around["belt"] / 2) * rng.lognormal(0, 0.15, len(table))
    activity = table["population_density"] / 12_000 + table["poi_office"] / 80
    stops = rng.poisson(2 + 6.5 * streets)
    return {
        "floor_area_ratio": around["built"] * (0.4 + activity) * rng.lognormal(0, 0.15, len(table)),
        "road_density": 14 * streets,
        "intersection_density": 75 * streets**1.6 * rng.lognormal(0, 0.1, len(table)),
        "bus_stops": stops,
        "bus_routes": 1 + rng.poisson(stops / 2),
        "entrances": landuse.entrance_counts(outline.site, outline.metro),
        "house_price": around["price"],
    }
