"""Styles of ridership and of flow lines."""

import numpy as np
import pandas as pd
from qgis.core import (
    QgsArrowSymbolLayer,
    QgsExpression,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core import labels, palette
from .delivery import Style
from .symbols import graduated, named_styles, rounded, sequential

# However many pairs there are, about this many lines are in each class or above it.
LINES_FROM_CLASS = (1500, 400, 100, 25)
SHARE_FROM_CLASS = (0.7, 0.4, 0.2, 0.07)
WIDEST_MM = 2.2
THINNEST_MM = 0.08
OPACITIES = (0.25, 0.3, 0.65, 0.9, 1)
MORE = ("#9fb8c8", "#6cc0c4", *palette.SEQUENTIAL[2:])
GAINS = ("#f4b9a0", "#f4a582", "#ef8a62", "#d6604d", palette.DIVERGING[-1])
LOSSES = ("#a9cde2", "#92c5de", "#67a9cf", "#4393c3", palette.DIVERGING[0])


def ridership_style(ridership: pd.DataFrame) -> Style:
    """Stations by their entries and exits: all day, with a style for each period."""
    *periods, all_day = [name for name in ridership.columns if name.endswith("_total")]
    covered = [name for name in [all_day, *periods] if ridership[name].notna().any()]
    return named_styles(
        {labels.title(name): sequential(name, ridership[name].to_numpy()) for name in covered}
    )


def flow_style(field: str, values: np.ndarray) -> Style:
    """Arrows as wide as their class's flow, the largest on top, over a haze of the small ones.

    If any value is negative, losses are blue and gains are red.
    """
    sizes = np.sort(np.abs(values[np.isfinite(values) & (values != 0)]))
    sizes = sizes if len(sizes) else np.ones(1)
    ranks = np.minimum(LINES_FROM_CLASS, np.multiply(SHARE_FROM_CLASS, len(sizes))).astype(int)
    edges = sorted({rounded(size) for size in sizes[-1 - ranks]})
    classes = np.searchsorted(edges, sizes)
    steps = range(len(edges) + 1)
    means = [sizes[classes == at].mean() if at in classes else edges[at - 1] for at in steps]
    widths = np.maximum(WIDEST_MM * np.array(means) / max(means), THINNEST_MM)
    # The more small flows there are, the fainter each must be.
    haze = min(1.0, 2500 / max((classes == 0).sum(), 1))

    def symbols(colours: tuple[str, ...]) -> list[QgsLineSymbol]:
        looks = list(zip(colours, np.multiply(OPACITIES, [haze, 1, 1, 1, 1]), strict=True))
        chosen = looks[-len(widths) :]
        return [_line(*look, width) for look, width in zip(chosen, widths, strict=True)]

    def style(layer: QgsVectorLayer) -> None:
        if (values < 0).any():
            both = [*(-edge for edge in reversed(edges)), 0, *edges]
            graduated(layer, field, both, [*reversed(symbols(LOSSES)), *symbols(GAINS)])
        else:
            graduated(layer, field, edges, symbols(MORE))
        size = QgsFeatureRequest.OrderByClause(f"abs({QgsExpression.quotedColumnRef(field)})")
        layer.renderer().setOrderBy(QgsFeatureRequest.OrderBy([size]))
        layer.renderer().setOrderByEnabled(True)

    return style


def _line(colour: str, opacity: float, width: float) -> QgsLineSymbol:
    """An arrow that widens towards the destination; a hairline where that would not show."""
    tint = QColor(colour)
    tint.setAlphaF(float(max(opacity, 0.02)))
    if width < 0.3:
        line = QgsLineSymbol.createSimple({"width": str(width)})
        line.setColor(tint)
        return line
    arrow = QgsArrowSymbolLayer()
    arrow.setIsCurved(True)
    arrow.setIsRepeated(False)
    arrow.setArrowStartWidth(0.35 * width)
    arrow.setArrowWidth(width)
    arrow.setHeadLength(1.2 + 1.2 * width)
    arrow.setHeadThickness(0.35 + 0.75 * width)
    fill = QgsFillSymbol.createSimple({"outline_color": "255,255,255,200", "outline_width": "0.08"})
    fill.setColor(tint)
    arrow.setSubSymbol(fill)
    return QgsLineSymbol([arrow])
