"""Kernel weights of the stations around each place, and the bandwidths worth trying."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .places import Places
from .settings import Settings

JUST_BEYOND = 1.0000001**2
"""An adaptive kernel ends just past its last station, as in GWR 4 and the mgwr package."""
GAUSSIAN_REACH = 3.0
"""Bandwidths; a Gaussian weight is down to 1% there."""
CELLS_IN_CACHE = 40_000
FEWEST_NEIGHBOURS = 40


@dataclass(frozen=True)
class Neighbourhoods:
    squared_distances: np.ndarray
    """From each place, a row, to each station of the sample, a column."""
    kernel: str
    adaptive: bool

    @classmethod
    def around(cls, places: Places, stations: Places, settings: Settings) -> Neighbourhoods:
        return cls(places.squared_distances(stations), settings.kernel, settings.adaptive)

    def __len__(self) -> int:
        return len(self.squared_distances)

    @property
    def station_count(self) -> int:
        return self.squared_distances.shape[1]

    @cached_property
    def ascending(self) -> np.ndarray:
        """Each row of squared distances, sorted."""
        return np.sort(self.squared_distances, axis=1)

    @cached_property
    def nearest_first(self) -> np.ndarray:
        return np.argsort(self.squared_distances, axis=1)

    def blocks(self, cells: int = CELLS_IN_CACHE) -> Iterator[slice]:
        """Runs of rows small enough to stay in the processor's cache."""
        step = max(cells // self.station_count, 1)
        return (slice(start, start + step) for start in range(0, len(self), step))

    def weights(self, bandwidth: float, rows: slice = slice(None)) -> np.ndarray:
        """Bisquare `(1 - d²/h²)²` within h, or Gaussian `exp(-d²/2h²)`."""
        if self.adaptive:
            squared_radius = self.ascending[rows, int(bandwidth) - 1, None] * JUST_BEYOND
            # Stations that share one spot have no radius, and then weigh only each other.
            scale = -1 / np.maximum(squared_radius, 1e-100)
        else:
            scale = np.array(-1 / bandwidth**2)
        if self.kernel == "gaussian":
            return np.exp(self.squared_distances[rows] * (scale / 2))
        weights = self.squared_distances[rows] * scale
        weights += 1
        np.maximum(weights, 0, out=weights)
        return np.square(weights, out=weights)

    def sums(self, bandwidth: float, values: np.ndarray, squared: bool = False) -> np.ndarray:
        """Each place's weighted sums of the stations' values, or those with squared weights."""
        sums = np.empty((len(self), *values.shape[1:]))
        for rows in self.blocks(4 * CELLS_IN_CACHE):
            weights = self.weights(bandwidth, rows)
            np.matmul(np.square(weights, out=weights) if squared else weights, values, sums[rows])
        return sums

    def limits(self, terms: int, lowest: float | None = None) -> tuple[float, float]:
        """The range of bandwidths to search, for local regressions with this many terms."""
        count = self.station_count
        if self.adaptive:
            usual = max(min(FEWEST_NEIGHBOURS + 2 * terms, count // 2), terms + 2)
            return min(max(round(lowest or usual), 2), count), count
        highest = 2 * float(np.sqrt(self.ascending[:, -1].max()))
        usual_radius = np.sqrt(np.median(self.ascending[:, min(10, count // 2)])) / self._reach
        return min(lowest or max(float(usual_radius), highest / 1000), highest), highest

    def smallest_varying(self, values: np.ndarray) -> np.ndarray:
        """For each station, the least bandwidth that takes in another value of a variable.

        For the intercept, it is the least that takes in another location.
        """
        needed = np.empty(len(self))
        for rows in self.blocks():
            distances = self.squared_distances[rows]
            differs = values[rows, None] != values if np.ptp(values) else distances > 0
            nearest = np.where(differs, distances, np.inf).min(axis=1) / self._reach**2
            if self.adaptive:
                needed[rows] = np.count_nonzero(distances <= nearest[:, None], axis=1) + 1
            else:
                needed[rows] = 1.01 * np.sqrt(nearest)
        return np.minimum(needed, self.station_count) if self.adaptive else needed

    @property
    def _reach(self) -> float:
        return GAUSSIAN_REACH if self.kernel == "gaussian" else 1.0
