"""Which stations follow one another along one drawn line.

The line may come in pieces, with small gaps, branches, loops or a track for each direction. So it
is not measured from one end: from each station it is followed, as a train would run, to the next.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from scipy.spatial import KDTree

STEP_METRES = 10
GAP_METRES = 50
"""Pieces this close are joined, and a second track this much farther still serves a station."""
SHARPEST_TURN = np.cos(np.radians(100))

Move = tuple[int, int]
"""A vertex, and the way along its piece: 1 or -1."""


class Track:
    """A line's pieces, in metres, as one array of closely spaced vertices."""

    def __init__(self, parts: np.ndarray) -> None:
        pieces = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(parts)))
        dense = shapely.segmentize(pieces, STEP_METRES)
        self.xy, self.piece = shapely.get_coordinates(dense, return_index=True)
        self.tree = KDTree(self.xy)
        self.firsts = np.searchsorted(self.piece, np.arange(len(pieces)))
        self.lasts = np.r_[self.firsts[1:], len(self.xy)] - 1
        self.ends = {*self.firsts.tolist(), *self.lasts.tolist()}
        self.joins: dict[int, set[int]] = defaultdict(set)
        for end in self.ends:
            for vertex in set(self._passes(self.xy[end], GAP_METRES, end)) - {end}:
                self.joins[end].add(vertex)
                self.joins[vertex].add(end)

    def distances(self, points: np.ndarray) -> np.ndarray:
        return self.tree.query(points)[0]

    def neighbours(self, stations: np.ndarray, points: np.ndarray) -> list[tuple[int, int]]:
        """The pairs of these stations that have no other between them, in the order drawn."""
        stops: dict[int, list[int]] = defaultdict(list)
        for station, point, distance in zip(stations, points, self.distances(points), strict=True):
            for vertex in self._passes(point, distance + GAP_METRES):
                stops[vertex].append(station)
        marks = np.array(sorted({*stops, *self.joins, *self.ends}))
        return [
            (start, end)
            for vertex in sorted(stops)
            for reached in [vertex, *self._next_stops(vertex, stops, marks)]
            for start in stops[vertex]
            for end in stops[reached]
            if start != end
        ]

    def _passes(self, point: np.ndarray, reach: float, own: int = -1) -> Iterator[int]:
        """The nearest vertex of each stretch that comes within reach of the point."""
        near = np.array(self.tree.query_ball_point(point, reach, return_sorted=True))
        breaks = np.flatnonzero((np.diff(near) > 1) | (np.diff(self.piece[near]) > 0)) + 1
        for stretch in np.split(near, breaks):
            if own not in stretch:
                yield int(stretch[np.linalg.norm(self.xy[stretch] - point, axis=1).argmin()])

    def _next_stops(
        self, start: int, stops: dict[int, list[int]], marks: np.ndarray
    ) -> Iterator[int]:
        pending = [(start, 1), (start, -1)]
        seen = set(pending)
        while pending:
            vertex, way = move = pending.pop()
            if vertex != start and vertex in stops:
                yield vertex
                continue
            onward = self._turns(move)
            if not self._is_last(move):
                onward.append((int(marks[np.searchsorted(marks, vertex) + way]), way))
            pending.extend(set(onward) - seen)
            seen.update(onward)

    def _turns(self, move: Move) -> list[Move]:
        """Ways on to other pieces. At a junction, a train cannot turn back into a branch."""
        joined = self.joins.get(move[0], set())
        options = [(v, way) for v in joined for way in (1, -1) if not self._is_last((v, way))]
        if len(options) == 1 and self._is_last(move) and joined <= self.ends:
            return options
        heading = self._heading(move)
        return [option for option in options if heading @ self._heading(option) > SHARPEST_TURN]

    def _is_last(self, move: Move) -> bool:
        vertex, way = move
        return vertex == (self.lasts if way > 0 else self.firsts)[self.piece[vertex]]

    def _heading(self, move: Move) -> np.ndarray:
        vertex, way = move
        piece = self.piece[vertex]
        behind, ahead = np.clip([vertex - 3, vertex + 3], self.firsts[piece], self.lasts[piece])
        step = way * (self.xy[ahead] - self.xy[behind])
        return step / (np.linalg.norm(step) or 1)
