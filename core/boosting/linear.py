"""The gravity term: a ridge regression on logged variables, with one term for each feature."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import PoissonRegressor, Ridge

ZERO_SHIFT = 0.1
"""Added before taking logs, as a share of the variable's mean, so that zeros have one."""
PAIR_FREEDOM = 7.0
"""Thousands of pairs support a pair variable, so its coefficient is hardly penalised."""


@dataclass(frozen=True)
class LinearTerm:
    """`slope * (log(1 + x / shift) - centre)`, and 0 where x is missing. One entry a feature."""

    shift: np.ndarray
    centre: np.ndarray
    slope: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """Values are held within the range seen, as trees hold them, so that none can explode."""

    def terms(self, values: np.ndarray, feature: int | slice = slice(None)) -> np.ndarray:
        """The terms of a matrix, or of some values of one feature."""
        held = np.clip(values, self.low[feature], self.high[feature])
        terms = (_signed_log(held / self.shift[feature]) - self.centre[feature]) * self.slope[
            feature
        ]
        terms[np.isnan(terms)] = 0
        return terms


def fit_linear(
    matrix: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray,
    is_pair: np.ndarray,
    link: str,
    ridge: float,
) -> tuple[float, LinearTerm]:
    """The intercept and terms. The penalty means the same in any unit of variable or target."""
    known = ~np.isnan(matrix)
    known_weight = np.maximum(weight @ known, 1e-12)

    def mean(values: np.ndarray) -> np.ndarray:
        return weight @ np.where(known, values, 0) / known_weight

    size = mean(np.abs(matrix))
    shift = np.where(size > 0, ZERO_SHIFT * size, 1)
    logged = _signed_log(matrix / shift)
    centre = mean(logged)
    spread = np.sqrt(mean((logged - centre) ** 2))
    scale = np.where(is_pair, PAIR_FREEDOM, 1) / np.where(spread > 1e-9, spread, np.inf)
    standard = np.where(known, (logged - centre) * scale, 0)

    if link == "log":
        level = np.average(target, weights=weight)
        regression = PoissonRegressor(alpha=ridge, solver="newton-cholesky")
        intercept = regression.fit(standard, target / level, weight).intercept_ + np.log(level)
    else:
        regression = Ridge(alpha=ridge * weight.sum())
        intercept = regression.fit(standard, target, weight).intercept_
    low, high = np.fmin.reduce(matrix), np.fmax.reduce(matrix)
    term = LinearTerm(shift, centre, regression.coef_ * scale, low, high)
    # Demand goes on falling with distance beyond the longest journey seen.
    return float(intercept), replace(term, high=np.where(is_pair, np.inf, high))


def _signed_log(values: np.ndarray) -> np.ndarray:
    return np.copysign(np.log1p(np.abs(values)), values)
