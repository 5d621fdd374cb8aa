"""Coordinate transforms by QGIS, on whole arrays at once."""

import struct

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
)

from ...core.errors import RidershedError
from ...core.language import tr

LINESTRING_HEADER = struct.Struct("<BII")


def wgs84() -> QgsCoordinateReferenceSystem:
    return QgsCoordinateReferenceSystem("EPSG:4326")


def transform_coordinates(
    xy: np.ndarray,
    source: QgsCoordinateReferenceSystem,
    target: QgsCoordinateReferenceSystem,
    transforms: QgsCoordinateTransformContext,
    layer_name: str,
) -> np.ndarray:
    """Rows of x and y in the target CRS. Rows that are NaN stay so."""
    if not (source.isValid() and target.isValid()):
        raise RidershedError(
            tr(
                "{layer} has no CRS, so its distances are unknown. Set it with 'Assign "
                "projection', or in the layer's properties.",
                layer=layer_name,
            )
        )
    known = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
    given = xy if known.all() else xy[known]
    if not len(given):
        return xy
    if source.isGeographic() and (
        np.abs(given[:, 0]).max() > 360 or np.abs(given[:, 1]).max() > 90
    ):
        raise _wrong_crs(layer_name, source)
    if source == target:
        return xy

    suspect = target if source == wgs84() else source
    # As one line string, the points cross into C++ and back with no Python loop.
    line = QgsGeometry()
    line.fromWkb(LINESTRING_HEADER.pack(1, 2, len(given)) + np.asarray(given, "<f8").tobytes())
    try:
        line.transform(QgsCoordinateTransform(source, target, transforms))
    except QgsCsException as error:
        raise _wrong_crs(layer_name, suspect) from error
    moved = np.frombuffer(line.asWkb().data(), offset=LINESTRING_HEADER.size).reshape(-1, 2)
    if not np.isfinite(moved).all():
        raise _wrong_crs(layer_name, suspect)
    if given is xy:
        return moved.copy()
    result = np.full(xy.shape, np.nan)
    result[known] = moved
    return result


def _wrong_crs(layer_name: str, crs: QgsCoordinateReferenceSystem) -> RidershedError:
    return RidershedError(
        tr(
            "The coordinates of {layer} do not fit its CRS, {crs}. Assign the CRS that they are "
            "really in, and check that x and y are not swapped.",
            layer=layer_name,
            crs=crs.authid() or crs.description(),
        )
    )
