"""Charts of a forecast."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .. import labels, palette
from ..geodesy import local_plane
from ..language import tr
from .axes import number_axis
from .maps import draw_stations, map_aspect
from .theme import PAGE_WIDTH, chart, new_figure
from .wording import rough, wrapped

MOST_STATIONS = 25
NAMED_ON_MAP = 3


@chart
def new_stations_chart(stations: pd.DataFrame, column: str, width: float = PAGE_WIDTH) -> Figure:
    """Each new station's forecast and intervals, from a ridership table indexed by station."""
    new = stations[stations["is_new"].astype(bool)].nlargest(MOST_STATIONS, column)
    figure = new_figure(1.2 + 0.36 * len(new), width)
    axes, rows = figure.subplots(), np.arange(len(new))
    for level, colour, thickness in ((95, palette.FAINT, 2), (80, palette.SKY, 6)):
        bounds = new[f"{column}_low{level}"], new[f"{column}_high{level}"]
        axes.hlines(rows, *bounds, colour, lw=thickness, label=tr("{level}% interval", level=level))
    axes.scatter(new[column], rows, 28, palette.INK, zorder=3, label=tr("Forecast"))
    for row, value in enumerate(new[column]):
        axes.annotate(
            rough(value), (value, row), (0, 5), textcoords="offset points", ha="center", fontsize=7
        )
    axes.set_yticks(rows, [wrapped(name, 24) for name in new.index])
    axes.set(xlim=(0, None), ylim=(len(new) - 0.5, -0.8))
    axes.set_xlabel(wrapped(labels.label(column), int(11 * width)))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    number_axis(axes.xaxis, 5 if width > 6 else 3)
    figure.legend(loc="outside lower center", ncols=3, fontsize=8)
    return figure


@chart
def change_map(stations: pd.DataFrame, column: str, lonlat: np.ndarray) -> Figure:
    """The change at existing stations, with the new ones marked."""
    xy, new = local_plane(lonlat), stations["is_new"].to_numpy(bool)
    change = stations[f"{column}_change"].to_numpy(float)
    reach = np.abs(change[~new]).max(initial=1.0)
    figure = new_figure(0.6 + 6.5 * map_aspect(xy), 8)
    axes = figure.subplots()
    name = tr("Change ({unit})", unit=labels.unit(column) or tr("passengers"))
    draw_stations(axes, xy, change * ~new, diverging=True, limits=(-reach, reach), label=name)
    for station in np.argsort(-np.abs(change * ~new))[:NAMED_ON_MAP]:
        name = wrapped(stations.index[station], 24)
        axes.annotate(
            name, xy[station], (6, 0), textcoords="offset points", fontsize=7, va="center"
        )
    if new.any():
        x, y = xy[new].T
        axes.scatter(
            x, y, 55, palette.INK, marker="D", ec="white", zorder=5, label=tr("New station")
        )
        figure.legend(loc="outside lower center")
    return figure
