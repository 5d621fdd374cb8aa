"""The report of the variable screen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from .. import labels, palette
from ..errors import listing
from ..language import tr
from ..spatial.screening import Screening
from .document import Report
from .theme import chart, new_figure

MOST_LABELLED = 28
MOST_CHARTED = 60


def screening_report(screening: Screening, warnings: Sequence[str]) -> Report:
    table, rules = screening.table, screening.rules
    report = Report(
        tr("Variable screen"),
        tr(
            "{variables} variables at {count} stations",
            variables=len(table),
            count=screening.station_count,
        ),
    )
    report.findings(_findings(screening))
    report.cautions(warnings)
    if 1 < len(table) <= MOST_CHARTED:
        report.heading(tr("Correlation"))
        report.figure(
            correlation_chart(screening),
            tr(
                "Pearson correlations. Pairs beyond {limit} are framed, and dropped variables "
                "are named in grey.",
                limit=f"{rules.max_correlation:g}",
            ),
        )
    report.heading(tr("Collinearity and clustering"))
    report.table(
        pd.DataFrame(
            {
                tr("Variable"): table.variable.map(labels.title),
                tr("Kept"): table.kept.map({1: tr("yes"), 0: tr("no")}),
                tr("Empty"): table.missing,
                tr("VIF before"): table.vif,
                tr("VIF after"): table.vif_kept,
                tr("Moran's I"): table.moran_i.round(4),
                "z": table.moran_z,
                "p": table.moran_p.map(p_text),
            }
        ),
        tr(
            "A VIF of 1 means that a variable is unrelated to the others. A variable that is too "
            "empty, or follows exactly from others, has none. A positive Moran's I means that "
            "neighbouring stations have similar values."
        ),
    )
    report.settings(
        {
            tr("Kept variables"): "; ".join(screening.kept),
            tr("Highest correlation"): rules.max_correlation,
            tr("Highest VIF"): rules.max_vif,
            tr("Limit on stations with a gap (%)"): round(100 * rules.max_missing, 6),
            tr("Weights for Moran's I"): screening.weights,
        }
    )
    return report


def p_text(p: float) -> str:
    if np.isnan(p):
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


@chart
def correlation_chart(screening: Screening) -> Figure:
    """The lower triangle of the correlation matrix."""
    names = screening.correlations.columns
    values = screening.correlations.to_numpy()[1:, :-1].copy()
    values[np.triu_indices(len(values), 1)] = np.nan
    side = min(2.6 + 0.36 * len(values), 9.0)
    figure = new_figure(side - 0.4, side)
    axes = figure.subplots()
    colours = LinearSegmentedColormap.from_list("correlation", palette.DIVERGING)
    cells = axes.pcolormesh(values, cmap=colours, vmin=-1, vmax=1, edgecolors="white", lw=0.5)
    for (row, column), r in np.ndenumerate(values):
        if abs(r) > screening.rules.max_correlation:
            axes.add_patch(Rectangle((column, row), 1, 1, fill=False, lw=1.3, clip_on=False))
        if np.isfinite(r) and len(names) <= MOST_LABELLED:
            text = f"{round(r, 2) + 0:.2f}".replace("0.", ".").replace("-", "−")
            colour = "white" if abs(r) > 0.75 else palette.INK
            axes.text(column + 0.5, row + 0.5, text, size=7, c=colour, ha="center", va="center")
    middles = np.arange(len(values)) + 0.5
    axes.set_yticks(middles, map(labels.title, names[1:]))
    axes.set_xticks(
        middles, map(labels.title, names[:-1]), rotation=45, ha="right", rotation_mode="anchor"
    )
    ticks = [*axes.get_yticklabels(), *axes.get_xticklabels()]
    for tick, name in zip(ticks, [*names[1:], *names[:-1]], strict=True):
        if name not in screening.kept:
            tick.set(color=palette.MUTED, style="italic")
    axes.set(aspect="equal", ylim=(len(values), 0), frame_on=False)
    axes.tick_params(length=0)
    if len(names) > MOST_LABELLED:
        figure.colorbar(cells, cax=axes.inset_axes((0.85, 0.65, 0.025, 0.3)), label="r")
    return figure


def _findings(screening: Screening) -> list[str]:
    table = screening.table
    kept = table[table.kept == 1]
    findings = [
        tr(
            "{kept} of {total} variables are kept: {variables}.",
            kept=len(kept),
            total=len(table),
            variables=listing(kept.variable.map(labels.title), 30),
        )
    ]
    for name, reason in table.loc[table.kept == 0, ["variable", "reason"]].to_numpy():
        findings.append(tr("Dropped '{variable}'. {reason}", variable=name, reason=reason))
    findings.append(
        tr(
            "{count} of the kept variables cluster in space (Moran's I, p < 0.05). "
            "The weights are: {weights}.",
            count=int(((kept.moran_p < 0.05) & (kept.moran_z > 0)).sum()),
            weights=screening.weights,
        )
    )
    return findings
