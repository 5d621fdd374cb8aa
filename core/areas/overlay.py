"""What lies in each catchment: the one overlay behind every variable from a vector layer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..geodesy import geocentric
from ..language import tr
from ..progress import Progress
from . import discs, ground
from .catchments import Catchments
from .features import Features, PointIndex, batches, report_unusable

# Neighbours that merely share an edge overlap by rounding error.
GRAZE = 1e-9


class Contents(NamedTuple):
    """One catchment's features: an entry for each point, and for each line or polygon."""

    rows: np.ndarray
    size: np.ndarray
    """What is inside: 1 for a point, km of a line, km² of a polygon."""
    share: np.ndarray
    """The part of the whole feature that this is."""
    weight: np.ndarray
    """The distance decay, or 1."""


class Overlay:
    def __init__(self, catchments: Catchments, features: Features, progress: Progress) -> None:
        self._catchments = catchments
        self._features = features
        self._progress = progress
        self._points = PointIndex(features.points)
        self._points_per_row = np.bincount(features.point_rows)
        self._tree = shapely.STRtree(features.shapes)
        self._shapes = features.shapes.copy()
        self._dimensions = shapely.get_dimensions(self._shapes)
        self._sizes = np.zeros(len(self._shapes))
        rows = batches(np.arange(len(self._shapes)))
        if repairs := sum(progress.part(0, 0.3).map(self._make_ready, rows)):
            progress.info(
                tr(
                    "{layer}: {count} invalid polygons repaired.",
                    layer=features.name,
                    count=repairs,
                )
            )
        report_unusable(features.name, (self._sizes == 0).sum(), progress)

    def each(self, summarise: Callable[[Contents], Any]) -> np.ndarray:
        """A summary of each catchment's contents, one row a catchment."""
        catchments = self._catchments
        if catchments.decay or len(self._features.points) or not discs.can_measure(self._shapes):
            return self._map(self._contents, summarise)
        radii = discs.radii(catchments.shapes, catchments.stations, catchments.area_km2)
        outlines = discs.Outlines(self._shapes) if np.isfinite(radii).any() else None

        def contents(at: int) -> Contents:
            if outlines is None or np.isnan(radii[at]):
                return self._contents(at)
            near = self._near(at)
            sizes = outlines.within(near, self._sizes[near], catchments.stations[at], radii[at])
            return self._entries(near, sizes, np.ones(len(near)))

        return self._map(contents, summarise)

    def each_touching(self, summarise: Callable[[np.ndarray], Any]) -> np.ndarray:
        """A summary of the rows that each catchment meets. It spares cutting long lines."""
        if (self._dimensions == ground.POLYGON).any():
            return self.each(lambda inside: summarise(inside.rows))

        def rows(at: int) -> tuple[np.ndarray]:
            lines = self._features.shape_rows[self._meeting(at)]
            return (np.concatenate([self._points_in(at).rows, lines]),)

        return self._map(rows, lambda found: summarise(found[0]))

    def nearest_shares(self, counted: np.ndarray) -> np.ndarray:
        """Of each catchment's points in the counted rows, the share that is nearest its station."""
        lonlat = self._catchments.stations
        stations = KDTree(geocentric(lonlat))

        def share(at: int) -> float:
            found = self._points.within(self._catchments.shapes[at])
            found = found[counted[self._features.point_rows[found]]]
            nearest = stations.query(geocentric(self._features.points[found]))[1]
            return (lonlat[nearest] == lonlat[at]).all(axis=1).mean() if len(found) else np.nan

        return np.array(self._progress.without_bar().map(share, range(len(lonlat))))

    def covered_km2(self) -> np.ndarray:
        """The ground under any of the polygons, which may overlap each other."""

        def dissolved(at: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            found = self._meeting(at)
            pieces = ground.parts(self._cut(found, at)[0])[0]
            pieces = pieces[shapely.area(pieces) > 0]
            alone = np.bincount(shapely.STRtree(pieces).query(pieces, "intersects")[0]) == 1
            pieces = np.append(pieces[alone], shapely.get_parts(shapely.union_all(pieces[~alone])))
            return found, ground.areas_km2(pieces), self._weights(pieces, ground.POLYGON, at)

        return self._map(dissolved, lambda found: found[1] @ found[2])

    def _map(self, find: Callable[[int], Any], summarise: Callable[[Any], Any]) -> np.ndarray:
        def work(at: int) -> tuple[int, Any]:
            found = find(at)
            return len(found[0]), summarise(found)

        results = self._progress.part(0.3, 1).map(work, range(len(self._catchments)))
        if not any(count for count, _ in results):
            raise self._catchments.outside_error(self._features.name)
        return np.array([summary for _, summary in results], dtype=float)

    def _make_ready(self, batch: np.ndarray) -> int:
        """Repair and measure some shapes, and return the number of repairs."""
        lines = batch[self._dimensions[batch] == ground.LINE]
        polygons = batch[self._dimensions[batch] == ground.POLYGON]
        before = self._shapes[polygons]
        self._shapes[polygons] = after = ground.repaired(before)
        self._sizes[lines] = ground.lengths_km(self._shapes[lines])
        self._sizes[polygons] = ground.areas_km2(after)
        return sum(old is not new for old, new in zip(before, after, strict=True))

    def _contents(self, at: int) -> Contents:
        if not len(self._shapes):
            return self._points_in(at)
        found = self._meeting(at)
        groups = [self._points_in(at)] if len(self._features.points) else []
        for dimension in (ground.LINE, ground.POLYGON):
            if len(alike := found[self._dimensions[found] == dimension]):
                groups.append(self._shapes_in(alike, dimension, at))
        return Contents(*map(np.concatenate, zip(*groups or [self._points_in(at)], strict=True)))

    def _points_in(self, at: int) -> Contents:
        found = self._points.within(self._catchments.shapes[at])
        rows, ones = self._features.point_rows[found], np.ones(len(found))
        decay, station = self._catchments.decay, self._catchments.stations[at]
        weights = decay.at(self._features.points[found], station) if decay else ones
        return Contents(rows, ones, 1 / self._points_per_row[rows], weights)

    def _shapes_in(self, found: np.ndarray, dimension: int, at: int) -> Contents:
        pieces, was_cut = self._cut(found, at)
        sizes = self._sizes[found]
        measure = ground.lengths_km if dimension == ground.LINE else ground.areas_km2
        sizes[was_cut] = measure(pieces[was_cut])
        return self._entries(found, sizes, self._weights(pieces, dimension, at))

    def _entries(self, found: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> Contents:
        real = sizes > GRAZE * np.minimum(self._sizes[found], 1)
        found, sizes = found[real], sizes[real]
        shares = sizes / self._sizes[found]
        return Contents(self._features.shape_rows[found], sizes, shares, weights[real])

    def _near(self, at: int) -> np.ndarray:
        near = np.sort(self._tree.query(self._catchments.shapes[at]))
        return near[self._sizes[near] > 0]

    def _meeting(self, at: int) -> np.ndarray:
        near = self._near(at)
        return near[shapely.intersects(self._catchments.shapes[at], self._shapes[near])]

    def _cut(self, found: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray]:
        """The shapes' parts inside a catchment. Only those on its edge need the slow cut."""
        catchment, pieces = self._catchments.shapes[at], self._shapes[found]
        on_edge = ~shapely.contains_properly(catchment, pieces)
        pieces[on_edge] = shapely.intersection(pieces[on_edge], catchment)
        return pieces, on_edge

    def _weights(self, pieces: np.ndarray, dimension: int, at: int) -> np.ndarray:
        decay, station = self._catchments.decay, self._catchments.stations[at]
        if decay is None:
            return np.ones(len(pieces))
        return (decay.along if dimension == ground.LINE else decay.over)(pieces, station)
