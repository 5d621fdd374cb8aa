"""Write many layers to one GeoPackage."""

from collections.abc import Mapping
from pathlib import Path

import shapely
from osgeo import gdal, ogr, osr

from ...core.demo.city import Features
from ...core.progress import Progress

FIELD_TYPES = {"i": ogr.OFTInteger, "f": ogr.OFTReal}
# With a fixed date, the same seed gives the same bytes.
SETTINGS = {"OGR_CURRENT_DATE": "2025-03-17T00:00:00.000Z", "OGR_SQLITE_SYNCHRONOUS": "OFF"}


def write_geopackage(path: Path, layers: Mapping[str, Features], progress: Progress) -> None:
    with gdal.ExceptionMgr(useExceptions=True), gdal.config_options(SETTINGS):
        dataset = gdal.GetDriverByName("GPKG").Create(str(path), 0, 0, 0, gdal.GDT_Unknown)
        with dataset:
            dataset.StartTransaction()
            for name, _ in progress.each(list(layers)):
                _write_layer(dataset, name, layers[name])
            dataset.CommitTransaction()


def _write_layer(dataset: gdal.Dataset, name: str, features: Features) -> None:
    rows, shapes = features
    if shapes is None:
        layer, geometries = dataset.CreateLayer(name, None, ogr.wkbNone), [None] * len(rows)
    else:
        geometries = shapely.to_wkb(shapes)
        kind = ogr.CreateGeometryFromWkb(geometries[0]).GetGeometryType()
        layer = dataset.CreateLayer(name, osr.SpatialReference(osr.SRS_WKT_WGS84_LAT_LONG), kind)
    for field, dtype in rows.dtypes.items():
        layer.CreateField(ogr.FieldDefn(field, FIELD_TYPES.get(dtype.kind, ogr.OFTString)))
    feature = ogr.Feature(layer.GetLayerDefn())
    for wkb, *values in zip(geometries, *(rows[field].tolist() for field in rows), strict=True):
        feature.SetFID(ogr.NullFID)
        for index, value in enumerate(values):
            feature.SetField(index, value)
        if wkb:
            feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(wkb))
        layer.CreateFeature(feature)
