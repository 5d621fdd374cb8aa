"""Geographically weighted regression: a weighted least-squares fit at every station."""

import numpy as np

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from .fits import Design, Fit
from .kernels import Neighbourhoods
from .search import best_bandwidth, criterion_value, squared_errors
from .settings import Settings

LEAST_LOCAL_VARIANCE = 1e-9
"""Of a variable's overall variance: what the terms before it must leave of it at each place."""
SEARCH_MARGIN = 1000
"""A search asks this many times as much, or it could end at the very edge of a singular fit."""
SHAKY_INFLATION = 100
USUAL_TRIALS = 25


class LocalRegressions:
    """The normal equations of all places at once. Arrays have the places on their last axis."""

    def __init__(self, design: Design, near: Neighbourhoods) -> None:
        self.design = design
        self.near = near
        self.terms = design.x.shape[1]
        columns = np.column_stack([design.x, design.y])
        first, second = (pairs[:-1] for pairs in np.triu_indices(self.terms + 1))
        self._products = columns[:, first] * columns[:, second]
        self._positions = np.zeros((self.terms + 1, self.terms + 1), int)
        self._positions[first, second] = self._positions[second, first] = np.arange(len(first))
        squares = np.mean(design.x**2, axis=0)
        self._least = LEAST_LOCAL_VARIANCE * design.x.var(axis=0) + 1e-14 * squares

    def moments(self, bandwidth: float, squared: bool = False) -> np.ndarray:
        """X'WX, with y'WX as one more row."""
        sums = np.ascontiguousarray(self.near.sums(bandwidth, self._products, squared).T)
        return sums[self._positions[:, :-1]]

    def eliminate(self, rows: np.ndarray, margin: float = 1) -> np.ndarray:
        """Factor X'WX = LL' in place, which turns each row r below it into L⁻¹r.

        Returns, for each term and place, whether the earlier terms leave nothing of it. LAPACK
        would stop at the first such place, and takes several times as long over small matrices.
        """
        least = margin * self._least[:, None] * rows[0, 0]
        singular = np.empty(least.shape, bool)
        for term in range(self.terms):
            column = rows[term:, term]
            column -= np.einsum("rtp,tp->rp", rows[term:, :term], rows[term, :term])
            np.less_equal(column[0], least[term], out=singular[term])
            column /= np.sqrt(np.where(singular[term], np.inf, column[0]))
            column[0] = 0
        return singular

    def score(self, bandwidth: float, criterion: str) -> float:
        rows = np.concatenate([self.moments(bandwidth), self.design.x.T[None]])
        if self.eliminate(rows, SEARCH_MARGIN).any():
            return np.inf
        fitted, influence = np.einsum("rtp,tp->rp", rows[-2:], rows[-1])
        errors = squared_errors(self.design.y - fitted, influence, criterion)
        return float(criterion_value(errors, influence.sum(), len(fitted), criterion))

    def solve(self, bandwidth: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each place's coefficients, inverse of X'WX and singular terms, with places first."""
        identity = np.repeat(np.eye(self.terms)[:, :, None], len(self.near), axis=2)
        rows = np.concatenate([self.moments(bandwidth), identity])
        singular = self.eliminate(rows)
        root = rows[-self.terms :]
        coefficients = np.einsum("rtp,tp->pr", root, rows[self.terms])
        return coefficients, np.einsum("rtp,stp->rsp", root, root).transpose(2, 0, 1), singular.T

    def covariances(self, bandwidth: float, inverse: np.ndarray) -> np.ndarray:
        """Of each place's coefficients, for errors of variance one."""
        x = self.design.x
        covariances = (
            inverse @ self.moments(bandwidth, squared=True)[:-1].transpose(2, 0, 1) @ inverse
        )
        # That product squares the condition number, so nearly singular places take the long way.
        inflation = np.einsum("prr,r->pr", inverse, np.mean(x**2, axis=0)).max(axis=1)
        for place in np.flatnonzero(inflation > SHAKY_INFLATION):
            estimator = inverse[place] @ x.T * self.near.weights(bandwidth, slice(place, place + 1))
            covariances[place] = estimator @ estimator.T
        return covariances


def fit_gwr(design: Design, near: Neighbourhoods, settings: Settings, progress: Progress) -> Fit:
    local = LocalRegressions(design, near)
    bandwidth = (
        settings.bandwidths[0] if settings.bandwidths else _search(local, settings, progress)
    )
    coefficients, inverse, singular = local.solve(bandwidth)
    if singular.any():
        term = int(singular.sum(axis=0).argmax())
        raise locally_singular(design, term, singular[:, term], bandwidth)

    covariance = local.covariances(bandwidth, inverse)
    influence = np.einsum("pr,prs,ps->p", design.x, inverse, design.x)
    hat_squares = np.einsum("pr,prs,ps->", design.x, covariance, design.x)
    return Fit(
        design,
        coefficients,
        unit_variances=np.einsum("prr->pr", covariance),
        influence=influence,
        term_parameters=np.full(local.terms, influence.sum() / local.terms),
        # The unbiased estimate of GWR 4: n - 2 tr(S) + tr(S'S).
        residual_freedom=float(len(design) - 2 * influence.sum() + hat_squares),
        bandwidths=np.full(local.terms, bandwidth),
    )


def gwr_coefficients(fit: Fit, near: Neighbourhoods) -> np.ndarray:
    """The coefficients at other places; NaN where the stations in reach do not settle them."""
    coefficients, _, singular = LocalRegressions(fit.design, near).solve(fit.bandwidths[0])
    return np.where(singular.any(axis=1, keepdims=True), np.nan, coefficients)


def locally_singular(
    design: Design, term: int, stations: np.ndarray, bandwidth: float
) -> RidershedError:
    return RidershedError(
        tr(
            "Within a bandwidth of {bandwidth}, '{variable}' is constant, or follows from the "
            "other variables, around these stations: {stations}. Widen the bandwidth or leave it "
            "blank, use the Gaussian kernel, or remove the variable.",
            bandwidth=f"{bandwidth:,.6g}",
            variable=design.terms[term],
            stations=listing(design.stations[stations]),
        )
    )


def _search(local: LocalRegressions, settings: Settings, progress: Progress) -> float:
    low, high = local.near.limits(local.terms, settings.min_bandwidth)
    expected = len(local.near) if settings.search == "all" else USUAL_TRIALS
    trials = 0

    def score(bandwidth: float) -> float:
        nonlocal trials
        trials += 1
        progress.advance(min(trials / expected, 1))
        return local.score(bandwidth, settings.criterion)

    return best_bandwidth(score, low, high, settings.adaptive, settings.search)
