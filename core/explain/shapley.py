"""Exact interventional SHAP values of a fit's raw score."""

from __future__ import annotations

import functools
from math import factorial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..boosting.fit import Fit
from ..boosting.trees import Trees
from ..progress import Progress
from .patterns import LeafGroups, Outcomes

TABLE_BYTES = 2**20
"""A batch's tables should stay in the processor's cache while the rows look them up."""
ROWS_AT_ONCE = 4096
LANES = 8
"""Batches are summed in a fixed number of lanes, so that the thread count changes no digit."""
LANE_BYTES = 2**28


def shap_values(
    fit: Fit, background: np.ndarray, progress: Progress, rows: np.ndarray | None = None
) -> np.ndarray:
    """Each feature's contribution to each row, by default to the background's own.

    A row's contributions add up to its raw score less the background's mean raw score.
    """
    values = tree_shap(fit.trees, background, progress, rows)
    if fit.linear is not None:
        terms = fit.linear.terms(background)
        values += (terms if rows is None else fit.linear.terms(rows)) - terms.mean(axis=0)
    return values


def tree_shap(
    trees: Trees, background: np.ndarray, progress: Progress, rows: np.ndarray | None = None
) -> np.ndarray:
    shape = background.shape if rows is None else rows.shape
    if not trees.levels or not shape[0]:
        return np.zeros(shape)
    groups = LeafGroups.of(trees, len(background))
    batches = groups.split(max(TABLE_BYTES // (8 * shape[1] * 2**groups.bits), 16))
    seen = Outcomes(trees, background)
    explained = seen if rows is None else Outcomes(trees, rows)
    lanes = int(np.clip(LANE_BYTES // (8 * shape[0] * shape[1]), 2, LANES))

    def sum_lane(lane: int) -> np.ndarray:
        values = np.zeros(shape)
        for batch in batches[lane::lanes]:
            progress.check()
            codes = seen.codes(batch)
            tables = _contribution_tables(batch, batch.pattern_shares(codes), shape[1])
            _add_looked_up(values, tables, codes if rows is None else explained.codes(batch))
        return values

    with threadpool_limits(1, "blas"):
        return functools.reduce(np.add, progress.map(sum_lane, range(lanes)))


def _contribution_tables(groups: LeafGroups, shares: np.ndarray, width: int) -> np.ndarray:
    """For each group and code, the contribution of the group's leaves to each feature."""
    code_count = 2**groups.bits
    cells, contributions = [], []
    for size in np.unique(groups.size[groups.size > 0]):
        leaves = np.flatnonzero(groups.size == size)
        by_pattern = (shares[leaves, : 2**size] * groups.value[leaves, None]) @ _weights(size)
        lookups = groups.patterns[leaves] + np.arange(len(leaves))[:, None] * 2**size
        by_code = by_pattern.reshape(-1, size).take(lookups, axis=0)
        contributions.append(by_code.transpose(0, 2, 1).reshape(-1, code_count))
        cells.append((groups.group[leaves, None] * width + groups.feature[leaves, :size]).ravel())
    if not cells:
        return np.zeros((len(groups), code_count, width))
    cell = np.concatenate(cells)
    gather = sparse.csc_array(
        (np.ones(len(cell)), cell, np.arange(len(cell) + 1)), (len(groups) * width, len(cell))
    )
    tables = (gather @ np.concatenate(contributions)).reshape(len(groups), width, code_count)
    return np.ascontiguousarray(tables.transpose(0, 2, 1))


def _add_looked_up(values: np.ndarray, tables: np.ndarray, codes: np.ndarray) -> None:
    """Add each row's line of every table: as a sparse product, one pass does it."""
    group_count, code_count, width = tables.shape
    offsets = np.arange(group_count, dtype=np.int32)[:, None] * np.int32(code_count)
    for start in range(0, len(values), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        lines = (codes[:, rows] + offsets).T.ravel()
        starts = np.arange(0, len(lines) + 1, group_count, dtype=np.int32)
        shape = len(starts) - 1, group_count * code_count
        choice = sparse.csr_array((np.ones(len(lines)), lines, starts), shape)
        values[rows] += choice @ tables.reshape(-1, width)


@functools.cache
def _weights(size: int) -> np.ndarray:
    """Shapley values of reaching a leaf, by background pattern, then row pattern and condition.

    The leaf is reached when all `a` features that only the row satisfies are taken from the row,
    and none of the `b` that only the background satisfies. If neither satisfies one, it never is.
    """
    met = (np.arange(2**size)[:, None] >> np.arange(size)) & 1 == 1
    background, row = met[:, None], met[None]
    helps, harms = row & ~background, background & ~row
    a, b = helps.sum(axis=2, keepdims=True), harms.sum(axis=2, keepdims=True)
    factorials = np.array([factorial(count) for count in range(size + 1)], dtype=float)
    orders = factorials[a] * factorials[b] / factorials[a + b]
    weights = orders * (helps / np.maximum(a, 1) - harms / np.maximum(b, 1))
    return (weights * (row | background).all(axis=2, keepdims=True)).reshape(2**size, -1)
