"""Helpers that run the plugin in real QGIS and look at what it wrote."""

from pathlib import Path

import pandas as pd
import pytest
import shapely
from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingFeedback,
    QgsVariantUtils,
    QgsVectorLayer,
)

CHECKOUT = Path(__file__).resolve().parents[1]
FIELD_TYPES = {"b": "boolean", "i": "long", "f": "double"}


def shared(relative):
    """A file of the reference data, which is kept beside the checkout."""
    path = CHECKOUT.parent / "shared" / "data" / relative
    if not path.exists():
        pytest.skip(f"the reference data has no {relative}")
    return str(path)


def singapore(name):
    return f"{shared('singapore/singapore.gpkg')}|layername={name}"


class Log(QgsProcessingFeedback):
    """Feedback that keeps what the user would read."""

    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, text):
        self.lines.append(text)

    def pushWarning(self, text):
        self.lines.append(text)

    @property
    def text(self):
        return "\n".join(self.lines)


def run(algorithm, feedback=None, **parameters):
    """Run an algorithm. Layer outputs that are not given come back as temporary layers."""
    import processing

    definition = QgsApplication.processingRegistry().algorithmById(f"ridershed:{algorithm}")
    for output in definition.destinationParameterDefinitions():
        if output.type() == "sink":
            parameters.setdefault(output.name(), "TEMPORARY_OUTPUT")
    given = {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}
    return processing.run(f"ridershed:{algorithm}", given, feedback=feedback or Log())


def layer(rows, geometries=None, crs="EPSG:4326"):
    """A memory layer from a table and, if given, Shapely geometries."""
    rows = pd.DataFrame(rows)
    kind = "None" if geometries is None else geometries[0].geom_type
    fields = "".join(
        f"&field={name}:{FIELD_TYPES.get(dtype.kind, 'string(0)')}"
        for name, dtype in rows.dtypes.items()
    )
    result = QgsVectorLayer(f"{kind}?crs={crs}{fields}", "test", "memory")
    features = []
    for index, record in enumerate(rows.astype(object).where(rows.notna(), None).values.tolist()):
        feature = QgsFeature(result.fields())
        feature.setAttributes(record)
        if geometries is not None and geometries[index] is not None:
            feature.setGeometry(QgsGeometry.fromWkt(geometries[index].wkt))
        features.append(feature)
    assert result.dataProvider().addFeatures(features)[0]
    return result


def opened(output):
    return output if isinstance(output, QgsVectorLayer) else QgsVectorLayer(str(output))


def frame(output):
    """An output's attributes, read through QGIS rather than through the plugin's own reader."""
    source = opened(output)
    records = [
        [None if QgsVariantUtils.isNull(value) else value for value in feature.attributes()]
        for feature in source.getFeatures()
    ]
    return pd.DataFrame(records, columns=source.fields().names())


def shapes(output):
    source = opened(output)
    return shapely.from_wkb([f.geometry().asWkb().data() or None for f in source.getFeatures()])
