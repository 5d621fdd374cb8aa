"""Charts of how trips change with a variable, and of what drives one station."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

from .. import labels, palette
from ..boosting.design import Feature
from ..boosting.model import Model
from ..explain.effects import effect_column
from ..explain.explanation import Explanation
from ..explain.interactions import shown_range
from ..geodesy import local_plane
from ..language import tr
from .axes import effect_axis, number_axis, target_heading
from .maps import colour_limits, draw_stations, map_aspect
from .theme import PAGE_WIDTH, chart, new_figure
from .wording import effect_label, feature_title, multiplier, quantity, side_title, signed, wrapped

LESS_TO_MORE = LinearSegmentedColormap.from_list("less_to_more", palette.DIVERGING)
MOST_IN_RUG = 500
MOST_CONTRIBUTIONS = 8


@chart
def curve_chart(
    explanation: Explanation,
    variable: str,
    targets: Sequence[str],
    sides: Sequence[str] = (),
    width: float = PAGE_WIDTH,
) -> Figure:
    """A variable's partial dependence, with a row for each side and a column for each target."""
    model = explanation.model
    sides = sides or [side for name, side in model.design.features if name == variable]
    figure = new_figure(1.1 + 1.75 * len(sides), min(width, 2.2 + 2.8 * len(targets)))
    # Multipliers compare across periods; passengers do not.
    shared = all(model.is_multiplicative(target) for target in targets)
    grid = figure.subplots(len(sides), len(targets), sharex=True, sharey=shared, squeeze=False)
    limits = shown_range(explanation.evidence(targets[0], Feature(variable, sides[0])))
    for row, side in zip(grid, sides, strict=True):
        for axes, target in zip(row, targets, strict=True):
            _draw_curve(axes, explanation, target, Feature(variable, side), limits)
        name = wrapped(effect_label(model, targets[0]), 28)
        row[0].set_ylabel(f"{side_title(side)}\n{name}" if model.of_pairs else name, fontsize=8)
    for axes, target in zip(grid[0], targets, strict=True):
        target_heading(axes, model, target)
    for axes, target in zip(grid.ravel(), list(targets) * len(sides), strict=True):
        effect_axis(axes.yaxis, model.is_multiplicative(target))
    grid[-1, len(targets) // 2].set_xlabel(wrapped(labels.label(variable), 48))
    keys = {
        text: key
        for a in grid.T.ravel()
        for key, text in zip(*a.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        keys.values(), keys, loc="outside lower center", ncols=4 if width > 6 else 2, fontsize=8
    )
    return figure


def _draw_curve(
    axes: Axes, explanation: Explanation, target: str, feature: Feature, limits: tuple[float, float]
) -> None:
    curve, colour = explanation.curve(target, feature), palette.SIDES[feature.side]
    x = np.append(curve["value"][curve["value"] < limits[1]], limits[1])
    raw = np.log if explanation.model.is_multiplicative(target) else np.asarray
    effect, low, high, ale = (
        np.interp(x, curve["value"], raw(curve[name])) for name in ("effect", "low", "high", "ale")
    )
    axes.axhline(0, color=palette.FAINT, lw=0.6)
    axes.plot(x, effect, color=colour, lw=1.6, label=tr("Partial dependence"), zorder=3)
    axes.fill_between(x, low, high, color=colour, alpha=0.18, lw=0, label=tr("90% band"))
    axes.plot(
        x, ale, color=palette.INK, lw=0.8, ls=(0, (3, 2)), label=tr("Local effects"), zorder=4
    )
    for found in explanation.thresholds_of(target, feature).itertuples():
        axes.axvline(found.threshold, color=palette.INK, lw=0.9, ls=":", label=tr("Threshold"))
        axes.axvspan(found.low, found.high, color=palette.GRID, alpha=0.7, lw=0, zorder=0)
    rug = np.sort(explanation.evidence(target, feature))
    rug = rug[:: len(rug) // MOST_IN_RUG + 1]
    floor = axes.get_xaxis_transform()
    axes.plot(
        rug,
        np.zeros(len(rug)),
        marker=2,
        ls="",
        ms=5,
        mew=0.5,
        color=palette.MUTED,
        transform=floor,
    )
    margin = 0.03 * (limits[1] - limits[0])
    axes.set(xlim=(limits[0] - margin, limits[1] + margin), ymargin=0.12)
    number_axis(axes.xaxis)


@chart
def shap_dependence_chart(
    explanation: Explanation, target: str, features: Sequence[Feature]
) -> Figure:
    """Each drawn row's SHAP value against its value, for up to three features."""
    model, (values, shap) = explanation.model, explanation.drawn[target]
    figure = new_figure(2.6, min(PAGE_WIDTH, 2 + 2.8 * len(features)))
    panels = figure.subplots(1, len(features), sharey=True, squeeze=False)[0]
    for axes, feature in zip(panels, features, strict=True):
        index, colour = model.design.features.index(feature), palette.SIDES[feature.side]
        shown = values[:, index] <= shown_range(explanation.evidence(target, feature))[1]
        axes.axhline(0, color=palette.FAINT, lw=0.6, zorder=0)
        axes.scatter(
            values[shown, index], shap[shown, index], 9, colour, alpha=0.5, lw=0, rasterized=True
        )
        axes.set_xlabel(wrapped(feature_title(feature, with_unit=True)), fontsize=8)
        number_axis(axes.xaxis)
    panels[0].set_ylabel(wrapped(effect_label(model, target), 28), fontsize=8)
    effect_axis(panels[0].yaxis, model.is_multiplicative(target))
    target_heading(panels[0], model, target)
    return figure


@chart
def surface_chart(explanation: Explanation, target: str) -> Figure:
    """Two variables' joint effect as a heat map and in three dimensions."""
    model, surface = explanation.model, explanation.surfaces[target]
    multiplicative = model.is_multiplicative(target)
    raw = (np.log(surface.effect) if multiplicative else surface.effect).T
    norm = CenteredNorm(halfrange=np.nanmax(np.abs(raw)) or 1)
    figure = new_figure(4.0)
    flat, solid = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2, projection="3d")
    mesh = flat.pcolormesh(*surface.grids, raw, cmap=LESS_TO_MORE, norm=norm, rasterized=True)
    if len(surface.points) <= MOST_IN_RUG:
        flat.scatter(surface.points[:, 0], surface.points[:, 1], 4, palette.INK, lw=0, alpha=0.6)
    flat.set_facecolor(palette.FAINT)
    target_heading(flat, model, target)
    bar = figure.colorbar(mesh, ax=flat, aspect=30, pad=0.02, label=effect_label(model, target))
    bar.outline.set_visible(False)
    effect_axis(bar.ax.yaxis, multiplicative)

    x, y = np.meshgrid(*surface.grids)
    solid.plot_surface(x, y, raw, cmap=LESS_TO_MORE, norm=norm, lw=0.2, edgecolor=palette.MUTED)
    solid.view_init(24, -128)
    solid.set_box_aspect(None, zoom=0.84)
    solid.tick_params(labelsize=7, pad=1)
    effect_axis(solid.zaxis, multiplicative)
    for axes, size in ((flat, 9), (solid, 7)):
        for axis, feature in zip((axes.xaxis, axes.yaxis), surface.features, strict=True):
            axis.set_label_text(wrapped(feature_title(feature, with_unit=True), 40), fontsize=size)
            number_axis(axis, 5 if axes is flat else 3)
    return figure


@chart
def effect_maps(explanation: Explanation, target: str, features: Sequence[Feature]) -> Figure:
    """Where each of up to two features raises and lowers trips, on one scale."""
    model, xy = explanation.model, local_plane(explanation.model.design.lonlat)
    effects = explanation.effects[[effect_column(target, f) for f in features]].to_numpy(float)
    limits = colour_limits(effects.ravel(), diverging=True)
    figure = new_figure(0.5 + 4.0 * map_aspect(xy), 1 + 4.0 * len(features))
    panels = figure.subplots(1, len(features), squeeze=False)[0]
    for axes, feature, values in zip(panels, features, effects.T, strict=True):
        dots = draw_stations(axes, xy, values, diverging=True, limits=limits, label=None)
        axes.set_title(wrapped(feature_title(feature), 56), fontsize=9)
    name = wrapped(effect_label(model, target), 30)
    bar = figure.colorbar(dots, ax=list(panels), aspect=25, pad=0.02, shrink=0.8, label=name)
    bar.outline.set_visible(False)
    effect_axis(bar.ax.yaxis, model.is_multiplicative(target))
    return figure


def station_chart(
    explanation: Explanation, target: str, station: int, side: str, width: float = PAGE_WIDTH
) -> Figure:
    """Why an existing station has the trips that it has."""
    model, row = explanation.model, explanation.effects.iloc[station]
    values = model.design.stations.iloc[station]
    effects = pd.Series(
        {name: row[effect_column(target, Feature(name, side))] for name in values.index}
    )
    return contributions_chart(model, target, {side: effects.astype(float)}, values, width)


@chart
def contributions_chart(
    model: Model,
    target: str,
    effects: dict[str, pd.Series],
    values: pd.Series,
    width: float = PAGE_WIDTH,
) -> Figure:
    """One station's strongest contributions on each side, with the station's own values."""
    multiplicative = model.is_multiplicative(target)
    figure = new_figure(1.0 + 0.3 * MOST_CONTRIBUTIONS, min(width, 2.5 + 3.5 * len(effects)))
    panels = figure.subplots(1, len(effects), sharex=True, squeeze=False)[0]
    headings = {
        "origin": tr("{station}: trips from it"),
        "destination": tr("{station}: trips to it"),
    }
    for axes, (side, own) in zip(panels, effects.items(), strict=True):
        own = own.fillna(0).sort_values(key=np.abs, ascending=False)
        shown = own.iloc[:MOST_CONTRIBUTIONS].to_numpy()
        names = [
            f"{wrapped(labels.title(name))}\n{quantity(values[name], name)}"
            if name in values
            else labels.title(name)
            for name in own.index[:MOST_CONTRIBUTIONS]
        ]
        if len(own) > len(shown):
            shown, names = (
                np.append(shown, own.iloc[len(shown) :].sum()),
                [*names, tr("All others")],
            )
        colours = np.where(shown > 0, palette.DIVERGING[-1], palette.DIVERGING[0])
        bars = axes.barh(range(len(shown)), shown, 0.6, color=colours)
        texts = [multiplier(np.exp(raw)) if multiplicative else signed(raw) for raw in shown]
        axes.bar_label(bars, texts, padding=2, fontsize=7)
        axes.set_yticks(range(len(shown)), names, fontsize=7)
        axes.axvline(0, color=palette.MUTED, lw=0.6)
        axes.use_sticky_edges = False
        axes.set(xmargin=0.3, ylim=(len(shown) - 0.5, -0.5))
        axes.tick_params(axis="y", length=0)
        axes.set_xlabel(effect_label(model, target), fontsize=8)
        axes.set_title(headings.get(side, "{station}").format(station=values.name), fontsize=9)
    effect_axis(panels[0].xaxis, multiplicative, most=4)
    return figure
