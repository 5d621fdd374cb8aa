"""A vector layer in memory: its table, its geometry and its CRS."""

from __future__ import annotations

from collections.abc import Mapping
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
)

from ...core.errors import RidershedError
from ...core.language import tr
from ...core.tables import Table, with_columns
from .projection import transform_coordinates, wgs84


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
        return shapely.transform(self.native_shapes(), lambda xy: self.project(xy, crs))

    def native_shapes(self) -> np.ndarray:
        """Shapely geometries in the layer's own coordinates, which need no CRS."""
        if self.wkb is None:
            raise RidershedError(
                tr("{layer} has no geometry. Choose a layer that has.", layer=self.name)
            )
        return shapely.from_wkb(self.wkb, on_invalid="ignore")

    def native_points(self) -> np.ndarray:
        """Each feature's point or centroid as x and y, or NaN where it has none."""
        centres = shapely.centroid(self.native_shapes())
        xy, present = shapely.get_coordinates(centres, return_index=True)
        points = np.full((len(centres), 2), np.nan)
        points[present] = xy
        return points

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
        replaced = {name.casefold() for name in columns}
        kept = QgsFields()
        for original in self.fields:
            if original.name().casefold() not in replaced:
                kept.append(original)
        return replace(self, rows=with_columns(self.rows, columns), fields=kept)

    def with_shapes(self, geographic: np.ndarray, wkb_type: Qgis.WkbType) -> Layer:
        """The same rows and CRS with new geometries, given in WGS 84."""
        shapes = shapely.transform(
            geographic,
            lambda xy: transform_coordinates(xy, wgs84(), self.crs, self.transforms, self.name),
        )
        return replace(self, wkb=shapely.to_wkb(shapes), wkb_type=wkb_type)

    def take(self, rows: np.ndarray) -> Layer:
        wkb = None if self.wkb is None else self.wkb[rows]
        return replace(self, rows=self.rows.iloc[rows].reset_index(drop=True), wkb=wkb)
