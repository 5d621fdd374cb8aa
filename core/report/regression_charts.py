"""Figures of a spatial regression."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import labels, palette
from ..language import tr
from ..spatial.analysis import Analysis
from ..spatial.fits import INTERCEPT
from ..spatial.regression import Regression
from .maps import draw_stations, map_aspect
from .theme import PAGE_WIDTH, chart, new_figure

MOST_DOTS = 400


def term_title(term: str) -> str:
    return tr("Intercept") if term == INTERCEPT else labels.title(term)


@chart
def coefficient_ranges(regression: Regression) -> Figure:
    """Every station's coefficient for each variable, beside the variable's bandwidth."""
    fit = regression.fit
    # In standard units, whatever the fit's: only those can share an axis.
    scale = fit.design.x.std(axis=0) / fit.design.y.std()
    order = 1 + np.argsort((fit.coefficients * scale).mean(axis=0)[1:])
    figure = new_figure(0.9 + 0.32 * len(order))
    shares = [3, 1] if regression.settings.method == "mgwr" else [1]
    axes, *beside = figure.subplots(
        1, len(shares), sharey=True, width_ratios=shares, squeeze=False
    )[0]
    for row, term in enumerate(order):
        _draw_range(axes, row, regression, term, scale[term])
    axes.axvline(0, color=palette.MUTED, lw=0.8)
    axes.set_yticks(range(len(order)), [term_title(fit.design.terms[term]) for term in order])
    axes.set(xlabel=tr("Standardised coefficient"), ylim=(-0.6, len(order) - 0.4))
    axes.grid(axis="y")
    for widths in beside:
        bars = widths.barh(range(len(order)), fit.bandwidths[order], 0.55, color=palette.SKY)
        widths.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize=7.5)
        widths.set(xlabel=bandwidth_label(regression), xticks=[], xmargin=0.25)
        widths.spines["bottom"].set_visible(False)
        widths.tick_params(length=0)
    return figure


def bandwidth_label(regression: Regression) -> str:
    if regression.settings.adaptive:
        return tr("Bandwidth (stations)")
    return tr("Bandwidth") if regression.sample.places.planar else tr("Bandwidth (m)")


@chart
def coefficient_maps(regression: Regression) -> Figure:
    fit, places = regression.fit, regression.sample.places
    xy, terms = places.on_map(), fit.design.terms
    figure, panels = _map_grid(len(terms), 2 if len(terms) in (2, 4) else 3, xy)
    for axes, term in zip(panels, regression.ranking, strict=True):
        draw_stations(
            axes,
            xy,
            fit.coefficients[:, term],
            diverging=True,
            muted=~regression.significant[:, term],
            scale_bar=not places.planar,
        )
        axes.set_title(term_title(terms[term]), fontsize=9)
        if not regression.significant[:, term].any():
            axes.set_xlabel(tr("Significant nowhere"), color=palette.MUTED, fontsize=8)
    return figure


@chart
def diagnostic_maps(analysis: Analysis) -> Figure:
    sample = analysis.regression.sample
    columns, xy = analysis.columns.loc[sample.variables.index], sample.places.on_map()
    figure, (left, right) = _map_grid(2, 2, xy, margin=1.2)
    scale_bar, unit = not sample.places.planar, labels.unit(sample.target)
    residuals = columns["residual"].to_numpy()
    draw_stations(left, xy, residuals, diverging=True, label=unit, scale_bar=scale_bar)
    left.set_title(tr("Residual: observed minus fitted"))
    if "local_r2" in columns:
        draw_stations(right, xy, columns["local_r2"].to_numpy(), scale_bar=scale_bar)
        right.set_title(tr("Local R²"))
    else:
        draw_stations(right, xy, columns["predicted"].to_numpy(), label=unit, scale_bar=scale_bar)
        right.set_title(tr("Fitted"))
    return figure


def _map_grid(
    count: int, across: int, xy: np.ndarray, margin: float = 0.8
) -> tuple[Figure, list[Axes]]:
    down = math.ceil(count / across)
    figure = new_figure(down * (PAGE_WIDTH / across * 0.95 * map_aspect(xy) + margin))
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _draw_range(axes: Axes, row: int, regression: Regression, term: int, scale: float) -> None:
    fit = regression.fit
    values, significant = fit.coefficients[:, term] * scale, regression.significant[:, term]
    colours = np.where(values > 0, palette.DIVERGING[-1], palette.DIVERGING[0])
    if regression.near is None:
        reach = regression.critical_t[term] * fit.standard_errors[0, term] * scale
        colour = colours[0] if significant[0] else palette.MUTED
        axes.errorbar(values[0], row, xerr=reach, fmt="o", ms=5, color=colour, lw=1.2)
        return
    shown = slice(None, None, math.ceil(len(values) / MOST_DOTS))
    heights = row + np.random.default_rng(0).uniform(-0.22, 0.22, len(values))
    colours = np.where(significant, colours, palette.FAINT)
    axes.scatter(values[shown], heights[shown], s=7, c=colours[shown], alpha=0.7, linewidths=0)
    axes.plot([values.mean()] * 2, [row - 0.34, row + 0.34], color=palette.INK, lw=1.2)
