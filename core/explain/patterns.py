"""Rows as bit patterns, the basis of exact SHAP and partial dependence at any number of rows.

To a leaf, a row is only which of the leaf's conditions it meets, so background rows can be counted
by pattern (Nadel and Wettenstein's Woodelf). Neighbouring leaves share most of their tests, so here
they are grouped, and one pass over the rows serves a whole group.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..boosting.trees import LEAF, Trees


@dataclass(frozen=True)
class LeafGroups:
    """Groups of leaves whose paths make at most `bits` tests. A row's outcomes are its code.

    A leaf has one condition for each distinct feature on its path. A code meets a condition
    where `code & mask == wanted`.
    """

    bits: int
    nodes: np.ndarray
    """For each group, the node tested at each bit."""
    group: np.ndarray
    """For each leaf, its group, ascending."""
    value: np.ndarray
    size: np.ndarray
    """For each leaf, its number of conditions."""
    feature: np.ndarray
    mask: np.ndarray
    wanted: np.ndarray

    @classmethod
    def of(cls, trees: Trees, row_count: int) -> LeafGroups:
        depth = max(len(trees.levels), 1)
        # More bits mean fewer passes over the rows, but tables twice the size for each.
        bits = max(depth, min(row_count.bit_length() - 7, 11))
        parent, level, below = _ancestry(trees)
        fits = level + below <= bits
        heads = np.flatnonzero(fits & ((parent < 0) | ~fits[parent]))

        group, bit = np.full(len(parent), -1), level.copy()
        group[heads] = np.arange(len(heads))
        for splits in trees.levels:
            inside = splits[fits[splits]]
            left, right = trees.left[inside], trees.right[inside]
            group[left] = group[right] = group[inside]
            bit[left] = bit[inside] + 1
            bit[right] = bit[left] + below[left]

        leaves = np.flatnonzero(trees.feature == LEAF)
        leaves = leaves[np.argsort(group[leaves], kind="stable")]
        nodes = np.zeros((len(heads), bits), dtype=np.intp)
        size = np.zeros(len(leaves), dtype=np.intp)
        feature = np.full((len(leaves), depth), LEAF)
        mask, wanted = np.zeros((2, len(leaves), depth), dtype=np.uint16)
        climbing, at = np.arange(len(leaves)), leaves
        while (going := parent[at] >= 0).any():
            climbing, child, at = climbing[going], at[going], parent[at[going]]
            nodes[group[leaves[climbing]], bit[at]] = at
            same = feature[climbing] == trees.feature[at][:, None]
            slot = np.where(same.any(axis=1), same.argmax(axis=1), size[climbing])
            size[climbing] = np.maximum(size[climbing], slot + 1)
            feature[climbing, slot] = trees.feature[at]
            flag = (1 << bit[at]).astype(np.uint16)
            mask[climbing, slot] |= flag
            wanted[climbing, slot] |= flag * (trees.left[at] == child)
        return cls(bits, nodes, group[leaves], trees.value[leaves], size, feature, mask, wanted)

    def __len__(self) -> int:
        return len(self.nodes)

    def split(self, most: int) -> list[LeafGroups]:
        """Consecutive batches of at most this many groups."""
        batches = []
        for first in range(0, len(self), most):
            own = slice(*np.searchsorted(self.group, [first, first + most]))
            per_leaf = (self.value, self.size, self.feature, self.mask, self.wanted)
            nodes, group = self.nodes[first : first + most], self.group[own] - first
            batches.append(LeafGroups(self.bits, nodes, group, *(part[own] for part in per_leaf)))
        return batches

    @cached_property
    def patterns(self) -> np.ndarray:
        """For each leaf and code, which of the leaf's conditions are met, one bit each."""
        codes = np.arange(2**self.bits, dtype=np.uint16)
        patterns = np.zeros((len(self.value), len(codes)), dtype=np.uint16)
        for slot in reversed(range(self.mask.shape[1])):
            patterns += patterns
            patterns += (codes & self.mask[:, slot, None]) == self.wanted[:, slot, None]
        return patterns & ((1 << self.size) - 1).astype(np.uint16)[:, None]

    def pattern_shares(self, codes: np.ndarray) -> np.ndarray:
        """For each leaf, the share of the rows with each pattern."""
        counts = np.array([np.bincount(row, minlength=2**self.bits) for row in codes])
        width = 2 ** self.mask.shape[1]
        cells = self.patterns + np.arange(len(self.value))[:, None] * width
        shares = (counts / codes.shape[1])[self.group]
        return np.bincount(cells.ravel(), shares.ravel(), len(cells) * width).reshape(-1, width)


class Outcomes:
    """The outcome of every test of some trees for some rows, at one bit each."""

    def __init__(self, trees: Trees, matrix: np.ndarray) -> None:
        self.row_count = len(matrix)
        self._test_of_node = trees.tests[1]
        self._packed = trees.outcomes(matrix)

    def codes(self, groups: LeafGroups) -> np.ndarray:
        """Each row's code (second axis) in each group."""
        codes = np.zeros((len(groups), self.row_count), np.uint8 if groups.bits <= 8 else np.uint16)
        for tests in self._test_of_node[groups.nodes].T[::-1]:
            codes += codes
            codes += np.unpackbits(self._packed[tests], axis=1, count=self.row_count)
        return codes


def _ancestry(trees: Trees) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's parent, its depth, and the number of splits from it downwards."""
    parent = np.full(len(trees.feature), -1)
    level, below = np.zeros((2, len(parent)), dtype=np.intp)
    for depth, splits in enumerate(trees.levels):
        for children in (trees.left[splits], trees.right[splits]):
            parent[children], level[children] = splits, depth + 1
    for splits in reversed(trees.levels):
        below[splits] = 1 + below[trees.left[splits]] + below[trees.right[splits]]
    return parent, level, below
