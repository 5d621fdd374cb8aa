"""One look for every figure, applied without touching other plugins' matplotlib settings."""

import functools
import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure

from ..palette import GRID, INK, MUTED

Arguments = ParamSpec("Arguments")

PAGE_WIDTH = 9.0
"""Inches; a figure of this width fills the report's column."""

CHINESE_FONTS = (
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans SC"),
    *("Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei", "SimHei"),
    "Arial Unicode MS",
)

# matplotlib's settings are global, and tasks draw on several threads.
_drawing = threading.RLock()


@contextmanager
def themed() -> Iterator[None]:
    with _drawing, mpl.rc_context(_settings()):
        yield


def chart(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Decorate a function that builds a figure, so that it builds it in the theme."""

    @functools.wraps(draw)
    def draw_themed(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with themed():
            return draw(*args, **kwargs)

    return draw_themed


def new_figure(height: float, width: float = PAGE_WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def render(figure: Figure, file_format: str, dpi: int = 300) -> bytes:
    """The figure as `png`, `svg` or `pdf`, with no date in it, so that reruns are identical."""
    undated: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    image = io.BytesIO()
    with themed():
        figure.savefig(image, format=file_format, dpi=dpi, metadata=undated.get(file_format))
    return image.getvalue()


@functools.cache
def _settings() -> dict[Any, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    chinese = [name for name in CHINESE_FONTS if name in installed][:1]
    return {
        "font.family": ["DejaVu Sans", *chinese, "sans-serif"],
        "font.size": 9,
        # Users' names may hold dollar signs.
        "text.parse_math": False,
        "text.usetex": False,
        "text.color": INK,
        "figure.facecolor": "white",
        "axes.facecolor": "white",
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-5, 9),
        "grid.color": GRID,
        "grid.linewidth": 0.6,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "ridershed",
    }
