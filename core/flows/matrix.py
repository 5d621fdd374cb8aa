"""Read origin-destination matrices, with their titles, totals and notes."""

from __future__ import annotations

import re
from collections import Counter

import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from .counts import TOTAL, blank_as_zero, count_reason
from .database import Database, select
from .matching import fold
from .numbers import number_sql
from .records import Reason, Records
from .settings import Settings
from .sheets import MOST_TITLE_ROWS, NUMBER_OR_TIME, Row, Sheet, padded
from .source import open_sheets

MOST_STATIONS = 2000
MOST_LABEL_COLUMNS = 4
MARGIN = re.compile(rf"{TOTAL}|^(entries|exits)$|^totals?\b|\btotals?$|[合总]计$", re.IGNORECASE)
END_WORDS = re.compile(
    r"(?P<origins>\b(?:entry|entries|origins?|from|o)\b|进站|起点|出发)|"
    r"(?P<destinations>\b(?:exits?|dest(?:inations?)?|to|d)\b|出站|终点|到达)",
    re.IGNORECASE,
)


def read_matrix(
    database: Database, settings: Settings, progress: Progress, mark: str, rows_are: str
) -> Records:
    if settings.filter:
        raise RidershedError(tr("FILTER cannot apply to a matrix. Clear it."))
    sheets = open_sheets(settings, progress.part(0, 0.3))
    grids = [_cells(sheet, rows_are, part) for sheet, part in progress.part(0.3, 0.8).each(sheets)]
    database.connection.register("grid", pd.concat([cells for cells, _ in grids]))
    number = number_sql(database, "grid", "cell", mark, sheets, progress.part(0.8, 1))
    counted = select(
        f"*, {blank_as_zero('cell', number)} AS trips, {Reason.KEPT.value} AS reason", "grid"
    )
    columns = (
        "origin, destination, 0 AS entered, NULL::BIGINT AS exited, false AS timed, trips, "
        f"1 AS rows, {count_reason('is_total')} AS reason"
    )
    rows = sum(count for _, count in grids)
    return Records(select(columns, f"({counted})"), False, False, bins=[], file_rows=rows)


def _cells(sheet: Sheet, rows_are: str, progress: Progress) -> tuple[pd.DataFrame, int]:
    """One record for each cell of the matrix, and the number of its rows."""
    rows = _grid(sheet, progress)
    top, left = _corner(rows, sheet)
    across = {at: name for at, name in enumerate(rows[top]) if at > left and name}
    known = set(map(fold, across.values()))
    # Notes and a second line of headers have no counts; a quiet station has its column.
    body = [
        row
        for row in rows[top + 1 :]
        if row[left]
        and (fold(row[left]) in known or any(NUMBER_OR_TIME.fullmatch(row[at]) for at in across))
    ]
    down = [row[left] for row in body]
    _require_once_each(down, sheet)
    _require_once_each(list(across.values()), sheet)
    if rows_are == "auto":
        rows_are = _rows_by_label(rows[top][left], rows[top - 1][left] if top else "")
    ends = ["origin", "destination"][:: 1 if rows_are == "origins" else -1]
    progress.info(
        tr("The rows of {file} are read as origins.", file=sheet.name)
        if rows_are == "origins"
        else tr("The rows of {file} are read as destinations.", file=sheet.name)
    )
    cells = pd.MultiIndex.from_product([down, list(across.values())], names=ends).to_frame(False)
    cells["cell"] = [row[at] for row in body for at in across]
    margins = [name for name in [*down, *across.values()] if MARGIN.search(name)]
    cells["is_total"] = cells[ends].isin(margins).any(axis=1)
    return cells.astype(dict.fromkeys([*ends, "cell"], object)), len(body)


def _grid(sheet: Sheet, progress: Progress) -> list[Row]:
    if sheet.file.suffix == ".parquet":
        raise _no_matrix(sheet)
    rows: list[Row] = []
    for row in filter(any, sheet.rows()):
        progress.check()
        rows.append(row)
        if len(rows) > MOST_STATIONS + MOST_TITLE_ROWS:
            raise _no_matrix(sheet)
    width = max(map(len, rows))
    if len(rows[0]) == width - 1 and rows[0][0] == rows[1][0]:
        rows[0].insert(0, "")  # R writes no corner cell.
    return [padded(row, width) for row in rows]


def _corner(rows: list[Row], sheet: Sheet) -> tuple[int, int]:
    """The row and the column of labels: those that have the most names in common."""

    def shared(corner: tuple[int, int]) -> int:
        top, left = corner
        down = {fold(row[left]) for row in rows[top + 1 :] if row[left]}
        return len(down.intersection(map(fold, rows[top][left + 1 :])))

    tops = range(min(len(rows), MOST_TITLE_ROWS))
    lefts = range(min(len(rows[0]), MOST_LABEL_COLUMNS))
    top, left = max(((top, left) for top in tops for left in lefts), key=shared)
    if shared((top, left)) < max(2, sum(map(bool, rows[top][left + 1 :])) / 4):
        raise _no_matrix(sheet)
    return top, left


def _rows_by_label(corner: str, above: str) -> str:
    """In a corner such as `from \\ to`, the first word names the rows."""
    # A long text above the corner is a title, which says nothing about the rows.
    for label in [corner, above if re.fullmatch(r"\w+( stations?)?", above, re.I) else ""]:
        if found := END_WORDS.search(label.replace("_", " ")):
            return str(found.lastgroup)
    return "origins"


def _require_once_each(names: list[str], sheet: Sheet) -> None:
    counts = Counter(name for name in names if not MARGIN.search(name))
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise RidershedError(
            tr(
                "{file} lists {stations} more than once. Keep one matrix on a sheet, with one "
                "row and one column for each station.",
                file=sheet.name,
                stations=listing(repeated, 4),
            )
        )


def _no_matrix(sheet: Sheet) -> RidershedError:
    return RidershedError(
        tr(
            "No matrix was found in {file}. It must be a CSV or xlsx sheet with the same stations "
            "across the top and down the side, {limit} at most. Check LAYOUT and SHEET.",
            file=sheet.name,
            limit=f"{MOST_STATIONS:,}",
        )
    )
