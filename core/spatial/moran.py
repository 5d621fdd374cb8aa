"""Moran's I: whether neighbouring stations have similar values."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import ndtr

from ..errors import RidershedError
from ..language import tr
from .places import Places

MOST_PAIRS = 25_000_000


@dataclass(frozen=True)
class Moran:
    i: float = np.nan
    z: float = np.nan
    p: float = np.nan


@dataclass(frozen=True)
class Weighting:
    """Which stations are neighbours. Each station's weights sum to one."""

    kind: str = "knn"
    """`knn`, `band` or `inverse_distance`."""
    neighbours: int = 8
    band: float | None = None
    """By default, the least distance that gives every station a neighbour."""

    def matrix(self, places: Places) -> sparse.csr_matrix:
        tree = KDTree(places.cartesian())
        rows, columns, weights = self._nearest(tree) if self.kind == "knn" else self._within(tree)
        weights /= np.bincount(rows, weights, len(places))[rows]
        return sparse.csr_matrix((weights, (rows, columns)), shape=(len(places),) * 2)

    def description(self, places: Places) -> str:
        if self.kind == "knn":
            count = min(self.neighbours, len(places) - 1)
            return tr("the {count} nearest stations, row-standardised", count=count)
        distance = places.distance_text(self._reach(KDTree(places.cartesian())))
        if self.kind == "band":
            return tr("all stations within {distance}, row-standardised", distance=distance)
        return tr("inverse distance within {distance}, row-standardised", distance=distance)

    def _nearest(self, tree: KDTree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count = min(self.neighbours, tree.n - 1)
        found = tree.query(tree.data, count + 1)[1]
        # Among stations on one spot, a station need not be its own nearest.
        itself_last = np.argsort(found == np.arange(tree.n)[:, None], axis=1, kind="stable")
        columns = np.take_along_axis(found, itself_last, axis=1)[:, :count].ravel()
        return np.repeat(np.arange(tree.n), count), columns, np.ones(len(columns))

    def _within(self, tree: KDTree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        reach = self._reach(tree)
        if not 0 < (count := tree.count_neighbors(tree, reach) - tree.n) <= MOST_PAIRS:
            raise RidershedError(
                tr(
                    "The distance band takes in {count} pairs of stations; it must be from 1 to "
                    "{limit}. Change the band, or use the nearest stations (knn).",
                    count=f"{count:,}",
                    limit=f"{MOST_PAIRS:,}",
                )
            )
        pairs = tree.sparse_distance_matrix(tree, reach, output_type="ndarray")
        pairs = pairs[pairs["i"] != pairs["j"]]
        if self.kind == "band":
            return pairs["i"], pairs["j"], np.ones(len(pairs))
        closest = pairs["v"].min(where=pairs["v"] > 0, initial=reach or 1)
        return pairs["i"], pairs["j"], 1 / np.maximum(pairs["v"], closest)

    def _reach(self, tree: KDTree) -> float:
        return self.band or float(tree.query(tree.data, 2)[0].max()) * (1 + 1e-9)


def morans_i(values: np.ndarray, weights: sparse.csr_matrix) -> Moran:
    """With z and a two-sided p under randomisation (Cliff and Ord, 1981)."""
    n = len(values)
    if n < 4 or not np.ptp(values):
        return Moran()
    centred = values - values.mean()
    s0 = weights.sum()
    s1 = (weights + weights.T).power(2).sum() / 2
    s2 = np.square(weights.sum(axis=0).T + weights.sum(axis=1)).sum()
    statistic = n / s0 * (centred @ (weights @ centred)) / (centred @ centred)

    kurtosis = np.mean(centred**4) / np.mean(centred**2) ** 2
    plain = n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3 * s0**2)
    tails = kurtosis * ((n * n - n) * s1 - 2 * n * s2 + 6 * s0**2)
    expected = -1 / (n - 1)
    variance = (plain - tails) / ((n - 1) * (n - 2) * (n - 3) * s0**2) - expected**2
    if variance < 1e-14:
        return Moran(float(statistic))
    z = (statistic - expected) / np.sqrt(variance)
    return Moran(float(statistic), float(z), float(2 * ndtr(-abs(z))))
