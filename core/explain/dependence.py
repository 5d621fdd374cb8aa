"""Exact partial dependence, in one and two features, and accumulated local effects."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ..boosting.fit import Fit
from ..boosting.trees import LEAF, Trees
from ..progress import Progress
from .patterns import LeafGroups, Outcomes

CELLS_AT_ONCE = 2**20


class Dependence:
    """The mean raw score over the background with one or two features set to chosen values.

    A leaf adds its value wherever the chosen values meet its conditions on those features, times
    the share of the background that meets its other conditions. One pass finds those shares.
    """

    def __init__(self, fit: Fit, background: np.ndarray, progress: Progress) -> None:
        self._fit = fit
        groups = self._groups = LeafGroups.of(fit.trees, len(background))
        outcomes = Outcomes(fit.trees, background)
        flags = 1 << np.arange(groups.mask.shape[1])

        def shares_but_two(batch: LeafGroups) -> np.ndarray:
            shares = batch.pattern_shares(outcomes.codes(batch))
            all_met = ((1 << batch.size) - 1)[:, None]
            failed = np.concatenate([[0], (flags[:, None] | flags).ravel()])
            return np.take_along_axis(shares, all_met & ~failed, axis=1) * batch.value[:, None]

        most = max(CELLS_AT_ONCE // max(len(background), 16 * 2**groups.bits), 1)
        shares = np.concatenate(progress.map(shares_but_two, groups.split(most)))
        # Each leaf's value times the share of rows that fail no condition, or just these two.
        self._failing_none = shares[:, 0]
        self._failing = shares[:, 1:].reshape(-1, len(flags), len(flags))
        self._low, self._high = _condition_bounds(fit.trees, groups)
        self._linear_means = np.zeros(background.shape[1])
        if fit.linear is not None:
            self._linear_means = fit.linear.terms(background).mean(axis=0)
        self.mean = fit.intercept + self._linear_means.sum() + self._failing_none.sum()

    def curve(self, feature: int, grid: np.ndarray) -> np.ndarray:
        """The dependence on one feature, at ascending values."""
        leaf, slot = np.nonzero(self._groups.feature == feature)
        weight = self._failing_none[leaf] + self._failing[leaf, slot, slot]
        trees = np.cumsum(self._steps(leaf, slot, grid).T @ weight)[:-1]
        linear = self._fit.linear_terms(grid, feature) - self._linear_means[feature]
        return self.mean - self._failing_none[leaf].sum() + trees + linear

    def surface(
        self, features: tuple[int, int], grids: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """The dependence on two features, with the first along the first axis."""
        first, second = (self.curve(f, grid) for f, grid in zip(features, grids, strict=True))
        return first[:, None] + second - self.mean + self.interaction(features, grids)

    def interaction(
        self, features: tuple[int, int], grids: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """What the surface has beyond the sum of its two curves."""
        uses = [self._groups.feature == feature for feature in features]
        leaf = np.flatnonzero(uses[0].any(axis=1) & uses[1].any(axis=1))
        a, b = (use[leaf].argmax(axis=1) for use in uses)
        none = self._failing_none[leaf]
        free_a, free_b = none + self._failing[leaf, a, a], none + self._failing[leaf, b, b]
        free_both = free_a + free_b - none + self._failing[leaf, a, b]
        meets_a, meets_b = (
            self._steps(leaf, slot, grid).toarray().cumsum(axis=1)[:, :-1]
            for slot, grid in zip((a, b), grids, strict=True)
        )
        joint = (meets_a.T * free_both) @ meets_b
        return joint - (free_a @ meets_a)[:, None] - free_b @ meets_b + none.sum()

    def _steps(self, leaf: np.ndarray, slot: np.ndarray, grid: np.ndarray) -> sparse.csr_array:
        """For each condition, +1 where the grid starts to meet it and -1 where it stops."""
        start = np.searchsorted(grid, self._low[leaf, slot], side="right")
        stop = np.maximum(np.searchsorted(grid, self._high[leaf, slot], side="right"), start)
        columns = np.column_stack([start, stop]).ravel()
        layout = np.tile([1.0, -1.0], len(leaf)), columns, np.arange(0, len(columns) + 1, 2)
        return sparse.csr_array(layout, (len(leaf), len(grid) + 1))


def _condition_bounds(trees: Trees, groups: LeafGroups) -> tuple[np.ndarray, np.ndarray]:
    """Each condition as `low < value <= high`."""
    low, high = np.full(groups.mask.shape, -np.inf), np.full(groups.mask.shape, np.inf)
    for bit, nodes in enumerate(groups.nodes[groups.group].T):
        tested = ((groups.mask >> bit) & 1 == 1) & (groups.feature != LEAF)
        to_left = (groups.wanted >> bit) & 1 == 1
        threshold = trees.threshold[nodes][:, None]
        np.minimum(high, threshold, out=high, where=tested & to_left)
        np.maximum(low, threshold, out=low, where=tested & ~to_left)
    return low, high


def accumulated_local_effects(
    fit: Fit, matrix: np.ndarray, feature: int, grid: np.ndarray
) -> np.ndarray:
    """Apley and Zhu's curve, centred on the rows: it moves each row only within its own interval.

    Unlike partial dependence, it never asks the model about combinations that do not occur.
    """
    matrix = matrix[(matrix[:, feature] >= grid[0]) & (matrix[:, feature] <= grid[-1])]
    if len(grid) < 2 or not len(matrix):
        return np.zeros(len(grid))
    values = matrix[:, feature]
    upper = np.clip(np.searchsorted(grid, values), 1, len(grid) - 1)
    below, above = fit.shift(matrix, feature, np.array([grid[upper - 1], grid[upper]]))
    rises = np.bincount(upper, above - below, len(grid))
    effects = np.cumsum(rises / np.maximum(np.bincount(upper, minlength=len(grid)), 1))
    return effects - np.interp(values, grid, effects).mean()
