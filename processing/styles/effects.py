"""Styles of a model's stations: effects, strongest drivers and residuals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsExpression,
    QgsRendererCategory,
    QgsVectorLayer,
)

from ...core import labels, palette
from ...core.boosting.design import Feature
from ...core.explain.effects import driver_column, effect_column
from ...core.explain.explanation import Explanation
from ...core.language import tr
from ...core.report.wording import feature_title, multiplier, side_title
from . import symbols
from .delivery import Style

STYLED_DRIVERS = 3


def effect_style(explanation: Explanation, target: str, feature: Feature) -> Style:
    """One variable's contribution at each station, centred on no effect."""
    column = effect_column(target, feature)
    values = explanation.effects[column].to_numpy(float)
    if explanation.model.is_multiplicative(target):
        return symbols.diverging(column, values, lambda raw: multiplier(np.exp(raw)))
    return symbols.diverging(column, values)


def effect_styles(explanation: Explanation) -> Style:
    """Named styles for each target's leading variables and its strongest drivers."""
    design, styles = explanation.model.design, {}
    for target in explanation.model.targets:
        name = labels.title(target)
        for feature in explanation.drivers(target)[:STYLED_DRIVERS] or design.features[:1]:
            styles[f"{name}: {feature_title(feature)}"] = effect_style(explanation, target, feature)
        for side in design.sides:
            title = tr("{target}: strongest driver ({side})", target=name, side=side_title(side))
            styles[title] = _drivers(explanation.effects, driver_column(target, side))

    def style(layer: QgsVectorLayer) -> None:
        for target in explanation.model.targets:
            for feature in design.features:
                alias = tr(
                    "{target}: effect of {variable}",
                    target=labels.title(target),
                    variable=feature_title(feature),
                )
                if (index := layer.fields().indexOf(effect_column(target, feature))) >= 0:
                    layer.setFieldAlias(index, alias)
        symbols.named_styles(styles)(layer)

    return style


def residual_styles(targets: Sequence[str], predictions: pd.DataFrame) -> Style:
    return symbols.named_styles(
        {
            tr("{target}: observed less held-out", target=labels.title(target)): symbols.diverging(
                f"{target}_residual", predictions[f"{target}_residual"].to_numpy()
            )
            for target in targets
        }
    )


def _drivers(effects: pd.DataFrame, column: str) -> Style:
    commonest = effects[column].value_counts().index

    def style(layer: QgsVectorLayer) -> None:
        classes = [
            QgsRendererCategory(name, symbols.symbol(layer, colour), labels.title(name))
            for name, colour in zip(commonest, palette.SERIES, strict=False)
        ]
        classes.append(QgsRendererCategory("", symbols.symbol(layer, palette.FAINT), tr("Other")))
        layer.setRenderer(
            QgsCategorizedSymbolRenderer(QgsExpression.quotedColumnRef(column), classes)
        )

    return style
