"""Charts of which variables matter."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.stats import rankdata

from .. import labels, palette
from ..explain.explanation import Explanation
from ..language import tr
from .axes import effect_axis, number_axis, target_heading
from .theme import PAGE_WIDTH, chart, new_figure
from .wording import effect_label, feature_title, side_title, wrapped

MOST_VARIABLES = 16
MOST_IN_SWARM = 12
UNCONFIRMED_OPACITY = 0.35
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low_to_high", ["#f2c14e", "#3a9d8f", "#2b2d72"])


def measure_title(measure: str) -> str:
    return {
        "permutation": tr("Importance for unseen stations (%)"),
        "gain": tr("Share of gain (%)"),
        "shap": tr("Share of mean |SHAP| (%)"),
    }[measure]


@chart
def importance_chart(
    explanation: Explanation, targets: Sequence[str], measure: str, width: float = PAGE_WIDTH
) -> Figure:
    """Bars by variable, side and target. Each bar's `gid` is `variable@side`, for picking."""
    table = explanation.importance[explanation.importance["target"].isin(targets)]
    table = table.dropna(subset=measure)
    totals = table.groupby("variable", sort=False)[measure].sum()
    variables = list(totals.sort_values(ascending=False, kind="stable").index[:MOST_VARIABLES])
    table = table[table["variable"].isin(variables)]
    figure = new_figure(1.2 + 0.27 * len(variables), min(width, 3.5 + 2.5 * len(targets)))
    panels = figure.subplots(1, len(targets), sharex=True, sharey=True, squeeze=False)[0]
    for axes, target in zip(panels, targets, strict=True):
        own = table[table["target"] == target]
        offsets = own["side"].map({"origin": -0.2, "destination": 0.2}).fillna(0).to_numpy(float)
        bars = axes.barh(
            own["variable"].map(variables.index) + offsets,
            own[measure],
            np.where(offsets, 0.38, 0.55),
            color=[palette.SIDES[side] for side in own["side"]],
        )
        for bar, row in zip(bars, own.itertuples(), strict=True):
            pale = measure == "permutation" and not row.confirmed
            bar.set(gid=f"{row.variable}@{row.side}", alpha=UNCONFIRMED_OPACITY if pale else 1)
        target_heading(axes, explanation.model, target)
        number_axis(axes.xaxis)
        axes.grid(axis="x")
        axes.tick_params(axis="y", length=0)
    names = [wrapped(labels.title(name), 34 if width > 6 else 22) for name in variables]
    panels[0].set_yticks(range(len(variables)), names)
    panels[0].set_ylim(len(variables) - 0.4, -0.6)
    name = wrapped(measure_title(measure), 40 if width > 4 else 24)
    panels[len(panels) // 2].set_xlabel(name)
    if explanation.model.of_pairs:
        keys = [Patch(color=palette.SIDES[s], label=side_title(s)) for s in table["side"].unique()]
        figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


@chart
def sides_chart(explanation: Explanation) -> Figure:
    """The origin's share of the importance against the destination's, by each measure."""
    targets = list(explanation.model.targets)
    figure = new_figure(1.3 + 0.35 * len(targets))
    panels = figure.subplots(1, 3, sharey=True)
    for axes, measure in zip(panels, ("permutation", "gain", "shap"), strict=True):
        totals = explanation.importance.groupby(["side", "target"])[measure].sum()
        start = np.zeros(len(targets))
        for side in explanation.importance["side"].unique():
            shares = totals[side][targets].to_numpy()
            bars = axes.barh(range(len(targets)), shares, 0.7, start, color=palette.SIDES[side])
            bars.set_label(side_title(side))
            texts = [f"{share:.0f}" if share >= 7 else "" for share in shares]
            axes.bar_label(bars, texts, label_type="center", color="white", fontsize=8)
            start = start + shares
        axes.set(xlim=(0, 100), xticks=[0, 50, 100], xlabel=measure_title(measure))
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(targets)), [labels.title(target) for target in targets])
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@chart
def beeswarm_chart(explanation: Explanation, target: str) -> Figure:
    model, (values, shap) = explanation.model, explanation.drawn[target]
    importance = explanation.importance[explanation.importance["target"] == target]["shap"]
    leading = np.argsort(-importance.to_numpy(), kind="stable")[:MOST_IN_SWARM]
    figure = new_figure(1.0 + 0.3 * len(leading))
    axes = figure.subplots()
    heights = np.concatenate([row + _swarm(shap[:, index]) for row, index in enumerate(leading)])
    ranks = rankdata(values[:, leading], axis=0, nan_policy="omit") / len(values)
    dots = axes.scatter(
        shap[:, leading].T.ravel(),
        heights,
        5 if len(values) > 400 else 11,
        ranks.T.ravel(),
        cmap=LOW_TO_HIGH.with_extremes(bad=palette.FAINT),
        norm=Normalize(0, 1),
        plotnonfinite=True,
        lw=0,
        rasterized=True,
    )
    axes.axvline(0, color=palette.MUTED, lw=0.6, zorder=0)
    names = [wrapped(feature_title(model.design.features[index]), 48) for index in leading]
    axes.set_yticks(range(len(leading)), names)
    axes.set(ylim=(len(leading) - 0.4, -0.6), xlabel=effect_label(model, target))
    axes.tick_params(axis="y", length=0)
    effect_axis(axes.xaxis, model.is_multiplicative(target), most=9)
    target_heading(axes, model, target)
    bar = figure.colorbar(dots, aspect=35, pad=0.02, label=tr("Value of the variable"))
    bar.set_ticks([0, 1], labels=[tr("Low"), tr("High")])
    bar.outline.set_visible(False)
    return figure


def _swarm(values: np.ndarray) -> np.ndarray:
    """Offsets that stack dots of similar value on both sides of their line."""
    bins = np.digitize(values, np.linspace(values.min(), values.max(), 60))
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(values))
    place[order] = np.arange(len(values)) - np.searchsorted(bins[order], bins[order])
    offsets = np.ceil(place / 2) * np.where(place % 2, 1, -1)
    return offsets * 0.4 / max(np.abs(offsets).max(), 5)
