"""A model's inputs: one row a station, or one row for each ordered pair of stations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd


class Feature(NamedTuple):
    variable: str
    side: str
    """`origin`, `destination`, `pair` or `station`."""


@dataclass(frozen=True)
class Design:
    stations: pd.DataFrame
    """The station variables, indexed by station id."""
    lonlat: np.ndarray
    pairs: pd.DataFrame | None = None
    """The pair variables, in the order of `ordered_pairs`; None for a station model."""

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def sides(self) -> tuple[str, ...]:
        return ("station",) if self.pairs is None else ("origin", "destination")

    @cached_property
    def ends(self) -> np.ndarray:
        """Each row's station on each side."""
        count = len(self.stations)
        return np.arange(count)[:, None] if self.pairs is None else ordered_pairs(count)

    @cached_property
    def features(self) -> list[Feature]:
        at_ends = [Feature(name, side) for side in self.sides for name in self.stations.columns]
        between = [] if self.pairs is None else [Feature(name, "pair") for name in self.pairs]
        return at_ends + between

    @cached_property
    def matrix(self) -> np.ndarray:
        values = self.stations.to_numpy(float)
        between = [] if self.pairs is None else [self.pairs.to_numpy(float)]
        return np.hstack([*(values[end] for end in self.ends.T), *between])

    def evidence(self, feature: Feature, rows: np.ndarray) -> np.ndarray:
        """A feature's known values in these rows: one a station, or else one a pair."""
        if feature.side == "pair":
            values = self.matrix[rows, self.features.index(feature)]
        else:
            stations = np.unique(self.ends[rows, self.sides.index(feature.side)])
            values = self.stations[feature.variable].to_numpy()[stations]
        return values[~np.isnan(values)]

    def touching(self, stations: np.ndarray) -> np.ndarray:
        """Which rows have one of the marked stations at an end."""
        return stations[self.ends].any(axis=1)

    def totals(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The sums of these rows' values for each side (first axis) and station."""
        return np.array([np.bincount(end, values, len(self.stations)) for end in self.ends[rows].T])

    def pair_names(self) -> pd.DataFrame:
        ids = self.stations.index.to_numpy(object)
        return pd.DataFrame({"origin": ids[self.ends[:, 0]], "destination": ids[self.ends[:, 1]]})


def ordered_pairs(count: int) -> np.ndarray:
    return np.argwhere(~np.eye(count, dtype=bool))


def off_diagonal(square: np.ndarray) -> np.ndarray:
    """A station-by-station matrix as one value for each of `ordered_pairs`."""
    return square[~np.eye(len(square), dtype=bool)]
