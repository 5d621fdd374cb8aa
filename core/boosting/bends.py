"""Clear steps and bends in how stations' totals depend on a variable.

A smooth gravity term would smear a real threshold into a slope, which trees never fully undo:
any variable lets them memorise a station instead. So the term gets the bends that stations prove.
"""

from __future__ import annotations

import numpy as np

FEWEST_STATIONS = 25
SMALLEST_SIDE = 0.12
MOST_PLACES = 60
MOST_BENDS = 3
PROVING_T = 4.0
"""High, because every place on every variable is tried."""
RIDGE = 1.0


def ramp(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """0 up to the start, 1 from the end, and a straight line between."""
    return np.clip((values - start) / (end - start), 0, 1)


def find_bends(
    values: np.ndarray, logged: np.ndarray, level: np.ndarray, counts: np.ndarray
) -> dict[int, tuple[float, float]]:
    """The start and end of a ramp for each column where one explains `level` beyond the logs.

    Each array has one row a station. `counts` says how often it is in the sample.
    """
    if len(level) < FEWEST_STATIONS:
        return {}
    root = np.sqrt(counts)[:, None]

    def centred(columns: np.ndarray) -> np.ndarray:
        known = ~np.isnan(columns)
        means = counts @ np.where(known, columns, 0) / np.maximum(counts @ known, 1)
        return np.where(known, columns - means, 0) * root

    tried = {column: _candidates(values[:, column]) for column in range(values.shape[1])}
    owner = np.repeat(list(tried), [len(ramps) for ramps in tried.values()])
    start, end = np.concatenate(list(tried.values())).T
    ramps, target = centred(ramp(values[:, owner], start, end)), centred(level[:, None])[:, 0]
    basis = centred(logged)
    basis /= np.maximum(basis.std(axis=0), 1e-12)

    bends: dict[int, tuple[float, float]] = {}
    while len(bends) < MOST_BENDS and len(owner):
        solve = np.linalg.solve(basis.T @ basis + RIDGE * np.eye(basis.shape[1]), basis.T)
        left, unexplained = ramps - basis @ (solve @ ramps), target - basis @ (solve @ target)
        explained = (target @ left) ** 2 / np.maximum((ramps * left).sum(axis=0), 1e-9)
        explained[np.isin(owner, list(bends))] = 0
        best = int(explained.argmax())
        freedom = counts.sum() - 2 - (basis * solve.T).sum()
        if not explained[best] * freedom > PROVING_T**2 * (target @ unexplained - explained[best]):
            break
        bends[int(owner[best])] = start[best], end[best]
        basis = np.column_stack([basis, ramps[:, best] / ramps[:, best].std()])
    return bends


def _candidates(values: np.ndarray) -> np.ndarray:
    """Steps between neighbouring values, effects that saturate, and effects that start."""
    known = np.sort(values[~np.isnan(values)])
    if len(known) < FEWEST_STATIONS:
        return np.empty((0, 2))
    ranks = np.linspace(SMALLEST_SIDE, 1 - SMALLEST_SIDE, MOST_PLACES) * len(known)
    places = np.unique(known[ranks.astype(int)])
    places = places[places < known[-1]]
    following = known[np.searchsorted(known, places, side="right")]
    starts = np.concatenate([places, np.full(len(places), known[0]), places])
    ends = np.concatenate([following, following, np.full(len(places), known[-1])])
    return np.column_stack([starts, ends])
