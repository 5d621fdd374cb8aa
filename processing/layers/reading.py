"""Read a vector input: in bulk from a file, or feature by feature from anything else."""

import codecs
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from ...core.language import tr
from ...core.progress import Progress
from ...core.tables import find_field, missing_field
from .layer import Layer

Columns = dict[str, Any]

DTYPES = {
    QMetaType.Type.Bool: "boolean",
    QMetaType.Type.Int: "Int64",
    QMetaType.Type.UInt: "Int64",
    QMetaType.Type.LongLong: "Int64",
    QMetaType.Type.Double: "float64",
    QMetaType.Type.QString: "object",
}
SHAPEFILE = "ESRI Shapefile"
BULK_FORMATS = ("GPKG", "FlatGeobuf", SHAPEFILE)
BULK_FROM_FEATURES = 1000
CHECK_EVERY = 20_000


class IfPresent(str):
    """The name of a wanted field that the layer may lack."""


def read_layer(
    title: str,
    source: QgsProcessingFeatureSource,
    whole: QgsVectorLayer | None,
    wanted: Sequence[str] | None,
    with_geometry: bool,
    context: QgsProcessingContext,
    progress: Progress,
) -> Layer:
    """Read the source. `whole` is its layer, if the source is all of that layer."""
    fields = _wanted_fields(title, source.fields(), wanted)
    with_geometry = with_geometry and source.wkbType() != Qgis.WkbType.NoGeometry
    if whole is not None and _can_read_in_bulk(whole, fields):
        columns, wkb = _read_in_bulk(whole, fields, with_geometry, progress)
    else:
        columns, wkb = _read_features(source, fields, with_geometry, progress)
    rows = pd.DataFrame(
        {field.name(): pd.Series(columns[field.name()], dtype=_dtype(field)) for field in fields},
        index=pd.RangeIndex(len(wkb)) if with_geometry else None,
    )
    if not with_geometry:
        table = Layer(title, rows, fields=fields)
        return _without_empty_rows(table, progress) if wanted is None else table
    wkb_type = QgsWkbTypes.linearType(source.wkbType())
    return Layer(title, rows, wkb, wkb_type, source.sourceCrs(), fields, context.transformContext())


def _wanted_fields(title: str, available: QgsFields, wanted: Sequence[str] | None) -> QgsFields:
    if wanted is None:
        return available
    fields = QgsFields()
    for name in filter(None, wanted):
        found = find_field(available.names(), name)
        if found is not None:
            fields.append(available.field(found))
        elif not isinstance(name, IfPresent):
            raise missing_field(title, name, available.names())
    return fields


def _dtype(field: QgsField) -> str:
    return DTYPES.get(field.type(), "object")


def _without_empty_rows(table: Layer, progress: Progress) -> Layer:
    """Drop the blank lines that spreadsheets leave in a table."""
    content = table.rows.drop(columns="fid", errors="ignore")
    empty = (content.isna() | content.isin([""])).all(axis=1).to_numpy()
    if not empty.any():
        return table
    progress.info(tr("{layer}: {count} empty rows skipped.", layer=table.name, count=empty.sum()))
    return table.take(np.flatnonzero(~empty))


def has_only_stored_fields(layer: QgsVectorLayer) -> bool:
    """Whether no field is joined, virtual or newly added."""
    # Not by asking the data provider: on a worker thread, PyQt may take it for a deleted one.
    fields = layer.fields()
    return all(fields.fieldOrigin(at) == Qgis.FieldOrigin.Provider for at in range(len(fields)))


def _can_read_in_bulk(layer: QgsVectorLayer, fields: QgsFields) -> bool:
    """Whether the file holds just what QGIS shows: no edits, filter, joins or virtual fields."""
    return bool(
        layer.providerType() == "ogr"
        and layer.storageType() in BULK_FORMATS
        and layer.featureCount() >= BULK_FROM_FEATURES
        and not layer.isEditable()
        and not layer.subsetString()
        and "geometrytype=" not in layer.source()
        and has_only_stored_fields(layer)
        and all(field.type() in DTYPES for field in fields)
        and (layer.storageType() != SHAPEFILE or "".join(layer.fields().names()).isascii())
        and not layer.source().startswith("/vsi")
        and "|option:" not in layer.source()
        and layer.wkbType() != Qgis.WkbType.Unknown
        and layer.wkbType() == QgsWkbTypes.dropM(QgsWkbTypes.linearType(layer.wkbType()))
        and _encoding(layer) is not None
    )


