"""Small synthetic cities and models, made once for all the tests that need them."""

import functools
from dataclasses import dataclass, replace

import pandas as pd
import shapely

from ridershed.core.boosting.od_training import train_od
from ridershed.core.boosting.station_training import train_stations
from ridershed.core.demo.tables import demo_tables
from ridershed.core.progress import Progress
from ridershed.core.stations import Stations
from ridershed.core.tables import Table
from ridershed.tests.support import layer

VARIABLES = ["population_density", "poi_office", "poi_commercial", "bike_docks", "closeness"]


@dataclass(frozen=True)
class City:
    rows: pd.DataFrame
    pairs: pd.DataFrame
    flows: pd.DataFrame

    @property
    def stations(self):
        lonlat = self.rows[["station_lon", "station_lat"]].to_numpy()
        return Stations.identify(Table("Stations", self.rows), "name", lonlat, Progress())

    def layer(self):
        return layer(self.rows, shapely.points(self.stations.lonlat))

    def edited(self, **tables):
        return replace(self, **tables)

    def train_od(self, preset="recommended", engine="auto", variables=VARIABLES, targets=("am",)):
        flows, pairs = Table("Flows", self.flows), Table("Pairs", self.pairs)
        return train_od(
            self.stations, variables, flows, targets, pairs, preset, engine, 0, Progress()
        )

    def train_stations(self, preset="recommended", engine="auto", blocked=False):
        return train_stations(
            self.stations, VARIABLES, ["am_in"], preset, engine, 0, blocked, Progress()
        )


@functools.cache
def city(stations=40, seed=0, sparse=False):
    rows, pairs, flows = demo_tables(seed, stations, sparse)
    for period in ("am", "all_day"):
        for suffix, end in (("in", "origin"), ("out", "destination")):
            rows[f"{period}_{suffix}"] = rows["name"].map(flows.groupby(end)[period].sum())
        rows[f"{period}_total"] = rows[f"{period}_in"] + rows[f"{period}_out"]
    return City(rows, pairs, flows)


@functools.cache
def od_model(stations=40):
    return city(stations).train_od()


@functools.cache
def station_model(stations=80):
    return city(stations).train_stations()
