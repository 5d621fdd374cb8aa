"""How catchments look: as outlines at first, and then shaded by each of their variables."""

from collections.abc import Mapping

import numpy as np
from qgis.core import (
    QgsExpression,
    QgsFillSymbol,
    QgsRuleBasedRenderer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core import labels, palette
from ...core.language import tr
from ...core.preparation import Preparation
from ..layers.layer import Layer
from . import symbols
from .delivery import Style

MOST_STYLES = 8
# The most that a GeoPackage stores.
STYLE_NAME_LETTERS = 30


def outlines(layer: QgsVectorLayer) -> None:
    """A wash of colour, through which the map and the overlaps show."""
    fill = QgsFillSymbol.createSimple({"outline_color": palette.BLUE, "outline_width": "0.25"})
    wash = QColor(palette.SKY)
    wash.setAlphaF(0.25)
    fill.setColor(wash)
    layer.setRenderer(QgsSingleSymbolRenderer(fill))


def plain(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(symbols.symbol(layer, palette.BLUE, 1.4)))


def by_variables(catchments: Layer, shown: list[str]) -> Style:
    """A named style for each of the first few variables, and aliases for the user's own."""
    recorded = Preparation.of(catchments).variables
    aliases = {name: _alias(name, settings) for name, settings in recorded.items()}
    styles = {
        labels.title(name)[:STYLE_NAME_LETTERS]: _shaded(name, catchments.numbers(name))
        for name in shown[:MOST_STYLES]
    }

    def style(layer: QgsVectorLayer) -> None:
        for name, alias in aliases.items():
            if alias != name and layer.fields().indexOf(name) >= 0:
                layer.setFieldAlias(layer.fields().indexOf(name), alias)
        (symbols.named_styles(styles) if styles else outlines)(layer)

    return style


def _shaded(field: str, values: np.ndarray) -> Style:
    """Graduated classes leave NULL undrawn, which would hide a catchment; rules can show it."""
    graded = symbols.sequential(field, values)
    if not np.isnan(values).any():
        return graded

    def style(layer: QgsVectorLayer) -> None:
        graded(layer)
        rules = QgsRuleBasedRenderer.convertFromRenderer(layer.renderer())
        empty = QgsFillSymbol.createSimple(
            {"style": "b_diagonal", "color": palette.FAINT, "outline_color": palette.MUTED}
        )
        is_null = f"{QgsExpression.quotedColumnRef(field)} IS NULL"
        rule = QgsRuleBasedRenderer.Rule(empty, filterExp=is_null, label=tr("No data"))
        rules.rootRule().appendChild(rule)
        layer.setRenderer(rules)

    return style


def _alias(name: str, settings: Mapping[str, str]) -> str:
    units = {
        "km": tr("km"),
        "km²": tr("km²"),
        "per km²": tr("per km²"),
        "km per km²": tr("km per km²"),
        "km² per km²": tr("km² per km²"),
    }
    unit = units.get(settings.get("unit", ""))
    return f"{name} ({unit})" if unit and labels.label(name) == name else labels.label(name)