def _encoding(layer: QgsVectorLayer) -> str | None:
    """The encoding in which QGIS reads the file's text, if Python knows it by that name."""
    try:
        return codecs.lookup(
            layer.dataProvider().encoding() if layer.storageType() == SHAPEFILE else "utf-8"
        ).name
    except LookupError:
        return None


def _read_in_bulk(
    layer: QgsVectorLayer, fields: QgsFields, with_geometry: bool, progress: Progress
) -> tuple[Columns, np.ndarray]:
    address = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    encoding = _encoding(layer) or "utf-8"
    # A shapefile's text is taken as it is stored, since the user may have chosen its encoding.
    options = ["ENCODING="] if layer.storageType() == SHAPEFILE else []
    with gdal.ExceptionMgr(useExceptions=True):
        dataset = gdal.OpenEx(address["path"], gdal.OF_VECTOR, open_options=options)
        table = dataset.GetLayer(address.get("layerName") or address.get("layerId") or 0)
        ignored = [column.name for column in table.schema if column.name not in fields.names()]
        table.SetIgnoredFields(ignored if with_geometry else [*ignored, "OGR_GEOMETRY"])
        geometry_name = table.GetGeometryColumn() or "wkb_geometry"
        batches, geometries = [], [np.empty(0, dtype=object)]
        for batch in table.GetArrowStreamAsNumPy():
            progress.check()
            batches.append(
                {field.name(): _decode(batch[field.name()], field, encoding) for field in fields}
            )
            if with_geometry:
                geometries.append(np.array(np.ma.filled(batch[geometry_name], b""), dtype=object))
    columns = {
        name: pd.concat([batch[name] for batch in batches], ignore_index=True)
        for name in fields.names()
    }
    wkb = np.concatenate(geometries)
    wkb[wkb == b""] = None
    return columns, wkb


def _decode(values: np.ndarray, field: QgsField, encoding: str) -> pd.Series:
    """A copy of one Arrow batch of a column, with its NULLs."""
    data = np.ma.getdata(values)
    if _dtype(field) == "object":
        codes, distinct = pd.factorize(data.astype(object))
        texts = [text.decode(encoding, "replace") for text in distinct]
        data = np.array([*texts, None], dtype=object)[codes]
    return pd.Series(data, dtype=_dtype(field), copy=True).mask(np.ma.getmaskarray(values), None)


def _read_features(
    source: QgsProcessingFeatureSource, fields: QgsFields, with_geometry: bool, progress: Progress
) -> tuple[Columns, np.ndarray]:
    positions = [source.fields().indexOf(name) for name in fields.names()]
    request = QgsFeatureRequest().setSubsetOfAttributes(positions)
    if not with_geometry:
        request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
    # Invalid geometries are repaired where they are measured, not refused.
    unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
    may_curve = QgsWkbTypes.flatType(source.wkbType()) != Qgis.WkbType.Point
    records, geometries = [], []
    for index, feature in enumerate(source.getFeatures(request, unchecked)):
        if index % CHECK_EVERY == 0:
            progress.check()
        records.append(feature.attributes())
        if with_geometry:
            geometry = feature.geometry()
            if may_curve:
                geometry.convertToStraightSegment()
            geometries.append(geometry.asWkb().data() or None)
    columns = {
        # On Qt 5 an empty attribute is a QVariant; every other value arrives as a Python type.
        name: [None if type(record[at]) is QVariant else record[at] for record in records]
        for name, at in zip(fields.names(), positions, strict=True)
    }
    return columns, np.array(geometries, dtype=object)
