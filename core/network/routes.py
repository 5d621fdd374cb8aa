"""The best route between each two stations: the quickest, then fewest transfers, then shortest.

The three criteria are packed into one whole number that a float holds exactly. One search then
gives a route's minutes, transfers and km, and none of them depends on the order of the rows or
on any link that the route does not use.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .graph import Graph
from .rail import RailNetwork

TICKS_A_MINUTE = 300  # holds both whole seconds and hundredths of a minute
BOARDING = 2.0**23  # above any route's metres
TICK = BOARDING * 2**10
EXACT_BELOW = 2.0**53


@dataclass(frozen=True)
class Routes:
    """Nodes are the stations, then their platforms. Edges are the links, then the steps between
    a station and its platforms; each boarding but the first is a transfer."""

    network: RailNetwork
    graph: Graph
    boarding_cost: float

    @classmethod
    def of(cls, network: RailNetwork) -> Routes:
        links, count = network.links, len(network.stations)
        lines = np.tile(pd.factorize(links["line"])[0], 2)
        platforms, ends = np.unique(
            lines * count + np.r_[links["start"], links["end"]], return_inverse=True
        )
        starts, ends = count + ends.reshape(2, -1)
        stations, nodes = platforms % count, count + np.arange(len(platforms))

        riding = np.maximum(_ticks(links["minutes"]), 1) * TICK + links["metres"].round()
        boarding = _ticks(network.transfer_minutes) * TICK + BOARDING
        graph = Graph(
            count + len(platforms),
            np.r_[starts, stations, nodes],
            np.r_[ends, nodes, stations],
            # Half on the way in and half on the way out, since no edge may be free.
            np.r_[riding, np.full(2 * len(platforms), boarding / 2)],
        )
        return cls(network, graph, boarding)

    def costs(self, origins: np.ndarray) -> np.ndarray:
        costs = self.graph.distances(origins)
        if np.nanmax(costs) >= EXACT_BELOW:
            raise RidershedError(
                tr(
                    "Some journeys would take over {hours} hours. Check the links' minutes, "
                    "the speed and the stations' coordinates.",
                    hours=int(EXACT_BELOW / TICK / TICKS_A_MINUTE / 60),
                )
            )
        return costs

    def journeys(self, progress: Progress) -> Journeys:
        count = len(self.network.stations)
        batches = progress.map(
            lambda origins: self.costs(origins)[:, :count].copy(), self.graph.batches(count)
        )
        costs = np.concatenate(batches) - self.boarding_cost
        np.fill_diagonal(costs, np.nan)
        # Dividing by powers of two is exact, and much quicker than a float's remainder.
        ticks = np.floor(costs / TICK)
        costs -= ticks * TICK
        transfers = np.floor(costs / BOARDING)
        costs -= transfers * BOARDING
        return Journeys(costs / 1000, ticks / TICKS_A_MINUTE, transfers)


@dataclass(frozen=True)
class Journeys:
    """Origins by destinations; NaN where there is no journey."""

    km: np.ndarray
    minutes: np.ndarray
    transfers: np.ndarray

    def table(self, ids: pd.Index) -> pd.DataFrame:
        different = ~np.eye(len(ids), dtype=bool)
        origin, destination = np.nonzero(different)
        transfers = self.transfers[different]
        columns = {
            "origin": pd.Categorical.from_codes(origin, ids),
            "destination": pd.Categorical.from_codes(destination, ids),
            "km": self.km[different],
            "minutes": self.minutes[different],
            "transfers": pd.arrays.IntegerArray(
                np.nan_to_num(transfers).astype(np.int16), np.isnan(transfers)
            ),
        }
        return pd.DataFrame(columns, copy=False)


def _ticks(minutes: pd.Series | float) -> np.ndarray:
    return np.round(np.asarray(minutes) * TICKS_A_MINUTE)
