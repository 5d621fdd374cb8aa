"""A file read in bulk gives just what QGIS shows, feature by feature."""

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ridershed.core.progress import Progress
from ridershed.processing.layers import reading
from ridershed.tests.support import layer

COUNT = 1200


@pytest.mark.parametrize("kind", ["points", "high points", "polygons"])
@pytest.mark.parametrize(
    ("name", "encoding", "declared"),
    [
        ("a.gpkg", "UTF-8", True),
        ("a.fgb", "UTF-8", True),
        ("a.shp", "UTF-8", True),
        ("a.shp", "GBK", True),
        ("a.shp", "GBK", False),
    ],
)
def test_both_readers_agree(tmp_path, kind, name, encoding, declared):
    rows = {
        "name": ["007", "布吉", None] * (COUNT // 3),
        "count": pd.array([1, None, 2**40] * (COUNT // 3), dtype="Int64"),
        "share": [0.5, 0.0, np.nan] * (COUNT // 3),
    }
    shapes = shapely.points(np.arange(COUNT), 5)
    shapes = shapely.buffer(shapes, 1, quad_segs=1) if kind == "polygons" else shapes
    shapes = shapely.force_3d(shapes, 7) if kind == "high points" else shapes
    if name != "a.fgb":
        shapes[4] = None
    source, path = layer(rows, shapes, "EPSG:3857"), str(tmp_path / name)
    options = QgsVectorFileWriter.SaveVectorOptions()
    if kind == "high points":
        options.overrideGeometryType, options.includeZ = source.wkbType(), True
    options.driverName = QgsVectorFileWriter.driverForExtension(name[2:])
    options.fileEncoding = encoding
    QgsVectorFileWriter.writeAsVectorFormatV3(source, path, source.transformContext(), options)
    if not declared:
        (tmp_path / "a.cpg").unlink()
    saved, context = QgsVectorLayer(path), QgsProcessingContext()
    if not declared:
        saved.setProviderEncoding(encoding)
    assert reading._can_read_in_bulk(saved, saved.fields())

    features = QgsProcessingFeatureSource(saved, context)
    bulk, one_by_one = (
        reading.read_layer("", features, whole, None, True, context, Progress())
        for whole in (saved, None)
    )
    pd.testing.assert_frame_equal(bulk.rows, one_by_one.rows)
    assert "布吉" in set(bulk.rows["name"])
    np.testing.assert_equal(shapely.bounds(bulk.shapes()), shapely.bounds(one_by_one.shapes()))
    np.testing.assert_equal(bulk.native_points(), one_by_one.native_points())
