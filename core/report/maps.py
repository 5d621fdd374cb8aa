"""Small maps of stations, for any figure to draw on its own axes."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from .. import palette
from ..language import tr
from .document import number

MARGIN = 0.05
"""Of the stations' longer extent, on each side; more below, for the scale bar."""
MOST_VECTOR_MARKERS = 600


def draw_stations(
    axes: Axes,
    xy: np.ndarray,
    values: np.ndarray,
    *,
    diverging: bool = False,
    muted: np.ndarray | None = None,
    limits: tuple[float, float] | None = None,
    label: str | None = "",
    scale_bar: bool = True,
) -> PathCollection:
    """Draw stations in true shape, coloured by a value, and return the coloured markers.

    `xy` is in metres east and north, as `geodesy.local_plane` gives them. Muted stations are
    small grey dots, and those with no value are crosses. `label` goes on the colour bar; with
    None there is no bar, so that maps with the same `limits` can share one.
    """
    known = np.isfinite(values)
    quiet = known & muted if muted is not None else np.zeros(len(values), bool)
    shown = np.flatnonzero(known & ~quiet)
    # The strongest values are drawn last, so that a crowded centre does not hide them.
    shown = shown[np.argsort(np.abs(values[shown]) if diverging else values[shown])]
    low, high = limits or colour_limits(values, diverging)
    colours = palette.DIVERGING if diverging else palette.SEQUENTIAL
    panel_inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    size = float(np.clip(1300 * panel_inches / len(values), 4, 48))
    crowded = len(values) > MOST_VECTOR_MARKERS

    x, y = xy.T
    axes.scatter(x[~known], y[~known], s=size / 2, c=palette.MUTED, marker="x", linewidths=0.6)
    axes.scatter(
        x[quiet], y[quiet], s=size / 2.5, c=palette.FAINT, linewidths=0, rasterized=crowded
    )
    markers = axes.scatter(
        x[shown],
        y[shown],
        s=size,
        c=values[shown],
        cmap=LinearSegmentedColormap.from_list("stations", colours),
        norm=Normalize(low, high),
        edgecolors=palette.INK,
        linewidths=0 if crowded else 0.25,
        rasterized=crowded,
    )
    _frame(axes, xy)
    if scale_bar:
        _draw_scale_bar(axes)
    if label is not None and len(shown):
        _draw_colour_bar(axes, markers, values[shown], label)
    return markers


def colour_limits(values: np.ndarray, diverging: bool) -> tuple[float, float]:
    """A range that one outlier cannot stretch; a diverging one is centred on zero."""
    known = values[np.isfinite(values)]
    if not len(known):
        return -1.0, 1.0
    if diverging:
        reach = float(np.quantile(np.abs(known), 0.98) or np.abs(known).max() or 1)
        return -reach, reach
    low, high = map(float, np.quantile(known, [0.02, 0.98]))
    return (low, high) if high > low else (float(known.min()), float(known.max()) + 1e-9)


def map_aspect(xy: np.ndarray) -> float:
    """The height of these stations' map over its width, to size a figure by."""
    width, height = _extent(xy)[1]
    return float(height / width)


def _extent(xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frame's lower left corner and size. A single line of stations still gets a box."""
    spread = np.ptp(xy, axis=0)
    longer = spread.max() or 1000.0
    size = np.maximum(spread, [0.75 * longer, 0.35 * longer]) + 2 * MARGIN * longer
    below = np.array([0, 1.2 * MARGIN * longer])
    return xy.min(axis=0) + spread / 2 - size / 2 - below, size + below


def _frame(axes: Axes, xy: np.ndarray) -> None:
    (left, bottom), (width, height) = _extent(xy)
    axes.set(xlim=(left, left + width), ylim=(bottom, bottom + height), xticks=[], yticks=[])
    axes.set_aspect("equal")
    for spine in axes.spines.values():
        spine.set(visible=True, color=palette.GRID, linewidth=0.8)


def _draw_scale_bar(axes: Axes) -> None:
    left, right = axes.get_xlim()
    longest = (right - left) / 4
    power = 10 ** math.floor(math.log10(longest))
    metres = max(step * power for step in (1, 2, 5) if step * power <= longest)
    end = 0.04 + metres / (right - left)
    axes.plot([0.04, end], [0.05, 0.05], color=palette.INK, lw=1.2, transform=axes.transAxes)
    text = tr("{distance} km", distance=number(metres / 1000, 1))
    axes.text(end + 0.02, 0.05, text, fontsize=7, va="center", transform=axes.transAxes)


def _draw_colour_bar(axes: Axes, markers: PathCollection, values: np.ndarray, label: str) -> None:
    low, high = markers.get_clim()
    beyond = ("neither", "min", "max", "both")[
        int(values.min() < low) + 2 * int(values.max() > high)
    ]
    place = axes.inset_axes((0.15, -0.03 - 0.03 / _box_aspect(axes), 0.7, 0.03 / _box_aspect(axes)))
    bar = axes.figure.colorbar(
        markers, cax=place, orientation="horizontal", extend=beyond, ticks=MaxNLocator(4)
    )
    bar.ax.spines["outline"].set_visible(False)
    bar.ax.tick_params(labelsize=7, length=2, pad=1.5)
    bar.set_label(label, fontsize=8, labelpad=2)


def _box_aspect(axes: Axes) -> float:
    return float(np.ptp(axes.get_ylim()) / np.ptp(axes.get_xlim()))
