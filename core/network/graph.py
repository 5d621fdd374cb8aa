"""Shortest paths on a directed graph, and the load that they put on its edges."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

CELLS_A_BATCH = 100_000


@dataclass(frozen=True)
class Graph:
    size: int
    tails: np.ndarray
    heads: np.ndarray
    costs: np.ndarray

    @cached_property
    def matrix(self) -> csr_matrix:
        return csr_matrix((self.costs, (self.tails, self.heads)), shape=(self.size, self.size))

    def batches(self, count: int) -> list[np.ndarray]:
        """The first nodes as origins, in groups small enough for the processor's cache."""
        step = max(CELLS_A_BATCH // self.size, 1)
        return [np.arange(start, min(start + step, count)) for start in range(0, count, step)]

    def distances(self, origins: np.ndarray) -> np.ndarray:
        """The least cost from each origin to each node, or NaN where there is no path."""
        distances = dijkstra(self.matrix, indices=origins)
        distances[np.isinf(distances)] = np.nan
        return distances

    def loads(self, distances: np.ndarray, demand: np.ndarray) -> np.ndarray:
        """Each edge's load, where demand is shared equally between all shortest paths.

        `distances` is (origins, nodes), `demand` is (origins, nodes, kinds), and the result is
        (edges, kinds). Costs must be positive whole numbers, so that ties are exact.

        This is Brandes's accumulation. With A the edges that lie on an origin's shortest paths,
        the path counts solve (I - A') paths = origin and the demand carried by each path
        solves (I - A) onward = demand / paths. With nodes in order of distance I - A is
        triangular, so all the origins are solved together with no fill-in.
        """
        origin, edge = np.nonzero(distances[:, self.tails] + self.costs == distances[:, self.heads])
        cells = np.arange(distances.size)
        order = (np.argsort(distances, axis=1) + cells[:: self.size, None]).ravel()
        place = np.empty_like(order)
        place[order] = cells
        tails = place[origin * self.size + self.tails[edge]]
        heads = place[origin * self.size + self.heads[edge]]

        entries = np.r_[np.ones(len(cells)), np.full(len(edge), -1.0)]
        system = csc_matrix((entries, (np.r_[cells, tails], np.r_[cells, heads])))
        factors = splu(system, permc_spec="NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
        paths = factors.solve((cells % self.size == 0).astype(float), trans="T")
        arriving = demand.reshape(len(cells), -1)[order] / np.maximum(paths, 1)[:, None]
        carried = paths[tails, None] * factors.solve(arriving)[heads]
        return np.column_stack([np.bincount(edge, kind, len(self.costs)) for kind in carried.T])
