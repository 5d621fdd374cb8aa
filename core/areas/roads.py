"""Road lines as a graph: where they join, for walking and for counting intersections."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..geodesy import metres_per_degree
from ..language import tr
from ..progress import Progress
from . import ground
from .features import Features

NODE_DEGREES = 1e-7
GAP_METRES = 1.0
SAMPLED_LINES = 300


@dataclass(frozen=True)
class RoadGraph:
    nodes: np.ndarray
    """Longitude and latitude."""
    edges: np.ndarray
    """The two nodes of each straight stretch, in the order of the lines."""
    edge_lines: np.ndarray
    lines: shapely.STRtree

    @classmethod
    def build(cls, roads: Features, junctions: str, progress: Progress) -> RoadGraph:
        """The graph of some single lines.

        Lines join at `shared_vertices`, or at `all_crossings`, or as `auto` finds the layer drawn.
        A loose end always joins a line that it stops just short of.
        """
        lines = roads.shapes[shapely.length(roads.shapes) > 0]
        if junctions == "auto" and _lacks_junctions(roads.whole.shapes):
            junctions = "all_crossings"
            progress.info(
                tr(
                    "{layer}: most lines cross with no shared vertex, so every crossing is taken "
                    "as a junction.",
                    layer=roads.name,
                )
            )
        if junctions == "all_crossings" and len(lines):
            lines = shapely.get_parts(shapely.union_all(lines))
        progress.advance(0.5)
        graph = cls._of_lines(lines)
        progress.advance(0.8)
        return graph._with_gaps_closed()

    def intersections(self) -> np.ndarray:
        """The places where three or more stretches of road meet."""
        return self.nodes[self._degrees() >= 3]

    def edges_in(self, window: np.ndarray) -> np.ndarray:
        lines = np.sort(self.lines.query(shapely.box(*window)))
        first, last = (self.edge_lines.searchsorted(lines, side) for side in ("left", "right"))
        return self.edges[np.repeat(first, last - first) + ground.ranks(last - first)]

    @classmethod
    def _of_lines(cls, lines: np.ndarray) -> RoadGraph:
        xy, line = shapely.get_coordinates(lines, return_index=True)
        cells = np.rint(xy / NODE_DEGREES).astype(np.int64)
        keys, node = np.unique((cells[:, 0] << 31) + cells[:, 1], return_inverse=True)
        nodes = np.empty((len(keys), 2))
        nodes[node] = xy
        first = np.flatnonzero(line[1:] == line[:-1])
        edges = np.column_stack([node[first], node[first + 1]])
        return cls(nodes, edges, line[first], shapely.STRtree(lines))

    def _degrees(self) -> np.ndarray:
        return np.bincount(simple_edges(self.edges).ravel(), minlength=len(self.nodes))

    def _with_gaps_closed(self) -> RoadGraph:
        ends, edges, along = self._near_misses()
        if not len(ends):
            return self
        corners = self.edges[edges]
        gaps = ground.short_distances(self.nodes[corners], self.nodes[ends, None])
        at_corner = gaps.min(axis=1) <= GAP_METRES
        nearest = corners[np.arange(len(ends)), gaps.argmin(axis=1)]
        merged = _lowest_joined(ends[at_corner], nearest[at_corner], len(self.nodes))

        # The other loose ends become vertices of the stretches that they miss.
        every = np.arange(len(self.edges))
        edge = np.concatenate([every, edges[~at_corner], every])
        stops = np.concatenate([self.edges[:, 0], ends[~at_corner], self.edges[:, 1]])
        place = np.concatenate([0 * every, along[~at_corner], 0 * every + 1])
        order = np.lexsort([place, edge])
        edge, stops = edge[order], merged[stops[order]]
        first = np.flatnonzero(edge[1:] == edge[:-1])
        split = np.column_stack([stops[first], stops[first + 1]])
        return RoadGraph(self.nodes, split, self.edge_lines[edge[first]], self.lines)

    def _near_misses(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Loose ends that all but touch another line: the node, the edge, and how far along it."""
        loose = np.flatnonzero(self._degrees() == 1)
        own_line = np.empty(len(self.nodes), int)
        own_line[self.edges] = self.edge_lines[:, None]
        around = ground.widened(np.tile(self.nodes[loose], 2), GAP_METRES)
        which, lines = self.lines.query(shapely.box(*around.T), "intersects")
        others = own_line[loose[which]] != lines
        ends, lines = loose[which[others]], lines[others]

        spans = np.hypot(*(self.nodes[self.edges[:, 1]] - self.nodes[self.edges[:, 0]]).T)
        before = np.concatenate([[0], spans.cumsum()])
        first, last = (self.edge_lines.searchsorted(lines, side) for side in ("left", "right"))
        points = shapely.points(self.nodes[ends])
        reached = before[first] + shapely.line_locate_point(self.lines.geometries[lines], points)
        edges = np.clip(before.searchsorted(reached) - 1, first, last - 1)

        scale = metres_per_degree(self.nodes[ends, 1])[:, None]
        offsets = (self.nodes[self.edges[edges]] - self.nodes[ends, None]) * scale
        along, feet = nearest_on_stretches(offsets[:, 0], offsets[:, 1])
        close = np.hypot(*feet.T) <= GAP_METRES
        return ends[close], edges[close], along[close]


def nearest_on_stretches(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far along each stretch it comes nearest to (0, 0), from 0 to 1, and that place."""
    steps = ends - starts
    squares = np.maximum((steps**2).sum(axis=1), 1e-30)
    along = np.clip(-(starts * steps).sum(axis=1) / squares, 0, 1)
    return along, starts + along[:, None] * steps


def simple_edges(edges: np.ndarray) -> np.ndarray:
    """The edges without repeats and without those from a node to itself."""
    low, high = np.minimum(*edges.T).astype(np.int64), np.maximum(*edges.T)
    keys = np.sort(((low << 32) + high)[low != high])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _lowest_joined(some: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """For each node, the lowest of those that these pairs join it to."""
    pairs = coo_matrix((np.ones(len(some)), (some, others)), shape=(count, count))
    groups = connected_components(pairs, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def _lacks_junctions(lines: np.ndarray) -> bool:
    """Whether lines mostly cross with no shared vertex. In a surveyed network only bridges do."""
    several = shapely.get_num_geometries(lines) > 1
    lines = np.concatenate([lines[~several], ground.parts(lines[several])[0]])
    sample = np.arange(0, len(lines), 1 + len(lines) // SAMPLED_LINES)
    others, which = shapely.STRtree(lines[sample]).query(lines, "intersects")
    pairs = np.column_stack([sample[which], others])[sample[which] != others]
    pairs = pairs[:: 1 + len(pairs) // (10 * SAMPLED_LINES)]
    corners = shapely.extract_unique_points(lines[pairs])
    # Vertices that should be the same may differ by rounding, whatever the layer's unit.
    rounding = 1e-6 * shapely.length(lines[pairs[:, 0]])
    joined = shapely.dwithin(corners[:, 0], corners[:, 1], rounding)
    return bool((~joined).sum() > joined.sum())
