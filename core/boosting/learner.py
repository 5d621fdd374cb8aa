"""Fits one target on any subset of the stations or rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .bends import find_bends
from .design import Design, Feature
from .engines import ENGINES, Sample
from .fit import Fit
from .linear import fit_linear, logged
from .scores import row_losses
from .settings import Recipe, Settings
from .trees import Trees

TRAVEL_TIME = Feature("minutes", "pair")
"""A slower journey never brings more passengers."""
MOST_ROWS = 100_000
"""Beyond this, a recommended fit learns from a weighted sample of the quieter pairs."""


@dataclass(frozen=True)
class Learner:
    design: Design
    target: str
    observed: np.ndarray
    """NaN for a row whose ridership is unknown."""
    recipe: Recipe
    engine: str
    seed: int
    progress: Progress

    @cached_property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.observed)

    @cached_property
    def trainable(self) -> np.ndarray:
        return trainable_rows(self.observed, self.recipe.smallest_flow)

    def fit(
        self,
        settings: Settings,
        stations: np.ndarray | None = None,
        rows: np.ndarray | None = None,
    ) -> Fit:
        """Fit on the marked rows among the stations, each counted as often as `stations` says."""
        counts = np.ones(len(self.design.stations)) if stations is None else stations.astype(float)
        weight = counts[self.design.ends].prod(axis=1) * self.trainable
        weight = self._thinned(weight if rows is None else weight * rows, counts)
        used = np.flatnonzero(weight)
        matrix, target, weight = self.design.matrix[used], self.observed[used], weight[used]
        self._require_ridership(target)

        bends = {} if self.recipe.follows_paper else self._bends(used, weight, counts)
        # Fits run side by side, so scikit-learn's own threads would only get in their way.
        with _thread_pools().limit(limits=1, user_api="openmp"):
            start = self._fit_start(matrix, target, weight, bends, settings, counts)
            if not settings.trees:
                return start
            falling = np.array([feature == TRAVEL_TIME for feature in self.design.features])
            sample = Sample(matrix, target, weight, start.start(matrix), falling)
            trees = ENGINES[self.engine](sample, settings, self.seed, self.progress)
        return replace(start, trees=trees)

    def _bends(
        self, rows: np.ndarray, weight: np.ndarray, counts: np.ndarray
    ) -> dict[int, tuple[float, float]]:
        """Each side's bends, found on its stations' mean ridership in the training rows."""
        sums, sizes = (self.design.totals(w, rows) for w in (weight * self.observed[rows], weight))
        bends: dict[int, tuple[float, float]] = {}
        for side, (total, size) in enumerate(zip(sums, sizes, strict=True)):
            level = total[size > 0] / size[size > 0]
            if self.recipe.link == "log":
                level = np.log(level + level.mean() / 100)
            values = self.design.stations.to_numpy(float)[size > 0]
            found = find_bends(values, logged(values), level, counts[size > 0])
            bends |= {side * values.shape[1] + column: bend for column, bend in found.items()}
        return bends

    def _fit_start(
        self,
        matrix: np.ndarray,
        target: np.ndarray,
        weight: np.ndarray,
        bends: dict[int, tuple[float, float]],
        settings: Settings,
        stations: np.ndarray,
    ) -> Fit:
        mean = float(np.average(target, weights=weight))
        level = np.log(mean) if settings.link == "log" else mean
        flat = Fit(settings, stations, level, None, Trees.none(), np.zeros(matrix.shape[1]))
        if settings.ridge is None:
            return flat
        is_pair = np.array([feature.side == "pair" for feature in self.design.features])
        intercept, linear = fit_linear(matrix, target, weight, is_pair, bends, settings)
        fit = replace(flat, intercept=intercept, linear=linear)
        terms = linear.terms(matrix)
        predicted = fit.passengers(intercept + terms.sum(axis=1))
        before, after = (
            weight @ row_losses(target, values, settings.link)
            for values in (np.full(len(target), mean), predicted)
        )
        # At the optimum, these covariances add up to what the terms explain together.
        explained = np.maximum((weight * (target - mean)) @ terms, 0)
        return replace(fit, linear_gain=(before - after) * explained / (explained.sum() or 1))

    def _thinned(self, weight: np.ndarray, stations: np.ndarray) -> np.ndarray:
        """Weights of a sample that keeps the busy pairs and is unbiased for the rest."""
        # Fits on fewer stations are many, and only tune or draw bands, so they get fewer rows.
        budget = MOST_ROWS * max(np.mean(stations > 0) ** 3, 0.2)
        if self.recipe.follows_paper or np.count_nonzero(weight) <= budget:
            return weight
        flows = np.where(weight > 0, self.observed, 0)
        appeal = (flows + flows[weight > 0].mean()) * (weight > 0)
        chance = np.minimum(budget * appeal / appeal.sum(), 1)
        drawn = np.random.default_rng(self.seed).random(len(weight)) < chance
        return np.divide(weight, chance, out=np.zeros(len(weight)), where=drawn)

    def _require_ridership(self, target: np.ndarray) -> None:
        if len(target) < 2 or not target.any():
            raise RidershedError(
                tr(
                    "Too little of '{target}' is left to learn from once a fold is held out. "
                    "Use more days of records or a busier period. The suzhou preset drops flows "
                    "under 3; the recommended one keeps them.",
                    target=self.target,
                )
            )


def trainable_rows(observed: np.ndarray, smallest_flow: float) -> np.ndarray:
    return observed >= smallest_flow if smallest_flow else ~np.isnan(observed)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
