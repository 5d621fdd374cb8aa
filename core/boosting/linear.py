"""The gravity term: a ridge regression on logged variables, with one term for each feature."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import PoissonRegressor, Ridge

from .bends import ramp
from .settings import Settings

FREEDOM = 7.0
"""Pair variables and bends have strong evidence, so their coefficients are hardly penalised."""


@dataclass(frozen=True)
class LinearTerm:
    """`slope * log(1 + x / shift) + rise * ramp(x) - centre`, and 0 where x is missing.

    Each array has one entry a feature. A pair variable's ramp spans its range, which gives the
    usual combined power and exponential deterrence. A station variable has one only at a bend.
    """

    shift: np.ndarray
    slope: np.ndarray
    rise: np.ndarray
    ramp_start: np.ndarray
    ramp_end: np.ndarray
    centre: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """Values are held within this range, as trees hold them, so that none can explode."""

    def terms(self, values: np.ndarray, feature: int | slice = slice(None)) -> np.ndarray:
        """The terms of a matrix, or of some values of one feature."""
        held = np.clip(values, self.low[feature], self.high[feature])
        terms = _signed_log(held / self.shift[feature])
        terms *= self.slope[feature]
        if np.any(self.rise[feature]):
            ramped = ramp(held, self.ramp_start[feature], self.ramp_end[feature])
            terms += ramped * self.rise[feature]
        terms -= self.centre[feature]
        terms[np.isnan(terms)] = 0
        return terms


def fit_linear(
    matrix: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray,
    is_pair: np.ndarray,
    bends: dict[int, tuple[float, float]],
    settings: Settings,
) -> tuple[float, LinearTerm]:
    """The intercept and terms. The penalty means the same in any unit of variable or target."""

    def mean(values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        return weight @ np.where(known, values, 0) / np.maximum(weight @ known, 1e-12)

    shift, ridge = _shift(mean(np.abs(matrix)), settings.log_shift), settings.ridge
    low, high = np.fmin.reduce(matrix), np.fmax.reduce(matrix)
    free = is_pair & (high > low)
    start, end = np.where(free, low, 0), np.where(free, high, 1)
    for feature, bend in bends.items():
        free[feature], (start[feature], end[feature]) = True, bend
    ramps = ramp(matrix[:, free], start[free], end[free])
    columns = np.hstack([_signed_log(matrix / shift), ramps])
    centre = mean(columns)
    columns -= centre
    spread = np.sqrt(mean(columns**2))
    freedom = np.where(np.append(free, free[free]), FREEDOM, 1)
    scale = freedom / np.where(spread > 1e-9, spread, np.inf)
    columns *= scale
    columns[np.isnan(columns)] = 0

    if settings.link == "log":
        level = np.average(target, weights=weight)
        regression = PoissonRegressor(alpha=ridge, solver="newton-cholesky")
        intercept = regression.fit(columns, target / level, weight).intercept_ + np.log(level)
    else:
        regression = Ridge(alpha=ridge * weight.sum())
        intercept = regression.fit(columns, target, weight).intercept_

    coefficients, width = regression.coef_ * scale, len(is_pair)
    rise, offset = np.zeros(width), (coefficients * centre)[:width]
    rise[free] = coefficients[width:]
    offset[free] += (coefficients * centre)[width:]
    term = LinearTerm(shift, coefficients[:width], rise, start, end, offset, low, high)
    return float(intercept), term


def logged(values: np.ndarray) -> np.ndarray:
    """Each column on the scale that its term is linear in."""
    return _signed_log(values / _shift(np.abs(np.nan_to_num(values)).mean(axis=0)))


def _shift(size: np.ndarray, share: float = Settings.log_shift) -> np.ndarray:
    return np.where(size > 0, share * size, 1)


def _signed_log(values: np.ndarray) -> np.ndarray:
    return np.copysign(np.log1p(np.abs(values)), values)
