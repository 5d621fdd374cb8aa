"""Prediction intervals for station totals, from the errors made on held-out stations."""

import numpy as np

from ..geodesy import distance_matrix

LEVELS = (80, 95)
SMALLEST_CORRELATION = 0.3
"""Random folds keep a station's neighbours in training, so they understate shared error."""


def log_errors(observed: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """`log(observed / predicted)`, with one passenger added to both so that zeros count."""
    return np.log1p(np.maximum(observed, 0)) - np.log1p(np.maximum(predicted, 0))


def interval(
    predicted: np.ndarray, errors: np.ndarray, level: int, narrowing: float = 1.0
) -> np.ndarray:
    """Lower and upper bounds (first axis), from the errors' quantiles at rank `p(n + 1)`."""
    tail = (1 - level / 100) / 2
    reach = np.quantile(errors, [tail, 1 - tail], method="weibull") * narrowing
    reach = np.array([min(reach[0], 0), max(reach[1], 0)])
    return np.maximum(np.expm1(np.add.outer(reach, np.log1p(np.maximum(predicted, 0)))), 0)


def interval_scores(observed: np.ndarray, bounds: np.ndarray, level: int) -> dict[str, float]:
    """Coverage, and Winkler's score: the width plus a penalty for misses. Lower is better."""
    miss = np.maximum(bounds[0] - observed, 0) + np.maximum(observed - bounds[1], 0)
    score = bounds[1] - bounds[0] + 2 / (1 - level / 100) * miss
    return {f"coverage{level}": np.mean(miss == 0), f"interval_score{level}": score.mean()}


def neighbour_correlation(errors: np.ndarray, lonlat: np.ndarray) -> float:
    """How far a station's error goes with that of its nearest neighbour."""
    distances = distance_matrix(lonlat)
    np.fill_diagonal(distances, np.inf)
    measured = np.corrcoef(errors, errors[distances.argmin(axis=1)])[0, 1] if errors.std() else 0
    return max(float(measured), SMALLEST_CORRELATION)


def narrowing_of_sum(totals: np.ndarray, correlation: float) -> float:
    """The spread of a sum's log error over that of one station's."""
    shares = totals / (totals.sum() or 1)
    return float(np.sqrt(correlation + (1 - correlation) * shares @ shares))
