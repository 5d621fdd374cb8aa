"""What every regression starts from, and what it returns."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from .search import aicc

INTERCEPT = "intercept"


@dataclass(frozen=True)
class Design:
    x: np.ndarray
    """One row a station and one column a term, the intercept's ones first."""
    y: np.ndarray
    terms: list[str]
    stations: np.ndarray
    """Their names, for messages."""

    def __len__(self) -> int:
        return len(self.y)

    def reordered(self, rows: np.ndarray) -> Design:
        return replace(self, x=self.x[rows], y=self.y[rows], stations=self.stations[rows])


@dataclass(frozen=True)
class Fit:
    design: Design
    coefficients: np.ndarray
    """One row a station and one column a term, as are the unit variances."""
    unit_variances: np.ndarray
    """The coefficients' variances if the errors had a variance of one."""
    influence: np.ndarray
    """The diagonal of the hat matrix."""
    term_parameters: np.ndarray
    """Each term's effective number of parameters, which is also its number of tests."""
    residual_freedom: float
    bandwidths: np.ndarray = field(default_factory=lambda: np.empty(0))
    """One a term; none for OLS."""

    @property
    def fitted(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.design.x, self.coefficients)

    @property
    def residuals(self) -> np.ndarray:
        return self.design.y - self.fitted

    @property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def parameters(self) -> float:
        return float(self.influence.sum())

    @property
    def error_variance(self) -> float:
        return max(self.rss, 1e-30 * float(self.design.y.var())) / self.residual_freedom

    @property
    def standard_errors(self) -> np.ndarray:
        return np.sqrt(self.unit_variances * self.error_variance)

    @property
    def t_values(self) -> np.ndarray:
        return self.coefficients / self.standard_errors

    @property
    def r2(self) -> float:
        return 1 - self.rss / float(len(self.design) * self.design.y.var())

    @property
    def adjusted_r2(self) -> float:
        """Local models lose one more degree of freedom, as they do in the mgwr package."""
        count = len(self.design)
        freedom = count - self.parameters - bool(len(self.bandwidths))
        return 1 - (1 - self.r2) * (count - 1) / freedom

    @property
    def aicc(self) -> float:
        return float(aicc(self.rss, self.parameters, len(self.design)))
