"""The features of a map layer, ready to be looked up by place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from ..tables import Table
from . import ground

SAMPLED_SHAPES = 2000
BATCH = 4000


@dataclass(frozen=True)
class WholeLayer:
    """All of a layer's lines and polygons in its own CRS, for judging what kind of layer it is."""

    shapes: np.ndarray
    to_lonlat: Callable[[np.ndarray], np.ndarray]

    @cached_property
    def dimensions(self) -> set[int]:
        return set(np.unique(shapely.get_dimensions(self.shapes)))

    def outline(self) -> shapely.Geometry:
        """The convex hull, in WGS 84."""
        hull = shapely.convex_hull(shapely.linestrings(shapely.get_coordinates(self.shapes)))
        return shapely.convex_hull(shapely.transform(hull, self.to_lonlat))

    def typical_extent_km2(self) -> float:
        boxes = shapely.envelope(self.shapes[:: 1 + len(self.shapes) // SAMPLED_SHAPES])
        return float(np.median(ground.areas_km2(shapely.transform(boxes, self.to_lonlat))))


@dataclass(frozen=True)
class Features(Table):
    """Points as coordinates, and the lines and polygons near the stations, all in WGS 84."""

    points: np.ndarray
    point_rows: np.ndarray
    """The row of each point; a multipoint has several."""
    shapes: np.ndarray
    shape_rows: np.ndarray
    whole: WholeLayer

    @classmethod
    def from_points(cls, table: Table, lonlat: np.ndarray, progress: Progress) -> Features:
        rows = np.flatnonzero(np.isfinite(lonlat[:, 0] + lonlat[:, 1]))
        _report_unplaced(table, len(rows), progress)
        points, shapes = lonlat if len(rows) == len(lonlat) else lonlat[rows], np.empty(0, object)
        return cls(
            table.name, table.rows, points, rows, shapes, rows[:0], WholeLayer(shapes, np.copy)
        )

    @classmethod
    def from_shapes(
        cls,
        table: Table,
        shapes: np.ndarray,
        to_lonlat: Callable[[np.ndarray], np.ndarray],
        windows: np.ndarray,
        progress: Progress,
    ) -> Features:
        """From geometries in any CRS. Those beyond some boxes in that CRS are never projected."""
        placed = np.isfinite(shapely.length(shapes) + shapely.bounds(shapes)[:, 0])
        _report_unplaced(table, placed.sum(), progress)
        is_point = shapely.get_dimensions(shapes) == ground.POINT
        point_rows, rows = np.flatnonzero(placed & is_point), np.flatnonzero(placed & ~is_point)
        points, owners = shapely.get_coordinates(shapes[point_rows], return_index=True)
        near = rows[_meeting(shapes[rows], windows, progress)]
        steps = progress.without_bar().each(batches(near))
        projected = [shapely.transform(shapes[batch], to_lonlat) for batch, _ in steps]
        return cls(
            table.name,
            table.rows,
            to_lonlat(points),
            point_rows[owners],
            np.concatenate(projected),
            near,
            WholeLayer(shapes[rows], to_lonlat),
        )

    @property
    def are_polygons(self) -> bool:
        return not len(self.points) and self.whole.dimensions == {ground.POLYGON}

    def only(self, dimension: int, progress: Progress) -> Features:
        """Just the lines or just the polygons, each part on its own."""
        if dimension not in self.whole.dimensions:
            message = (
                tr("{layer} has no lines. Choose a line layer.")
                if dimension == ground.LINE
                else tr("{layer} has no polygons. Choose a polygon layer.")
            )
            raise RidershedError(message.format(layer=self.name))
        alike = self.whole.shapes[shapely.get_dimensions(self.whole.shapes) == dimension]
        if others := len(self.whole.shapes) - len(alike) + len(np.unique(self.point_rows)):
            progress.warn(
                tr(
                    "{layer}: {count} features of another geometry type are left out.",
                    layer=self.name,
                    count=others,
                )
            )
        shapes, owners = ground.parts(self.shapes)
        kept = shapely.get_dimensions(shapes) == dimension
        return replace(
            self,
            points=self.points[:0],
            point_rows=self.point_rows[:0],
            shapes=shapes[kept],
            shape_rows=self.shape_rows[owners[kept]],
            whole=replace(self.whole, shapes=alike),
        )

    def as_points(self, lowest: int = ground.LINE) -> Features:
        """The features with one point standing for each shape of at least this dimension."""
        reduced = shapely.get_dimensions(self.shapes) >= lowest
        if not reduced.any():
            return self
        shapes = self.shapes[reduced]
        centres = shapely.centroid(shapes)
        is_on_shape = shapely.intersects_xy(shapes, shapely.get_coordinates(centres))
        astray = ~is_on_shape & (shapely.area(shapes) > 0)
        centres[astray] = shapely.point_on_surface(shapes[astray])
        points = np.concatenate([self.points, shapely.get_coordinates(centres)])
        rows = np.concatenate([self.point_rows, self.shape_rows[reduced]])
        shapes, shape_rows = self.shapes[~reduced], self.shape_rows[~reduced]
        return replace(self, points=points, point_rows=rows, shapes=shapes, shape_rows=shape_rows)


class PointIndex:
    """Finds the points in a polygon, with no geometry object for any of them."""

    def __init__(self, points: np.ndarray) -> None:
        self._order = np.argsort(points[:, 0])
        self._x, self._y = points[self._order, 0], points[self._order, 1]

    def within(self, polygon: shapely.Geometry) -> np.ndarray:
        west, south, east, north = shapely.bounds(polygon)
        first, last = self._x.searchsorted(west), self._x.searchsorted(east, "right")
        strip = self._y[first:last]
        near = first + np.flatnonzero((strip >= south) & (strip <= north))
        inside = near[shapely.intersects_xy(polygon, self._x[near], self._y[near])]
        return np.sort(self._order[inside])


def batches(items: np.ndarray) -> list[np.ndarray]:
    """At least one batch, each small enough to cancel between."""
    return np.array_split(items, 1 + len(items) // BATCH)


def _meeting(shapes: np.ndarray, others: np.ndarray, progress: Progress) -> np.ndarray:
    """Whether each shape's bounding box meets that of any of the others."""
    tree, found = shapely.STRtree(others), np.zeros(len(shapes), bool)
    for batch in batches(np.arange(len(shapes))):
        progress.check()
        found[batch[tree.query(shapes[batch])[0]]] = True
    return found


def _report_unplaced(table: Table, placed: int, progress: Progress) -> None:
    if not placed:
        raise RidershedError(
            tr(
                "{layer} has no features with a geometry. Check its filter and selection, or "
                "choose another layer.",
                layer=table.name,
            )
        )
    report_unusable(table.name, len(table) - placed, progress)


def report_unusable(layer: str, count: int, progress: Progress) -> None:
    if count:
        progress.warn(
            tr(
                "{layer}: {count} features have no usable geometry and are left out.",
                layer=layer,
                count=count,
            )
        )
