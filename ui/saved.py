"""Read a run's files back. It imports the heavy packages, so it is loaded in the background."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from qgis.core import QgsProcessingContext, QgsProcessingFeatureSource, QgsVectorLayer

from ..core import labels
from ..core.boosting.forecast_tables import DAY
from ..core.boosting.model import Model
from ..core.boosting.model_file import read_model
from ..core.boosting.observed_flows import WHOLE_DAY
from ..core.errors import RidershedError
from ..core.explain.explanation import Explanation
from ..core.language import tr
from ..core.progress import Progress
from ..core.report import accuracy_charts, effect_charts, findings, importance_charts, wording
from ..core.report.forecast_charts import new_stations_chart
from ..core.report.model_sections import accuracy_findings
from ..core.stations import USUAL_ID_FIELDS, Stations
from ..processing.layers.layer import Layer
from ..processing.layers.reading import read_layer
from ..processing.styles.effects import effect_style
from . import steps

# What the pages draw and say with, loaded along with the files.
__all__ = [
    "USUAL_ID_FIELDS",
    "accuracy_charts",
    "accuracy_findings",
    "effect_charts",
    "effect_style",
    "findings",
    "importance_charts",
    "new_stations_chart",
    "wording",
]


@dataclass(frozen=True)
class Forecast:
    trips: pd.Series
    """The summary's row for a day, or for the first period if the day is unknown."""
    unit: str
    stations: pd.DataFrame
    column: str


def model(folder: Path) -> Model:
    return read_model(folder / steps.MODEL)


def explanation(folder: Path) -> Explanation:
    names = steps.IMPORTANCE, steps.CURVES, steps.THRESHOLDS, steps.EFFECTS
    importance, curves, thresholds, effects = (_table(folder / name).rows for name in names)
    return Explanation(model(folder), importance, curves, thresholds, effects)


def forecast(folder: Path, id_field: str) -> Forecast:
    summary = _table(folder / steps.SUMMARY).rows.set_index("period")
    period = DAY if DAY in summary.index else summary.index[0]
    table = _table(folder / steps.RIDERSHIP)
    stations = table.rows.set_axis(Stations.identify(table, id_field, None, Progress()).ids)
    total = f"{WHOLE_DAY if period == DAY else period}_total"
    unit = tr("Trips a day") if period == DAY else labels.label(period)
    column = total if f"{total}_change" in stations else period
    return Forecast(summary.loc[period], unit, stations, column)


def _table(path: Path) -> Layer:
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer, context = QgsVectorLayer(str(path), "", "ogr", options), QgsProcessingContext()
    if not layer.isValid():
        raise RidershedError(tr("{path} is missing or damaged. Run this step again.", path=path))
    source = QgsProcessingFeatureSource(layer, context)
    fields = [name for name in layer.fields().names() if name != "fid"]
    # Not in bulk: PyQt hears late of a provider's end on this thread, and takes the next for dead.
    return read_layer(path.name, source, None, fields, False, context, Progress())
