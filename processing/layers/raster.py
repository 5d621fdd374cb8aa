"""Read a raster input window by window, so that its size does not matter."""

import numpy as np
from qgis.core import Qgis, QgsCoordinateTransformContext, QgsRasterLayer, QgsRectangle

from ...core.areas.grids import Grid
from ...core.errors import RidershedError
from ...core.language import tr
from .projection import transform_coordinates, wgs84


def grid_of(
    raster: QgsRasterLayer, band: int, title: str, transforms: QgsCoordinateTransformContext
) -> Grid:
    # A copy, because the map canvas may be drawing from the layer's own provider.
    provider = raster.dataProvider().clone()
    if not (provider.xSize() and 1 <= band <= provider.bandCount()):
        raise RidershedError(
            tr(
                "{layer} has no band {band} with cell values. Choose another band, or a raster "
                "file such as a GeoTIFF.",
                layer=title,
                band=band,
            )
        )
    extent, crs, size = provider.extent(), raster.crs(), (provider.xSize(), provider.ySize())
    corner = np.array([extent.xMinimum(), extent.yMaximum()])
    cell = np.array([extent.width(), -extent.height()]) / size
    no_data = list(provider.userNoDataValues(band))

    def to_cells(lonlat: np.ndarray) -> np.ndarray:
        return (transform_coordinates(lonlat, wgs84(), crs, transforms, title) - corner) / cell

    def to_lonlat(cells: np.ndarray) -> np.ndarray:
        return transform_coordinates(corner + cells * cell, crs, wgs84(), transforms, title)

    def read(column: int, row: int, columns: int, rows: int) -> np.ndarray:
        west, north = corner + cell * (column, row)
        east, south = corner + cell * (column + columns, row + rows)
        block = provider.block(
            band, QgsRectangle(west, south, east, north), int(columns), int(rows)
        )
        if not (block.isValid() and block.convert(Qgis.DataType.Float64)):
            raise RidershedError(
                tr("{layer} could not be read. Check that its file is whole.", layer=title)
            )
        values = np.frombuffer(block.data().data()).reshape(rows, columns).copy()
        if block.hasNoDataValue():
            values[values == block.noDataValue()] = np.nan
        for span in no_data:
            # An open end of a range is NaN.
            values[~((values < span.min()) | (values > span.max()))] = np.nan
        return values

    return Grid(title, size, to_cells, to_lonlat, read)
