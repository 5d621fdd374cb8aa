"""The one tree format: plain arrays, whichever library did the fitting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

LEAF = -1
MOST_LEAVES = 256
ROW_BYTES_AT_ONCE = 2048
NODE_BYTES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, one tree after another. The score is the sum of the leaves reached.

    A row goes left where its value is at most the threshold, or is missing and `missing_left`.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    gain: np.ndarray

    @classmethod
    def none(cls) -> Trees:
        whole, real = np.empty(0, dtype=np.intp), np.empty(0)
        return cls(whole, whole, real, np.empty(0, dtype=bool), whole, whole, real, real)

    def __len__(self) -> int:
        return len(self.roots)

    @cached_property
    def tree_of_node(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), np.diff(self.roots, append=len(self.feature)))

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """The splitting nodes at each depth, from the roots down."""
        levels, nodes = [], self.roots
        while len(nodes := nodes[self.feature[nodes] != LEAF]):
            levels.append(nodes)
            nodes = np.column_stack([self.left[nodes], self.right[nodes]]).ravel()
        return levels

    @cached_property
    def tests(self) -> tuple[np.ndarray, np.ndarray]:
        """One node for each distinct test, and each node's test. Most tests recur many times."""
        splits = np.flatnonzero(self.feature != LEAF)
        thresholds, rank = np.unique(self.threshold[splits], return_inverse=True)
        keys = (self.feature[splits].astype(np.int64) * len(thresholds) + rank) * 2
        _, first, inverse = np.unique(
            keys + self.missing_left[splits], return_index=True, return_inverse=True
        )
        test_of_node = np.zeros(len(self.feature), dtype=np.intp)
        test_of_node[splits] = inverse
        return splits[first], test_of_node

    def outcomes(self, matrix: np.ndarray) -> np.ndarray:
        """For each distinct test (first axis), one bit a row: whether the row goes left."""
        tested = self.feature[self.tests[0]]
        outcomes = np.zeros((max(len(tested), 1), -(-len(matrix) // 8)), dtype=np.uint8)
        for feature in np.unique(tested):
            self._test(feature, matrix[:, feature], outcomes)
        return outcomes

    def _test(self, feature: int, values: np.ndarray, outcomes: np.ndarray) -> None:
        tests = np.flatnonzero(self.feature[self.tests[0]] == feature)
        nodes, values = self.tests[0][tests, None], np.ascontiguousarray(values)
        goes_left = values <= self.threshold[nodes]
        goes_left[:, np.isnan(values).nonzero()[0]] = self.missing_left[nodes]
        outcomes[tests] = np.packbits(goes_left, axis=1)

    def select(self, wanted: np.ndarray) -> Trees:
        """The trees that a mask marks."""
        kept = wanted[self.tree_of_node]
        position = np.cumsum(kept) - 1
        return Trees(
            position[self.roots[wanted]],
            self.feature[kept],
            self.threshold[kept],
            self.missing_left[kept],
            position[self.left[kept]],
            position[self.right[kept]],
            self.value[kept],
            self.gain[kept],
        )

    def first(self, count: int) -> Trees:
        return self.select(np.arange(len(self)) < count)

    def using(self, feature: int) -> Trees:
        """The trees that split on a feature: the only ones whose score it can change."""
        return self.select(
            np.isin(np.arange(len(self)), self.tree_of_node[self.feature == feature])
        )

    def score(self, matrix: np.ndarray) -> np.ndarray:
        return self.staged_scores(matrix, [len(self)])[0]

    def staged_scores(self, matrix: np.ndarray, counts: Sequence[int]) -> np.ndarray:
        """The score of each row after each of these ascending numbers of trees."""
        return self._sum_leaves(self.outcomes(matrix), counts)[:, : len(matrix)]

    def scores_with(self, matrix: np.ndarray, feature: int, values: np.ndarray) -> np.ndarray:
        """The rows' scores with a feature replaced by each row of trial values in turn."""
        outcomes = np.tile(self.outcomes(matrix), len(values))
        whole_bytes = np.pad(values, [(0, 0), (0, -len(matrix) % 8)])
        self._test(feature, whole_bytes.ravel(), outcomes)
        return self._sum_leaves(outcomes, [len(self)]).reshape(len(values), -1)[:, : len(matrix)]

    def _sum_leaves(self, outcomes: np.ndarray, counts: Sequence[int]) -> np.ndarray:
        scores = np.zeros((len(counts), 8 * outcomes.shape[1]))
        for start in range(0, outcomes.shape[1] if len(self) else 0, ROW_BYTES_AT_ONCE):
            block = outcomes[:, start : start + ROW_BYTES_AT_ONCE]
            rows = slice(8 * start, 8 * (start + ROW_BYTES_AT_ONCE))
            step = max(1, NODE_BYTES_AT_ONCE * len(self) // (block.shape[1] * len(self.left)))
            for first in range(0, len(self), step):
                trees = np.arange(first, min(first + step, len(self)))
                values = self._leaf_values(trees, block)
                stages = np.searchsorted(counts, trees, side="right")
                for stage in np.unique(stages[stages < len(counts)]):
                    low, high = np.searchsorted(stages, [stage, stage + 1])
                    scores[stage, rows] += values[low:high].sum(axis=0)
        return scores.cumsum(axis=0)

    def _leaf_values(self, trees: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        """Each row's leaf in each tree, found for eight rows a byte rather than row by row."""
        start, end = np.searchsorted(self.tree_of_node, [trees[0], trees[-1] + 1])
        reached = np.empty((end - start, outcomes.shape[1]), dtype=np.uint8)
        reached[self.roots[trees] - start] = 255
        for level in self.levels:
            nodes = level[
                slice(*np.searchsorted(self.tree_of_node[level], trees[[0, -1]] + [0, 1]))
            ]
            arriving = reached[nodes - start]
            to_left = arriving & outcomes[self.tests[1][nodes]]
            reached[self.left[nodes] - start] = to_left
            reached[self.right[nodes] - start] = arriving ^ to_left

        leaves = np.flatnonzero(self.feature[start:end] == LEAF)
        tree = self.tree_of_node[leaves + start] - trees[0]
        number = np.arange(len(leaves)) - np.searchsorted(tree, tree)
        bits = int(number.max()).bit_length()
        in_leaf = np.zeros((len(trees), 2**bits, outcomes.shape[1]), dtype=np.uint8)
        in_leaf[tree, number] = reached[leaves]
        table = np.zeros(in_leaf.shape[:2])
        table[tree, number] = self.value[leaves + start]

        # Spell out each row's leaf number, from its highest bit to its lowest.
        row_leaf = np.zeros((len(trees), 8 * outcomes.shape[1]), dtype=np.uint8)
        for _ in range(bits):
            lower, upper = np.split(in_leaf, 2, axis=1)
            row_leaf += row_leaf
            row_leaf += np.unpackbits(np.bitwise_or.reduce(upper, axis=1), axis=1)
            in_leaf = lower | upper
        return table.take(row_leaf + np.arange(len(trees))[:, None] * 2**bits)

    def is_sound(self, feature_count: int) -> bool:
        """Whether arrays read from a file really are trees over this many features."""
        size, splits = len(self.feature), np.flatnonzero(self.feature != LEAF)
        arrays = (self.threshold, self.missing_left, self.left, self.right, self.value, self.gain)
        if any(array.shape != (size,) for array in arrays):
            return False
        children = np.concatenate([self.left[splits], self.right[splits]])
        return bool(
            np.array_equal(np.sort(np.concatenate([self.roots, children])), np.arange(size))
            and (children > np.tile(splits, 2)).all()
            and (self.tree_of_node[children] == np.tile(self.tree_of_node[splits], 2)).all()
            and (np.bincount(self.tree_of_node) < 2 * MOST_LEAVES).all()
            and np.isin(self.feature[splits], np.arange(feature_count)).all()
            and np.isfinite(self.value).all()
        )
