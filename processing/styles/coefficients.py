"""Maps of a regression: one for each coefficient, with insignificant stations muted."""

from itertools import pairwise

import numpy as np
from qgis.core import QgsExpression, QgsRuleBasedRenderer, QgsVectorLayer

from ...core import palette
from ...core.language import tr
from ...core.spatial.analysis import Analysis
from .delivery import Style
from .symbols import diverging, legend_number, named_styles, rounded, sequential, symbol

BLUES = palette.DIVERGING[2::-1]
REDS = palette.DIVERGING[4:]
NEARLY_EQUAL = 0.8
"""Coefficients of which the weakest is this share of the strongest form one class."""


def regression_styles(analysis: Analysis) -> Style:
    """The map with the most to see is shown; for OLS, whose maps are flat, the residuals."""
    regression, columns = analysis.regression, analysis.columns
    terms = regression.fit.design.terms
    interest = regression.fit.t_values.std(axis=0) * regression.significant.mean(axis=0)
    coefficients = {
        terms[at]: coefficient(
            terms[at], regression.fit.coefficients[regression.significant[:, at], at]
        )
        for at in sorted(regression.ranking, key=lambda at: -interest[at])
    }
    residuals = {"residual": diverging("residual", columns["residual"].to_numpy())}
    if regression.near is None:
        return named_styles(residuals | coefficients)
    local_r2 = {"local_r2": sequential("local_r2", columns["local_r2"].to_numpy())}
    return named_styles(coefficients | residuals | local_r2)


def coefficient(term: str, significant_values: np.ndarray) -> Style:
    value, flag = (QgsExpression.quotedColumnRef(prefix + term) for prefix in ("b_", "sig_"))
    classes = [
        *_classes(value, significant_values, 1)[::-1],
        *_classes(value, significant_values, -1),
    ]

    def style(layer: QgsVectorLayer) -> None:
        root = QgsRuleBasedRenderer.Rule(None)
        for test, name, colour in classes:
            strong = symbol(layer, colour, 3.4)
            root.appendChild(
                QgsRuleBasedRenderer.Rule(strong, 0, 0, f"{flag} = 1 AND {test}", name)
            )
        for test, name, colour in [
            (f"{flag} = 0", tr("Not significant"), palette.FAINT),
            (f"{flag} IS NULL", tr("Left out"), "#ffffff"),
        ]:
            muted = symbol(layer, colour, 1.8)
            muted.setOpacity(0.4)
            root.appendChild(QgsRuleBasedRenderer.Rule(muted, 0, 0, test, name))
        layer.setRenderer(QgsRuleBasedRenderer(root))

    return style


def _classes(value: str, values: np.ndarray, sign: int) -> list[tuple[str, str, str]]:
    """The filter, label and colour of up to three classes of one sign, the weakest first."""
    sizes = sign * values[sign * values > 0]
    if not len(sizes):
        return []
    low, high = rounded(sizes.min()), rounded(sizes.max())
    thirds = np.linspace(low, high, 2 if low >= NEARLY_EQUAL * high else 4)[1:-1]
    edges = sorted({rounded(edge) for edge in thirds} - {low, high})
    ramp = REDS if sign > 0 else BLUES
    shades = ramp[-len(edges) - 1 :] if edges else ramp[1:2]
    size = value if sign > 0 else f"-{value}"
    classes = []
    bounds, shown = pairwise([0, *edges, 1e300]), pairwise([low, *edges, high])
    for (above, up_to), ends, shade in zip(bounds, shown, shades, strict=True):
        name = " … ".join(legend_number(end) for end in sorted({sign * end for end in ends}))
        classes.append((f"{size} > {above!r} AND {size} <= {up_to!r}", name, shade))
    return classes
