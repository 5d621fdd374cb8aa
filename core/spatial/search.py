"""The criteria by which bandwidths are judged, and three ways to find the best one."""

import math
from collections.abc import Callable

import numpy as np

Score = Callable[[float], float]

GOLDEN = 0.38197
"""To the five places that GWR programs use, so that a search visits the same bandwidths."""
SCORE_TOLERANCE = 1e-6
DISTANCE_STEP = 1.01
DISTANCE_RESOLUTION = 0.001
RUNGS = 7


def aicc(rss: np.ndarray | float, parameters: np.ndarray | float, count: int) -> np.ndarray:
    """Hurvich's corrected AIC of a linear smoother; infinite if it leaves no freedom."""
    freedom = count - parameters - 2
    misfit = count * np.log(2 * np.pi * np.maximum(rss, 1e-300) / count)
    penalty = count * (count + parameters) / np.maximum(freedom, 1e-12)
    return np.where(freedom > 0, misfit + penalty, np.inf)


def squared_errors(
    residuals: np.ndarray, influence: np.ndarray | float, criterion: str
) -> np.ndarray:
    """Summed over stations, the first axis; for `cv`, each as if left out of its own fit."""
    if criterion == "cv":
        residuals = residuals / np.maximum(1 - influence, 1e-12)
    return np.einsum("i...,i...->...", residuals, residuals)


def criterion_value(
    errors: np.ndarray, parameters: np.ndarray | float, count: int, criterion: str
) -> np.ndarray:
    """AICc, or the cross-validation error on the same scale, so that tolerances suit both."""
    if criterion == "aicc":
        return aicc(errors, parameters, count)
    return np.where(parameters < count - 2, aicc(errors, 0.0, count), np.inf)


def best_bandwidth(score: Score, low: float, high: float, whole: bool, search: str) -> float:
    """The bandwidth with the lowest score. `whole` ones count stations; others are distances."""
    tried: dict[float, float] = {}

    def trial(bandwidth: float) -> float:
        bandwidth = float(round(bandwidth) if whole else bandwidth)
        if bandwidth not in tried:
            tried[bandwidth] = score(bandwidth)
        return tried[bandwidth]

    def best() -> float:
        return min(tried, key=lambda bandwidth: (tried[bandwidth], -bandwidth))

    if search == "all":
        for bandwidth in np.arange(low, high + 1) if whole else _distances(low, high):
            trial(bandwidth)
        return best()
    golden = _golden_section(trial, low, high, whole)
    if search == "golden":
        return golden if math.isfinite(trial(golden)) else high

    # Rungs across the whole range, then halve the gaps beside the best until none is left.
    further = np.geomspace(low, high, RUNGS).tolist()
    while further:
        for bandwidth in further:
            trial(bandwidth)
        further = _halfway_to_neighbours(best(), sorted(tried), whole)
    return best()


def _halfway_to_neighbours(best: float, tried: list[float], whole: bool) -> list[float]:
    position = tried.index(best)
    neighbours = tried[max(position - 1, 0) : position + 2]
    resolution = 1 if whole else 2 * DISTANCE_RESOLUTION * best
    return [(best + other) / 2 for other in neighbours if abs(other - best) > resolution]


def _distances(low: float, high: float) -> np.ndarray:
    return np.geomspace(low, high, math.ceil(math.log(high / low, DISTANCE_STEP)) + 1)


def _golden_section(score: Score, low: float, high: float, whole: bool) -> float:
    """Narrow the range until two probes score alike. It may settle in a local minimum."""
    left, right = low + GOLDEN * (high - low), high - GOLDEN * (high - low)
    while True:
        if whole:
            left, right = round(left), round(right)
        keep_left = score(left) <= score(right) and math.isfinite(score(left))
        narrow = high - low <= (0 if whole else DISTANCE_RESOLUTION * high)
        if narrow or abs(score(left) - score(right)) <= SCORE_TOLERANCE:
            return float(left if keep_left else right)
        if keep_left:
            high, right = right, left
            left = low + GOLDEN * (high - low)
        else:
            low, left = left, right
            right = high - GOLDEN * (high - low)
