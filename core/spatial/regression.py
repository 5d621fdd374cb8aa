"""Fit OLS, GWR or MGWR to a sample, and predict with the fit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .fits import INTERCEPT, Design, Fit
from .gwr import fit_gwr, gwr_coefficients
from .kernels import Neighbourhoods
from .mgwr import fit_mgwr, mgwr_coefficients
from .ols import fit_ols
from .places import Places
from .sample import Sample
from .settings import Settings
from .threads import one_blas_thread

MOST_STATIONS = 5000
MOST_CELLS = 250_000_000
"""MGWR keeps a station-by-station matrix for each term."""
PLACES_AT_ONCE = 1000


@dataclass(frozen=True)
class Scaling:
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, standardize: bool) -> Scaling:
        if standardize:
            return cls(values.mean(axis=0), values.std(axis=0))
        return cls(np.zeros(values.shape[1:]), np.ones(values.shape[1:]))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / self.spread

    def undo(self, values: np.ndarray) -> np.ndarray:
        return values * self.spread + self.centre


@dataclass(frozen=True)
class Regression:
    sample: Sample
    settings: Settings
    x_scaling: Scaling
    y_scaling: Scaling
    fit: Fit
    near: Neighbourhoods | None
    """None for OLS."""

    @property
    def fitted(self) -> np.ndarray:
        return self.y_scaling.undo(self.fit.fitted)

    @property
    def critical_t(self) -> np.ndarray:
        """For each term, corrected for its number of tests (da Silva and Fotheringham, 2016)."""
        freedom = len(self.sample) - 1 if self.near else self.fit.residual_freedom
        alpha = self.settings.alpha / np.maximum(self.fit.term_parameters, 1)
        return stdtrit(freedom, 1 - alpha / 2)

    @property
    def significant(self) -> np.ndarray:
        return np.abs(self.fit.t_values) >= self.critical_t

    @property
    def ranking(self) -> list[int]:
        """The terms, from the variable with the clearest effect down, and the intercept last."""
        strength = np.abs(self.fit.t_values[:, 1:]).mean(axis=0)
        return [*(1 + np.argsort(-strength, kind="stable")), 0]

    def predict(
        self, variables: pd.DataFrame, places: Places, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """The target and the coefficients at other places; NaN where no station is in reach."""
        coefficients = np.tile(self.fit.coefficients[0], (len(places), 1))
        if self.near:
            estimate = gwr_coefficients if self.settings.method == "gwr" else mgwr_coefficients
            for start, _ in progress.each(range(0, len(places), PLACES_AT_ONCE)):
                rows = slice(start, start + PLACES_AT_ONCE)
                near = Neighbourhoods.around(places.take(rows), self.sample.places, self.settings)
                coefficients[rows] = estimate(self.fit, near)
        x = _with_ones(self.x_scaling.apply(variables[self.sample.variables.columns].to_numpy()))
        return self.y_scaling.undo(np.einsum("ij,ij->i", x, coefficients)), coefficients


def regress(sample: Sample, settings: Settings, progress: Progress) -> Regression:
    values = sample.variables.to_numpy()
    x_scaling = Scaling.of(values, settings.standardize)
    y_scaling = Scaling.of(sample.y, settings.standardize)
    terms = [INTERCEPT, *sample.variables.columns]
    x, y = _with_ones(x_scaling.apply(values)), y_scaling.apply(sample.y)
    design = Design(x, y, terms, sample.stations)
    if settings.method == "ols":
        return Regression(sample, settings, x_scaling, y_scaling, fit_ols(design), None)

    require_size(len(sample), len(terms), settings.method)
    _require_distinct_places(sample.places)
    _require_usable_bandwidths(settings, design)
    near = Neighbourhoods.around(sample.places, sample.places, settings)
    with one_blas_thread():
        fit = (fit_gwr if settings.method == "gwr" else fit_mgwr)(design, near, settings, progress)
    if not np.isfinite(fit.aicc) or fit.residual_freedom <= 0:
        raise RidershedError(
            tr(
                "The model has as many effective parameters as there are stations ({count}), so "
                "it only repeats the data. Widen the bandwidth, or choose fewer variables.",
                count=len(sample),
            )
        )
    return Regression(sample, settings, x_scaling, y_scaling, fit, near)


def require_size(stations: int, terms: int, method: str) -> None:
    matrices = terms if method == "mgwr" else 1
    if stations > (limit := min(MOST_STATIONS, int(np.sqrt(MOST_CELLS / matrices)))):
        raise RidershedError(
            tr(
                "{count} stations are more than the limit of {limit} for {method} with "
                "{variables} variables. Select part of the area, or use OLS.",
                count=f"{stations:,}",
                limit=f"{limit:,}",
                method=method.upper(),
                variables=terms - 1,
            )
        )


def _with_ones(values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(values)), values])


def _require_distinct_places(places: Places) -> None:
    if not np.ptp(places.coordinates, axis=0).any():
        raise RidershedError(tr("All stations are on one spot. Check their geometry, or use OLS."))


def _require_usable_bandwidths(settings: Settings, design: Design) -> None:
    given = settings.bandwidths
    if len(given) > 1 and (settings.method == "gwr" or len(given) != len(design.terms)):
        raise RidershedError(
            tr(
                "{count} bandwidths were given. Give one number with no thousands separator or, "
                "for MGWR, one for each of these terms in order: {terms}.",
                count=len(given),
                terms=", ".join(design.terms),
            )
        )
    counts = [*given, settings.min_bandwidth or 2] if settings.adaptive else []
    if wrong := [count for count in counts if not 2 <= count <= len(design)]:
        raise RidershedError(
            tr(
                "An adaptive bandwidth is a number of stations, from 2 to {count}, so it cannot "
                "be {bandwidth}. To give a distance, turn 'Adaptive bandwidth' off.",
                count=len(design),
                bandwidth=f"{wrong[0]:g}",
            )
        )
