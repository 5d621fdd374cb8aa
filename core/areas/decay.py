"""Distance decay: what lies further from its station counts for less."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.special import exprel, gammainc

from ..geodesy import local_plane
from . import ground

METRES_PER_DEGREE = 111_320
STEPS_TO_HALF_WEIGHT = 20
GAUSS_POINTS = (0.5 - 0.5 / 3**0.5, 0.5 + 0.5 / 3**0.5)


@dataclass(frozen=True)
class Decay:
    curve: str
    """`linear`, `exponential` or `gaussian`."""
    half_distance: float
    """The metres at which the weight has fallen from 1 to a half."""

    def at(self, lonlat: np.ndarray, station: np.ndarray) -> np.ndarray:
        return self._weight(np.hypot(*local_plane(lonlat, station).T))

    def along(self, lines: np.ndarray, station: np.ndarray) -> np.ndarray:
        """The mean weight along each line."""
        starts, ends, owners = self._short_steps(lines, station)
        lengths = np.hypot(*(ends - starts).T)
        weights = self._weight(np.hypot(*((starts + ends) / 2).T))
        return _means(owners, weights, lengths, len(lines))

    def over(self, polygons: np.ndarray, station: np.ndarray) -> np.ndarray:
        """The mean weight over each polygon.

        Each step of the outline and the station make a thin triangle. Their signed areas add up
        to the polygon, and each has the mean weight of a disc that reaches as far.
        """
        rings, ring_owners = ground.rings(polygons)
        starts, ends, owners = self._short_steps(rings, station)
        areas = starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]
        reaches = [np.hypot(*(starts + share * (ends - starts)).T) for share in GAUSS_POINTS]
        weights = self._disc_weight(np.array(reaches)).mean(axis=0)
        return _means(ring_owners[owners], weights, areas, len(polygons))

    def _short_steps(self, lines: np.ndarray, station: np.ndarray) -> tuple[np.ndarray, ...]:
        step = self.half_distance / STEPS_TO_HALF_WEIGHT / METRES_PER_DEGREE
        starts, ends, owners = ground.segments(shapely.segmentize(lines, step))
        return local_plane(starts, station), local_plane(ends, station), owners

    def _weight(self, metres: np.ndarray) -> np.ndarray:
        halves = metres / self.half_distance
        if self.curve == "linear":
            return np.maximum(1 - halves / 2, 0)
        return 0.5 ** (halves if self.curve == "exponential" else halves**2)

    def _disc_weight(self, radius: np.ndarray) -> np.ndarray:
        halves = np.maximum(radius / self.half_distance, 1e-9)
        if self.curve == "linear":
            return np.where(halves < 2, 1 - halves / 3, 4 / (3 * halves**2))
        if self.curve == "exponential":
            return 2 * gammainc(2, np.log(2) * halves) / (np.log(2) * halves) ** 2
        return exprel(-np.log(2) * halves**2)


def _means(owners: np.ndarray, weights: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    totals = np.bincount(owners, sizes, count)
    return np.clip(np.bincount(owners, weights * sizes, count) / (totals + (totals == 0)), 0, 1)
