"""MGWR's bandwidths, by backfitting (Fotheringham, Yang and Kang, 2017)."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import RidershedError
from ..progress import Progress
from .fits import Design
from .gwr import fit_gwr
from .kernels import Neighbourhoods
from .ols import fit_ols
from .settings import Settings
from .smoothers import Smoother, smoothers_of

MOST_REPEATS = 6
"""Once a set of bandwidths has come up this often, it is not searched again."""
SWEEPS_PER_SEARCH = 4
"""A sweep with no search costs little, and brings the next search nearer to the solution."""
WORTHWHILE_GAIN = 0.01
"""In AICc. Chasing less makes two bandwidths take turns for ever."""
OVERLAP = 0.5
"""Terms share some of their freedom: with p parameters apart, they have about p / (1 + p/2n)."""


@dataclass(frozen=True)
class Backfit:
    bandwidths: np.ndarray
    coefficients: np.ndarray
    unsettled: np.ndarray
    """Whether each term was still changing when the search ended."""


def backfit(
    design: Design,
    near: Neighbourhoods,
    settings: Settings,
    searches: Sequence[str],
    progress: Progress,
) -> list[Backfit]:
    """The outcome of each search, all from one start."""
    start = _starting_coefficients(design, near, settings, progress.part(0, 0.1))
    smoothers = smoothers_of(design.x, near, settings, progress)
    rest = progress.part(0.1, 1)

    def run(search: str) -> Backfit:
        state = _Backfitting(design, smoothers, replace(settings, search=search), start)
        return state.converge(rest if len(searches) == 1 else rest.without_bar())

    return rest.map(run, searches)


def _starting_coefficients(
    design: Design, near: Neighbourhoods, settings: Settings, progress: Progress
) -> np.ndarray:
    if settings.start == "mgwr":
        first = replace(settings, start="gwr")
        return backfit(design, near, first, [settings.search], progress)[0].coefficients
    if settings.start == "gwr":
        usual = replace(settings, min_bandwidth=None, search="golden")
        # A variable that GWR cannot fit at any bandwidth is no obstacle to MGWR.
        with contextlib.suppress(RidershedError):
            return fit_gwr(design, near, usual, progress).coefficients
    return fit_ols(design).coefficients


class _Backfitting:
    def __init__(
        self, design: Design, smoothers: list[Smoother], settings: Settings, start: np.ndarray
    ) -> None:
        self.y = design.y
        self.smoothers = smoothers
        self.settings = settings
        self.coefficients = start.T.copy()
        self.residual = design.y - np.einsum("ij,ij->i", design.x, start)
        self.bandwidths = np.full(len(smoothers), np.nan)
        self.parameters = np.ones(len(smoothers))
        self.shifts = np.zeros(len(smoothers))

    def converge(self, progress: Progress) -> Backfit:
        plain_sweeps = 0 if self.settings.search == "golden" else SWEEPS_PER_SEARCH - 1
        seen: Counter[bytes] = Counter()
        for iteration in range(self.settings.max_iterations):
            progress.advance(1 - 0.8**iteration)
            before = self.bandwidths.copy()
            searching = seen[before.tobytes()] < MOST_REPEATS
            if self._sweep(searching) < self.settings.tolerance:
                return Backfit(self.bandwidths, self.coefficients.T, np.zeros(len(before), bool))
            seen[self.bandwidths.tobytes()] += 1
            moved = self.bandwidths != before
            if moved.any() and seen[self.bandwidths.tobytes()] >= MOST_REPEATS:
                return Backfit(self.bandwidths, self.coefficients.T, moved)
            for _ in range(plain_sweeps):
                progress.check()
                self._sweep(searching=False)
        return Backfit(self.bandwidths, self.coefficients.T, self.shifts >= self.shifts.max() / 10)

    def _sweep(self, searching: bool) -> float:
        """Refit each term to what the others leave, and return the score of change."""
        rss_before = self.residual @ self.residual
        for term, smoother in enumerate(self.smoothers):
            partial = self.residual + smoother.x * self.coefficients[term]
            if searching:
                self._choose_bandwidth(term, partial)
            self.coefficients[term] = smoother.coefficients(partial, self.bandwidths[term])
            residual = partial - smoother.x * self.coefficients[term]
            self.shifts[term] = np.sum((residual - self.residual) ** 2)
            self.residual = residual
        least = 1e-20 * (self.y @ self.y)
        if self.settings.convergence == "soc_rss":
            rss = self.residual @ self.residual
            return float(abs(rss - rss_before) / max(rss, least))
        fitted = self.y - self.residual
        return float(np.sqrt(self.shifts.sum() / len(fitted) / max(fitted @ fitted, least)))

    def _choose_bandwidth(self, term: int, partial: np.ndarray) -> None:
        smoother, current = self.smoothers[term], self.bandwidths[term]
        if self.settings.search == "golden":
            # The published method judges each term as if it were the whole model.
            self.bandwidths[term] = smoother.search(partial, lambda own: own, "golden")[0]
            return
        others = self.parameters.sum() - self.parameters[term]

        def whole_model(own: np.ndarray) -> np.ndarray:
            return (own + others) / (1 + OVERLAP * (own + others) / len(partial))

        best, score = smoother.search(partial, whole_model, self.settings.search)
        if np.isnan(current) or score(best) < score(current) - WORTHWHILE_GAIN:
            self.bandwidths[term] = best
            self.parameters[term] = smoother.influence(best).sum()
