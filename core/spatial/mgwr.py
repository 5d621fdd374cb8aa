"""Multiscale GWR: each term has its own bandwidth. Inference follows Yu et al. (2020).

Backfitting only chooses the bandwidths. The fit is then solved for, not iterated to. At the
solution each term's coefficients are the local regression of its own partial residual,
b = C(e + xb), so b = (I - C diag(x))⁻¹ C e = Te. As y = e + Σ xb, the residuals are
e = (I + Σ diag(x) T)⁻¹ y, and the two together map y to every coefficient.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from ..errors import listing
from ..language import tr
from ..progress import Progress
from .backfitting import backfit
from .fits import Design, Fit
from .gwr import locally_singular
from .kernels import Neighbourhoods
from .search import criterion_value, squared_errors
from .settings import Settings
from .smoothers import local_spread

RIDGE = 1e-9
"""A local regression returns a constant coefficient unchanged, so I - C diag(x) is singular.
This much shrinkage makes it invertible, and moves a result by about as much as rounding does."""
COLUMNS_AT_ONCE = 512
MOST_CELLS_FOR_TWO_SEARCHES = 60_000_000
"""Backfitting finds a local optimum, so while it is quick the published search gets a turn too."""


def fit_mgwr(design: Design, near: Neighbourhoods, settings: Settings, progress: Progress) -> Fit:
    if settings.bandwidths:
        bandwidths = np.resize(settings.bandwidths, len(design.terms))
        _require_local_variation(design, near, bandwidths)
        solution = _Solution(design, near, bandwidths, progress.part(0, 0.6))
        return solution.fit(progress.part(0.6, 1))
    searches = [settings.search]
    if settings.search != "golden" and len(design) * design.x.size <= MOST_CELLS_FOR_TWO_SEARCHES:
        searches.append("golden")
    outcomes = backfit(design, near, settings, searches, progress.part(0, 0.5))
    solutions = [
        (_Solution(design, near, outcome.bandwidths, step), outcome.unsettled)
        for outcome, step in progress.part(0.5, 0.85).each(outcomes)
    ]
    best, unsettled = min(solutions, key=lambda pair: pair[0].score(settings.criterion))
    if unsettled.any():
        progress.warn(
            tr(
                "The search for MGWR's bandwidths did not converge: {variables} kept changing. "
                "The fit is exact for the last bandwidths, but better ones may exist. Allow more "
                "iterations, try another search, or screen the variables.",
                variables=listing(np.array(design.terms)[unsettled]),
            )
        )
    return best.fit(progress.part(0.85, 1))


def mgwr_coefficients(fit: Fit, near: Neighbourhoods) -> np.ndarray:
    """The coefficients at other places: each term's local regression of its partial residual."""
    x = fit.design.x
    partial = fit.residuals[:, None] + x * fit.coefficients
    coefficients = np.full((len(near), x.shape[1]), np.nan)
    for term, bandwidth in enumerate(fit.bandwidths):
        values = x[:, term, None] * np.column_stack([partial[:, term], x[:, term]])
        product, spread = near.sums(bandwidth, values).T
        in_reach = spread > 1e-9 * values[:, 1].mean()
        np.divide(product, spread, out=coefficients[:, term], where=in_reach)
    return coefficients


def _require_local_variation(design: Design, near: Neighbourhoods, bandwidths: np.ndarray) -> None:
    for term in range(1, len(design.terms)):
        constant = near.smallest_varying(design.x[:, term]) > bandwidths[term]
        if constant.any():
            raise locally_singular(design, term, constant, bandwidths[term])


class _Solution:
    """The model at some bandwidths. Its residuals, and so its score, cost half of a whole fit."""

    def __init__(
        self, design: Design, near: Neighbourhoods, bandwidths: np.ndarray, progress: Progress
    ) -> None:
        def respond(term: int) -> np.ndarray:
            return _response(design.x[:, term], near.weights(bandwidths[term]), progress)

        self.design, self.bandwidths = design, bandwidths
        self.responses = progress.map(respond, range(len(design.terms)))
        system = np.eye(len(design), order="F")
        for x, response in zip(design.x.T, self.responses, strict=True):
            system += x[:, None] * response
        self.to_residuals = _divide(system, np.eye(len(design), order="F"), progress)

    def score(self, criterion: str) -> float:
        influence = 1 - self.to_residuals.diagonal()
        errors = squared_errors(self.to_residuals @ self.design.y, influence, criterion)
        return float(criterion_value(errors, influence.sum(), len(influence), criterion))

    def fit(self, progress: Progress) -> Fit:
        design = self.design
        count, terms = design.x.shape

        def estimate(term: int) -> np.ndarray:
            """The term's coefficients, their unit variances and its share of the influence."""
            sums = np.zeros((3, count))
            for columns in _column_runs(count, progress):
                estimator = self.responses[term] @ self.to_residuals[:, columns]
                sums[0] += estimator @ design.y[columns]
                sums[1] += np.einsum("ij,ij->i", estimator, estimator)
                sums[2, columns] = estimator[columns].diagonal() * design.x[columns, term]
            return sums

        coefficients, variances, own = np.stack(progress.map(estimate, range(terms)), -1)
        influence, parameters = own.sum(axis=1), own.sum(axis=0)
        freedom = count - float(own.sum())
        return Fit(design, coefficients, variances, influence, parameters, freedom, self.bandwidths)


def _response(x: np.ndarray, weights: np.ndarray, progress: Progress) -> np.ndarray:
    """T, which maps the model's residuals to this term's coefficients."""
    smoother = np.multiply(weights, x, order="F")
    smoother /= local_spread(weights, x)[:, None]
    system = smoother * -x
    system[np.diag_indices(len(x))] += 1 + RIDGE
    return _divide(system, smoother, progress)


def _divide(system: np.ndarray, right: np.ndarray, progress: Progress) -> np.ndarray:
    """Solve in place, in steps between which the user can cancel."""
    factors = lu_factor(system, overwrite_a=True, check_finite=False)
    for columns in _column_runs(len(system), progress):
        right[:, columns] = lu_solve(
            factors, right[:, columns], overwrite_b=True, check_finite=False
        )
    return right


def _column_runs(count: int, progress: Progress) -> Iterator[slice]:
    for start in range(0, count, COLUMNS_AT_ONCE):
        progress.check()
        yield slice(start, start + COLUMNS_AT_ONCE)
