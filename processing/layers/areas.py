"""The inputs and outputs that the station-area algorithms share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ...core.areas.catchments import Catchments
from ...core.areas.features import Features
from ...core.areas.grids import Grid
from ...core.areas.measured import Update
from .layer import Layer
from .raster import grid_of
from .reading import IfPresent

if TYPE_CHECKING:
    from ..job import Job


def read_catchments(layer: Layer, id_field: str = "") -> Catchments:
    return Catchments.of(layer, layer.shapes(), layer.station_lonlat(), id_field)


def wanted_fields(given: str, usual: Sequence[str] = ()) -> list[str]:
    """The field that the user chose, or else whichever usual ones the layer has."""
    return [given] if given else [IfPresent(name) for name in usual]


def read_features(job: Job, name: str, windows: np.ndarray, fields: Sequence[str] = ()) -> Features:
    """A layer to measure within some windows: rows of west, south, east and north in WGS 84."""
    layer = job.layer(name, fields)
    points = layer.plain_points()
    if points is not None:
        return Features.from_points(layer, layer.project(points), job.progress)
    shapes = layer.native_shapes()
    # A window's sides may bend in the layer's CRS.
    outlines = shapely.segmentize(shapely.box(*windows.T), 0.005)
    return Features.from_shapes(
        layer, shapes, layer.project, layer.in_own_crs(outlines), job.progress
    )


def read_grid(job: Job, name: str) -> Grid:
    raster = job.raster(name)
    title = f"{raster.name()} ({name})"
    return grid_of(raster, job.integer("RASTER_BAND"), title, job.context.transformContext())


def updated(layer: Layer, update: Update) -> Layer:
    return layer.without_columns(update.stale).with_columns(update.columns)
