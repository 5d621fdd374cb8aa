"""The features of a map layer, ready to be looked up by place."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from ..tables import Table
from . import ground


@dataclass(frozen=True)
class Features(Table):
    """Points as coordinates, and lines and polygons as geometries, all in WGS 84."""

    points: np.ndarray
    point_rows: np.ndarray
    """The row of each point; a multipoint has several."""
    shapes: np.ndarray
    shape_rows: np.ndarray

    @classmethod
    def from_points(cls, table: Table, lonlat: np.ndarray, progress: Progress) -> Features:
        rows = np.flatnonzero(np.isfinite(lonlat[:, 0] + lonlat[:, 1]))
        _report_unplaced(table, len(rows), progress)
        points = lonlat if len(rows) == len(lonlat) else lonlat[rows]
        return cls(table.name, table.rows, points, rows, np.empty(0, object), np.empty(0, int))

    @classmethod
    def from_shapes(cls, table: Table, shapes: np.ndarray, progress: Progress) -> Features:
        placed = np.isfinite(shapely.bounds(shapes).sum(axis=1) + shapely.length(shapes))
        _report_unplaced(table, placed.sum(), progress)
        is_point = shapely.get_dimensions(shapes) == ground.POINT
        point_rows, rows = np.flatnonzero(placed & is_point), np.flatnonzero(placed & ~is_point)
        points, owners = shapely.get_coordinates(shapes[point_rows], return_index=True)
        return cls(table.name, table.rows, points, point_rows[owners], shapes[rows], rows)

    def only(self, dimension: int, progress: Progress) -> Features:
        """Just the lines or just the polygons."""
        kept = shapely.get_dimensions(self.shapes) == dimension
        if not kept.any():
            message = (
                tr("{layer} has no lines. Choose a line layer.")
                if dimension == ground.LINE
                else tr("{layer} has no polygons. Choose a polygon layer.")
            )
            raise RidershedError(message.format(layer=self.name))
        if others := (~kept).sum() + len(np.unique(self.point_rows)):
            progress.warn(
                tr(
                    "{layer}: {count} features of another geometry type are left out.",
                    layer=self.name,
                    count=others,
                )
            )
        no_points = self.points[:0], self.point_rows[:0]
        return Features(self.name, self.rows, *no_points, self.shapes[kept], self.shape_rows[kept])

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
        rest = self.shapes[~reduced], self.shape_rows[~reduced]
        return Features(self.name, self.rows, points, rows, *rest)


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
