"""Flow lines as a layer."""

from qgis.core import Qgis

from ...core.flows.lines import FlowLines
from ...core.tables import Table
from .layer import Layer


def flow_layer(lines: FlowLines, flows: Table, stations: Layer) -> Layer:
    """The lines with their rows of the flows, in the stations' CRS."""
    rows = flows.rows.iloc[lines.rows].reset_index(drop=True).drop(columns="fid", errors="ignore")
    rows[lines.target] = lines.values
    table = Layer("", rows, crs=stations.crs, transforms=stations.transforms)
    return table.with_shapes(lines.shapes, Qgis.WkbType.LineString)
