"""One term of MGWR: the local regression of a partial residual on a single variable."""

import functools
from collections.abc import Callable

import numpy as np

from ..progress import Progress
from .kernels import JUST_BEYOND, Neighbourhoods
from .search import Score, best_bandwidth, criterion_value, squared_errors
from .settings import Settings

CACHED_WEIGHTS = 40_000_000
"""How many numbers are kept of the weights that a search comes back to."""

Weights = Callable[[float], np.ndarray]
ModelParameters = Callable[[np.ndarray], np.ndarray]
"""The number of parameters that the criterion charges for, given the term's own."""


class Smoother:
    """Works for any kernel, one bandwidth at a time."""

    def __init__(
        self,
        x: np.ndarray,
        near: Neighbourhoods,
        weights: Weights,
        settings: Settings,
        progress: Progress,
    ) -> None:
        self.x = x
        self.near = near
        self.weights = weights
        self.criterion = settings.criterion
        self.progress = progress
        self.low, self.high = near.limits(1, settings.min_bandwidth)
        # Where a variable is constant, its coefficient cannot be told from the intercept.
        self.smallest = min(near.smallest_varying(x).max(), self.high)
        self._spread = functools.cache(lambda bandwidth: local_spread(weights(bandwidth), x))

    def coefficients(self, residual: np.ndarray, bandwidth: float) -> np.ndarray:
        return self.weights(bandwidth) @ (self.x * residual) / self._spread(bandwidth)

    def influence(self, bandwidth: float) -> np.ndarray:
        return self.x**2 / self._spread(bandwidth)

    def search(
        self, residual: np.ndarray, parameters: ModelParameters, method: str
    ) -> tuple[float, Score]:
        """The best bandwidth, and the score of any."""

        def score(bandwidth: float) -> float:
            self.progress.check()
            if bandwidth < self.smallest:
                return np.inf
            left = residual - self.x * self.coefficients(residual, bandwidth)
            influence = self.influence(bandwidth)
            errors = squared_errors(left, influence, self.criterion)
            charged = parameters(influence.sum())
            return float(criterion_value(errors, charged, len(left), self.criterion))

        return best_bandwidth(score, self.low, self.high, self.near.adaptive, method), score


class BisquareSmoother(Smoother):
    """Scores every adaptive bandwidth in one pass.

    The bisquare weight is 1 - 2d²/h² + d⁴/h⁴, so running sums of v, vd² and vd⁴ over the
    neighbours, nearest first, give the weighted sum of v for every h.
    """

    def prepare(self, inverse_radii: np.ndarray) -> None:
        self._inverse_radii = inverse_radii
        self._gain = np.empty_like(inverse_radii)
        squares = self.x**2
        for rows in self.near.blocks():
            spread = np.maximum(self._running_sums(squares, rows), 1e-12 * squares.mean())
            np.divide(self.x[rows, None], spread, out=self._gain[rows])
        self._traces = self.x @ self._gain

    def search(
        self, residual: np.ndarray, parameters: ModelParameters, method: str
    ) -> tuple[float, Score]:
        self.progress.check()
        errors = self._errors(residual)
        scores = criterion_value(errors, parameters(self._traces), len(errors), self.criterion)
        scores[: int(self.smallest) - 1] = np.inf

        def score(bandwidth: float) -> float:
            return float(scores[int(bandwidth) - 1])

        if method == "golden":
            return best_bandwidth(score, self.low, self.high, True, method), score
        return self.high - int(np.argmin(scores[int(self.low) - 1 :][::-1])), score

    def _errors(self, residual: np.ndarray) -> np.ndarray:
        """The squared errors with 1, 2, ... n neighbours."""
        errors = np.zeros(len(residual))
        products = self.x * residual
        for rows in self.near.blocks():
            left = self._running_sums(products, rows)
            left *= self._gain[rows]
            left -= residual[rows, None]
            influence = self.x[rows, None] * self._gain[rows] if self.criterion == "cv" else 0.0
            errors += squared_errors(left, influence, self.criterion)
        return errors

    def _running_sums(self, values: np.ndarray, rows: slice) -> np.ndarray:
        distances, inverse_radii = self.near.ascending[rows], self._inverse_radii[rows]
        plain = values.take(self.near.nearest_first[rows])
        # A running sum waits on each addition, so two in one complex number cost as much as one.
        pair = np.empty(plain.shape, complex)
        np.multiply(plain, distances, out=pair.real)
        np.multiply(pair.real, distances, out=pair.imag)
        np.cumsum(pair, axis=1, out=pair)
        sums = pair.imag * inverse_radii
        sums -= pair.real
        sums -= pair.real
        sums *= inverse_radii
        sums += np.cumsum(plain, axis=1, out=plain)
        return sums


def local_spread(weights: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Each place's weighted sum of x², kept above zero."""
    return np.maximum(weights @ x**2, 1e-12 * np.mean(x**2))


def smoothers_of(
    x: np.ndarray, near: Neighbourhoods, settings: Settings, progress: Progress
) -> list[Smoother]:
    """One for each column. They share the weights that they have in common."""
    weights = functools.lru_cache(max(CACHED_WEIGHTS // len(x) ** 2, x.shape[1]))(near.weights)
    quick = near.kernel == "bisquare" and near.adaptive
    inverse_radii = 1 / np.maximum(near.ascending * JUST_BEYOND, 1e-100)
    smoothers = []
    for column in np.ascontiguousarray(x.T):
        progress.check()
        smoother = (BisquareSmoother if quick else Smoother)(
            column, near, weights, settings, progress
        )
        if isinstance(smoother, BisquareSmoother):
            smoother.prepare(inverse_radii)
        smoothers.append(smoother)
    return smoothers
