"""One fitted model, as plain arrays: all that predicting and explaining need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .linear import LinearTerm
from .settings import Settings
from .trees import Trees

USUAL_NODES = 20_000


@dataclass(frozen=True)
class Fit:
    """Raw score = intercept + linear terms + trees. Under the log link, passengers = exp(score)."""

    settings: Settings
    stations: np.ndarray
    """How many times each station was in the training sample."""
    intercept: float
    linear: LinearTerm | None
    trees: Trees
    linear_gain: np.ndarray
    """Each feature's share of the loss that the linear term removed."""
    uplift: float = 1.0
    """Multiplies predictions for unseen stations, which shrinkage would leave too low."""

    def start(self, matrix: np.ndarray) -> np.ndarray:
        if self.linear is None:
            return np.full(len(matrix), self.intercept)
        return self.intercept + self.linear.terms(matrix).sum(axis=1)

    def raw(self, matrix: np.ndarray) -> np.ndarray:
        return self.start(matrix) + self.trees.score(matrix)

    def passengers(self, raw: np.ndarray) -> np.ndarray:
        return np.exp(raw) if self.settings.link == "log" else raw

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.passengers(self.raw(matrix))

    def predict_staged(self, matrix: np.ndarray, tree_counts: Sequence[int]) -> np.ndarray:
        return self.passengers(self.start(matrix) + self.trees.staged_scores(matrix, tree_counts))

    def linear_terms(self, values: np.ndarray, feature: int) -> np.ndarray:
        return np.zeros(values.shape) if self.linear is None else self.linear.terms(values, feature)

    def affordable_rows(self, most: int) -> int:
        """How many rows to sample for work that calls `shift` often: fewer for large trees."""
        return int(most * np.clip(USUAL_NODES / (len(self.trees.feature) + 1), 0.2, 1))

    def shift(self, matrix: np.ndarray, feature: int, values: np.ndarray) -> np.ndarray:
        """The part of the raw score that a feature can change, for each row of trial values."""
        in_trees = self.trees.using(feature).scores_with(matrix, feature, values)
        return in_trees + self.linear_terms(values, feature)
