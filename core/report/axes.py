"""Axes that several model charts share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from .. import labels, palette
from ..boosting.model import Model
from .wording import multiplier

ROUND_MULTIPLIERS = (
    (0.9, 0.95, 0.98, 1, 1.02, 1.05, 1.1),
    (0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4),
    (0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.25, 1.5, 2, 2.5, 3),
    (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10),
    (0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10, 20, 50),
    (0.01, 0.1, 0.3, 1, 3, 10, 100),
)


def effect_axis(axis: Axis, multiplicative: bool, most: int = 6) -> None:
    """Label an axis of raw scores: with round multipliers if they are logs, or else plainly."""
    if not multiplicative:
        number_axis(axis)
        return
    low, high = axis.get_view_interval()
    for candidates in ROUND_MULTIPLIERS:
        ticks = np.log(candidates)
        inside = ticks[(ticks >= low) & (ticks <= high)]
        if len(inside) <= most and ticks[0] - 0.1 < low and high < ticks[-1] + 0.1:
            break
    axis.set_major_locator(FixedLocator(inside.tolist()))
    axis.set_major_formatter(FuncFormatter(lambda raw, _: multiplier(np.exp(raw))))


def number_axis(axis: Axis, ticks: int = 4) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}".replace("-", "−")))


def target_heading(axes: Axes, model: Model, target: str) -> None:
    """The target's name as the title, with a dot in its period's colour."""
    periods = [name if model.of_pairs else name.rpartition("_")[0] for name in model.targets]
    colour = palette.period_colour(periods[list(model.targets).index(target)], periods)
    title = axes.set_title(labels.title(target), fontsize=9)
    axes.annotate(
        "●", (0, 0.55), (-2, 0), title, "offset points", color=colour, ha="right", va="center"
    )
