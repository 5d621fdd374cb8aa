"""Building blocks of styles: symbols, classes of values and named styles."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFillSymbol,
    QgsGraduatedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsRendererRange,
    QgsSymbol,
    QgsVectorLayer,
)

from ...core import palette
from .delivery import Style


def symbol(layer: QgsVectorLayer, colour: str, size: float = 3.2) -> QgsSymbol:
    """A plain symbol for the layer's geometry. The size is a marker's, in millimetres."""
    if layer.geometryType() == Qgis.GeometryType.Point:
        outline = {"outline_color": palette.INK, "outline_width": "0.15"}
        return QgsMarkerSymbol.createSimple({"color": colour, "size": str(size), **outline})
    if layer.geometryType() == Qgis.GeometryType.Line:
        return QgsLineSymbol.createSimple(
            {"color": colour, "width": str(size / 4), "capstyle": "round"}
        )
    fill = QgsFillSymbol.createSimple(
        {"color": colour, "outline_color": palette.MUTED, "outline_width": "0.15"}
    )
    fill.setOpacity(0.8)
    return fill


def rounded(value: float) -> float:
    """Two significant digits, as a legend shows them."""
    return float(f"{value:.2g}")


def legend_number(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").rstrip(".").replace("-", "−")


def graduated(
    layer: QgsVectorLayer,
    field: str,
    edges: Sequence[float],
    symbols: Sequence[QgsSymbol],
    show: Callable[[float], str] = legend_number,
) -> None:
    """Class a field between these inner edges; the first and last classes are open-ended."""
    names = [f"{show(low)} – {show(high)}" for low, high in pairwise(edges)]
    names = [f"≤ {show(edges[0])}", *names, f"> {show(edges[-1])}"]
    bounds = pairwise([-1e300, *edges, 1e300])
    ranges = [
        QgsRendererRange(low, high, class_symbol, name)
        for (low, high), class_symbol, name in zip(bounds, symbols, names, strict=True)
    ]
    layer.setRenderer(QgsGraduatedSymbolRenderer(QgsExpression.quotedColumnRef(field), ranges))


def sequential(field: str, values: np.ndarray) -> Style:
    """Darker and larger for more, in classes of about equal count."""
    known = values[np.isfinite(values)]
    quantiles = np.quantile(known, [0.2, 0.4, 0.6, 0.8]) if len(known) else [0.0]
    edges = sorted({rounded(value) for value in quantiles})

    def style(layer: QgsVectorLayer) -> None:
        steps = np.linspace(0, len(palette.SEQUENTIAL) - 1, len(edges) + 1).round().astype(int)
        symbols = [symbol(layer, palette.SEQUENTIAL[step], 2 + 0.7 * step) for step in steps]
        graduated(layer, field, edges, symbols)

    return style


def diverging_edges(values: np.ndarray) -> list[float]:
    """Six edges, symmetric about zero, that one outlier cannot stretch."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    reach = float(np.quantile(sizes, 0.9)) if len(sizes) else 1.0
    return [rounded(reach * share) for share in (-1, -0.5, -0.15, 0.15, 0.5, 1)]


def diverging(
    field: str, values: np.ndarray, show: Callable[[float], str] = legend_number
) -> Style:
    """Blue below zero, red above, and pale for no effect."""
    edges = diverging_edges(values)

    def style(layer: QgsVectorLayer) -> None:
        graduated(layer, field, edges, [symbol(layer, c) for c in palette.DIVERGING], show)

    return style


def named_styles(styles: Mapping[str, Style]) -> Style:
    """Several styles to switch between in the layer's menu; the first is shown."""

    def style(layer: QgsVectorLayer) -> None:
        manager = layer.styleManager()
        first, *others = styles
        manager.renameStyle(manager.currentStyle(), first)
        for name in others:
            styles[name](layer)
            manager.addStyleFromLayer(name)
        styles[first](layer)

    return style
