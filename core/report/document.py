"""A self-contained HTML report, built block by block. All text is escaped."""

import base64
import math
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from .. import language
from ..language import tr
from ..progress import Progress
from ..versions import library_versions
from .theme import render

TEMPLATE = Path(__file__).with_name("report.html")
SCREEN_DPI = 150


class Report:
    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title = title
        self.subtitle = subtitle
        self.blocks: list[dict[str, Any]] = []
        self._figures: list[tuple[str, Figure]] = []

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def subheading(self, text: str) -> None:
        self._add("subheading", text=text)

    def paragraph(self, text: str) -> None:
        self._add("paragraph", text=text)

    def findings(self, sentences: Iterable[str]) -> None:
        self._add("findings", sentences=list(sentences))

    def cautions(self, sentences: Iterable[str]) -> None:
        """Warnings about the data. Nothing is shown if there are none."""
        self._add("cautions", sentences=list(sentences))

    def figure(self, figure: Figure, caption: str, name: str = "figure") -> None:
        self._figures.append((name, figure))
        image = base64.b64encode(render(figure, "svg", SCREEN_DPI)).decode()
        self._add("figure", image=image, caption=caption)

    def table(self, rows: pd.DataFrame, caption: str = "", folded: bool = False) -> None:
        """A table whose column names are its headers. A folded one opens on a click."""
        numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in rows.dtypes]
        cells = [[cell_text(value) for value in row] for row in rows.itertuples(index=False)]
        headers = list(rows.columns)
        self._add(
            "table", headers=headers, numeric=numeric, rows=cells, caption=caption, folded=folded
        )

    def settings(
        self, settings: Mapping[str, object], versions: Mapping[str, str] | None = None
    ) -> None:
        """The closing section: what is needed to repeat the run."""
        self.heading(tr("Settings and versions"))
        versions = versions or library_versions()
        entries = {name: cell_text(value) for name, value in settings.items()}
        entries[tr("Software")] = ", ".join(f"{name} {v}" for name, v in versions.items())
        self._add("settings", entries=entries)

    def html(self) -> str:
        templates = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        template = templates.from_string(TEMPLATE.read_text("utf-8"))
        return template.render(report=self, language=language.current())

    def figure_files(self, file_format: str, progress: Progress) -> dict[str, bytes]:
        """Each figure at publication quality, under a numbered file name."""
        files: dict[str, bytes] = {}
        for (name, figure), _ in progress.each(self._figures):
            stem = re.sub(r"\W+", "_", name)[:80]
            files[f"{len(files) + 1:02}_{stem}.{file_format}"] = render(figure, file_format)
        return files

    def _add(self, kind: str, **content: Any) -> None:
        self.blocks.append({"kind": kind, **content})


def number(value: float, digits: int = 3) -> str:
    """A number for readers: about this many significant digits, and never an exponent."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{min(decimals, 6)}f}".replace("-", "−")


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    if pd.isna(value):
        return "–"
    if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
        return f"{int(value):,}".replace("-", "−")
    return number(float(value)) if isinstance(value, Real) else str(value)
