"""A forecast's tables as styled layers."""

import numpy as np
from qgis.core import Qgis

from ..core.boosting.forecast_tables import ForecastTables
from ..core.boosting.observed_flows import WHOLE_DAY
from ..core.flows.lines import arcs
from ..core.report.forecast_report import forecast_report
from .job import Job
from .layers.layer import Layer
from .styles.flows import flow_style
from .styles.forecast import forecast_style

MOST_LINES = 3000
"""Every pair has a row of change, but a map can show only the largest."""


def write_forecast(job: Job, stations: Layer, tables: ForecastTables) -> None:
    outputs, of_pairs = job.outputs, tables.forecast.model.of_pairs
    ridership = stations.with_columns(tables.stations)
    style = forecast_style(tables.stations, tables.total_column(tables.headline))
    outputs.layer("RIDERSHIP", ridership, style)
    outputs.layer("SUMMARY", tables.summary)
    if of_pairs:
        outputs.layer("OUTPUT", tables.flows())
        if outputs.wanted("CHANGE"):
            _write_change_lines(job, stations, tables)
    else:
        outputs.layer("OUTPUT", ridership, style)
        outputs.layer("CHANGE", ridership, style)
    for figure in ("gross", "diverted", "net"):
        outputs.value(f"{figure.upper()}_TRIPS", tables.trips_a_day(figure))
    outputs.report(lambda: forecast_report(tables, job.progress.part(0.5, 1)))


def _write_change_lines(job: Job, stations: Layer, tables: ForecastTables) -> None:
    changes = tables.pair_changes()
    field = f"{WHOLE_DAY if tables.day else next(iter(tables.headline))}_change"
    values = changes[field].to_numpy()
    drawn = np.argsort(np.abs(values), kind="stable")[-MOST_LINES:]
    drawn = drawn[values[drawn] != 0]
    shapes = np.full(len(changes), None, dtype=object)
    if len(drawn):
        shapes[drawn] = arcs(*tables.pair_ends()[drawn].transpose(1, 0, 2))
    table = Layer("", changes, crs=stations.crs, transforms=stations.transforms)
    lines = table.with_shapes(shapes, Qgis.WkbType.LineString)
    job.outputs.layer("CHANGE", lines, flow_style(field, values[drawn]))
