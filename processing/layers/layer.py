"""A vector layer in memory: its table, its geometry and its CRS."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFields,
    QgsWkbTypes,
)

from ...core.errors import RidershedError
from ...core.language import tr
from ...core.tables import Table, with_columns
from .projection import transform_coordinates, wgs84

POINT_RECORD = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])
NO_POINT = np.array((1, 1, (np.nan, np.nan)), POINT_RECORD).tobytes()


@dataclass(frozen=True)
class Layer(Table):
    wkb: np.ndarray | None = None
    """Each feature's geometry as bytes or None; None as a whole for a plain table."""
    wkb_type: Qgis.WkbType = Qgis.WkbType.NoGeometry
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)
    fields: QgsFields = field(default_factory=QgsFields)
    """The source's own field types, which columns that pass through a step keep."""
    transforms: QgsCoordinateTransformContext = field(default_factory=QgsCoordinateTransformContext)

    @classmethod
    def geographic(cls, rows: pd.DataFrame, shapes: np.ndarray, wkb_type: Qgis.WkbType) -> Layer:
        """A new layer from Shapely geometries in WGS 84."""
        return cls("", rows.reset_index(drop=True), shapely.to_wkb(shapes), wkb_type, wgs84())

    def shapes(self, crs: QgsCoordinateReferenceSystem | None = None) -> np.ndarray:
        """Flat Shapely geometries in a CRS, by default WGS 84; None where a feature has none."""
        shapes = self.native_shapes()
        xy = shapely.get_coordinates(shapes)
        moved = self.project(xy, crs)
        if moved is xy and not shapely.has_z(shapes).any():
            return shapes
        return shapely.set_coordinates(shapes, moved)

    def native_shapes(self) -> np.ndarray:
        """Shapely geometries in the layer's own coordinates, which need no CRS."""
        if self.wkb is None:
            raise RidershedError(
                tr("{layer} has no geometry. Choose a layer that has.", layer=self.name)
            )
        return shapely.from_wkb(self.wkb, on_invalid="ignore")

    def native_points(self) -> np.ndarray:
        """Each feature's point or centroid as x and y, or NaN where it has none."""
        if (plain := self.plain_points()) is not None:
            return plain
        centres = shapely.centroid(self.native_shapes())
        xy, present = shapely.get_coordinates(centres, return_index=True)
        points = np.full((len(centres), 2), np.nan)
        points[present] = xy
        return points

    def plain_points(self) -> np.ndarray | None:
        """Native x and y straight from the bytes, or None unless all are single flat points."""
        if self.wkb is None or self.wkb_type != Qgis.WkbType.Point:
            return None
        packed = b"".join([wkb or NO_POINT for wkb in self.wkb.tolist()])
        if len(packed) != len(self.wkb) * POINT_RECORD.itemsize:
            return None
        records = np.frombuffer(packed, POINT_RECORD)
        return records["xy"].copy() if (records["type"] == 1).all() else None

    def station_lonlat(self) -> np.ndarray:
        """Where the stations are. A catchment knows; its centroid may be far from its station."""
        is_points = (
            self.wkb is not None and (shapely.get_dimensions(self.native_shapes()) < 1).all()
        )
        if not is_points and self.find("station_lon") and self.find("station_lat"):
            return np.column_stack([self.numbers("station_lon"), self.numbers("station_lat")])
        return self.project(self.native_points())

    def project(
        self, xy: np.ndarray, crs: QgsCoordinateReferenceSystem | None = None
    ) -> np.ndarray:
        """Coordinates of this layer in another CRS, by default WGS 84."""
        target = wgs84() if crs is None else crs
        return transform_coordinates(xy, self.crs, target, self.transforms, self.name)

    def with_columns(self, columns: Mapping[str, Any] | pd.DataFrame) -> Layer:
        """The same features with columns added, or replaced if the layer has them already."""
        kept = self.without_columns(columns)
        return replace(kept, rows=with_columns(kept.rows, columns))

    def without_columns(self, names: Iterable[str]) -> Layer:
        """The same features without these columns, in any letter case."""
        gone = {name.casefold() for name in names}
        fields = QgsFields()
        for original in self.fields:
            if original.name().casefold() not in gone:
                fields.append(original)
        kept = [name for name in self.rows.columns if name.casefold() not in gone]
        return replace(self, rows=self.rows[kept], fields=fields)

    def with_shapes(self, geographic: np.ndarray, wkb_type: Qgis.WkbType) -> Layer:
        """The same rows and CRS with new geometries, given in WGS 84."""
        return replace(self, wkb=shapely.to_wkb(self.in_own_crs(geographic)), wkb_type=wkb_type)

    def in_own_crs(self, geographic: np.ndarray) -> np.ndarray:
        """Geometries given in WGS 84, in this layer's coordinates."""
        return shapely.transform(
            geographic,
            lambda xy: transform_coordinates(xy, wgs84(), self.crs, self.transforms, self.name),
        )

    def moved_to_wgs84(self, move: Callable[[np.ndarray], np.ndarray]) -> Layer:
        """The same features, with `move` giving each vertex's longitude and latitude."""
        shapes = self.native_shapes()
        xyz = shapely.get_coordinates(shapes, include_z=True)
        xyz[:, :2] = move(xyz[:, :2])
        wkb = shapely.to_wkb(shapely.set_coordinates(shapes, xyz), flavor="iso")
        return replace(self, wkb=wkb, wkb_type=QgsWkbTypes.dropM(self.wkb_type), crs=wgs84())

    def take(self, rows: np.ndarray) -> Layer:
        wkb = None if self.wkb is None else self.wkb[rows]
        return replace(self, rows=self.rows.iloc[rows].reset_index(drop=True), wkb=wkb)
