"""Write a layer in memory to a feature sink."""

from itertools import repeat
from typing import Any

import pandas as pd
from qgis.core import QgsFeature, QgsFeatureSink, QgsField, QgsFields, QgsGeometry
from qgis.PyQt.QtCore import QMetaType

from ...core.errors import RidershedError
from ...core.language import tr
from ...core.progress import Progress
from .layer import Layer

TYPE_OF_KIND = {
    "b": QMetaType.Type.Bool,
    "i": QMetaType.Type.LongLong,
    "u": QMetaType.Type.LongLong,
    "f": QMetaType.Type.Double,
}
BATCH = 10_000


def fields_of(layer: Layer) -> QgsFields:
    fields = QgsFields()
    for name, dtype in layer.rows.dtypes.items():
        if layer.fields.indexOf(name) >= 0:
            field = QgsField(layer.fields.field(name))
            # Aliases come with the style; most formats would only warn about them.
            field.setAlias("")
        else:
            field = QgsField(name, TYPE_OF_KIND.get(dtype.kind, QMetaType.Type.QString))
        fields.append(field)
    return fields


def write_features(
    layer: Layer, fields: QgsFields, sink: QgsFeatureSink, target: str, progress: Progress
) -> None:
    # A sink copies what it is given, so one feature and one geometry serve for all the rows.
    feature, geometry = QgsFeature(fields), QgsGeometry()
    fast = QgsFeatureSink.Flags(QgsFeatureSink.Flag.FastInsert)
    for start in range(0, len(layer), BATCH):
        progress.check()
        rows = layer.rows.iloc[start : start + BATCH]
        records = zip(*(_plain_values(rows[name]) for name in rows.columns), strict=True)
        geometries = repeat(None) if layer.wkb is None else layer.wkb[start : start + BATCH]
        for record, wkb in zip(records, geometries, strict=False):
            feature.setAttributes(list(record))
            if wkb is None:
                feature.clearGeometry()
            else:
                geometry.fromWkb(wkb)
                feature.setGeometry(geometry)
            if not sink.addFeature(feature, fast):
                raise write_failure(target, sink.lastError())
    if not sink.flushBuffer():
        raise write_failure(target, sink.lastError())


def write_failure(target: str, cause: object) -> RidershedError:
    return RidershedError(
        tr(
            "{target} could not be written: {cause}. Choose another file or format.",
            target=target,
            cause=cause,
        )
    )


def _plain_values(column: pd.Series) -> list[Any]:
    """Python's own types and None: QGIS refuses NumPy's, and would store NaN as a number."""
    return column.astype(object).where(column.notna(), None).tolist()
