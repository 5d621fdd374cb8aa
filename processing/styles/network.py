"""Styles of the rail network's stations, links and loads."""

from itertools import cycle

import numpy as np
import pandas as pd
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsPalLayerSettings,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

from ...core import labels, palette
from ...core.language import tr
from ...core.network.loads import PASSENGER_KM
from .delivery import Style
from .symbols import diverging_edges, graduated, named_styles, rounded, sequential, symbol

BAND_WIDTHS = (0.3, 0.7, 1.2, 1.8, 2.5)
CHANGE_WIDTHS = (1.8, 1.2, 0.7, 0.25, 0.7, 1.2, 1.8)


def centralities(variables: pd.DataFrame) -> Style:
    shown = ("closeness", "closeness_km", "betweenness", "mean_minutes")
    return named_styles(
        {labels.title(name): sequential(name, variables[name].to_numpy()) for name in shown}
    )


def named_stations(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(symbol(layer, "white", 2.2)))
    text = QgsTextFormat()
    text.setSize(8)
    text.setColor(QColor(palette.INK))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.6)
    names = QgsPalLayerSettings()
    names.fieldName = "name"
    names.dist = 1.4
    names.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(names))
    layer.setLabelsEnabled(True)


def entrances(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(symbol(layer, palette.ORANGE, 1.3)))


def by_line(links: pd.DataFrame, own_colours: dict[str, str] | None = None) -> Style:
    colours = dict(zip(sorted(set(links["line"])), cycle(palette.SERIES)))
    colours = {line: (own_colours or {}).get(line, spare) for line, spare in colours.items()}

    def style(layer: QgsVectorLayer) -> None:
        categories = [
            QgsRendererCategory(line, symbol(layer, colour, 4), line)
            for line, colour in colours.items()
        ]
        layer.setRenderer(QgsCategorizedSymbolRenderer("line", categories))

    return style


def loads_by_period(loads: pd.DataFrame) -> Style:
    bands = named_styles(
        {labels.title(field): _bands(field, loads[field].to_numpy()) for field in loads}
    )

    def style(layer: QgsVectorLayer) -> None:
        for field in loads:
            alias = tr("{period} passenger-km", period=labels.title(field))
            layer.setFieldAlias(layer.fields().indexOf(field + PASSENGER_KM), alias)
        bands(layer)

    return style


def _bands(field: str, values: np.ndarray) -> Style:
    """Wider and darker for more; blue and red where the field is a change with losses in it."""
    if (values < 0).any():
        edges = diverging_edges(values)
        colours = [*palette.DIVERGING[:3], palette.FAINT, *palette.DIVERGING[4:]]
        looks = list(zip(colours, CHANGE_WIDTHS, strict=True))
    else:
        most = np.nan_to_num(values).max() or 1
        edges = [rounded(most * share) for share in (0.1, 0.25, 0.5, 0.75)]
        looks = list(zip(palette.SEQUENTIAL, BAND_WIDTHS, strict=True))

    def style(layer: QgsVectorLayer) -> None:
        graduated(layer, field, edges, [_band(layer, *look) for look in looks])
        layer.renderer().setUsingSymbolLevels(True)

    return style


def _band(layer: QgsVectorLayer, colour: str, width: float) -> QgsSymbol:
    band = symbol(layer, colour)
    stroke = band.symbolLayer(0)
    stroke.setWidth(width)
    stroke.setOffset(width / 2 + 0.1)
    stroke.setPenCapStyle(Qt.PenCapStyle.RoundCap)
    # Where lines share a track, the narrower band lies on top and both can be seen.
    stroke.setRenderingPass(round(10 * (max(BAND_WIDTHS) - width)))
    return band
