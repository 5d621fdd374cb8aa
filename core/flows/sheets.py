"""One table in a file: its delimiter, where its header is, and its first rows."""

from __future__ import annotations

import codecs
import csv
import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from ..errors import RidershedError
from ..language import tr
from .files import WORKBOOKS, DataFile, damaged, workbook_rows
from .headers import roles_of

Row = list[str]

DELIMITERS = "\t;,|"
SAMPLE_LINES = 500
LONGEST_LINE = 100_000
MOST_TITLE_ROWS = 40
NUMBER_OR_TIME = re.compile(r"[-+]?\d[\d\s.,:/T+Z-]*|.*\d:\d\d.*")
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")


@dataclass(frozen=True)
class Sheet:
    file: DataFile
    header: Row
    """Empty if the file has none."""
    sample: list[Row]
    """The first rows under the header, all of the table's width."""
    start: int = 0
    """How many rows come before the first row of data."""
    encoding: str = ""
    delimiter: str = ""
    title: str = ""
    """The name of a workbook's sheet."""
    titles: list[str] = field(default_factory=list)
    cells: list[Row] | None = None
    """A workbook's rows, which can only be read all at once."""

    @property
    def name(self) -> str:
        return f"{self.file.name} [{self.title}]" if self.title else self.file.name

    @property
    def columns(self) -> list[str]:
        """The headers, or numbers from 1 where there are none."""
        names = self.header or [""] * len(self.sample[0])
        return [name or str(number) for number, name in enumerate(names, 1)]

    def values(self, position: int) -> list[str]:
        return [row[position] for row in self.sample if row[position]]

    def rows(self) -> Iterator[Row]:
        """Every row, titles and header included."""
        if self.cells is not None:
            yield from ([cell.strip() for cell in row] for row in self.cells)
            return
        with self.file.text(self.encoding) as text:
            yield from _split(text, self.delimiter, self.name)


def open_sheet(
    file: DataFile,
    encoding: str = "",
    title: str = "",
    expected: Collection[str] = (),
    headed: bool = False,
) -> Sheet:
    """Look at the top of a file.

    Column names that the user `expected` help to find its header. A `headed` file has one even
    if it is made of numbers.
    """
    if file.suffix == ".parquet":
        from .database import parquet_sample

        return Sheet(file, *parquet_sample(file, SAMPLE_LINES))
    if file.suffix in WORKBOOKS:
        title, titles, cells = workbook_rows(file, title)
        sheet = Sheet(file, [], [], title=title, titles=titles, cells=cells)
        return _with_header(sheet, list(islice(sheet.rows(), SAMPLE_LINES)), expected, headed)
    encoding = _codec(encoding or file.encoding())
    with file.text(encoding) as text:
        lines = list(islice(iter(lambda: text.readline(LONGEST_LINE), ""), SAMPLE_LINES))
    splits = {mark: list(_split(lines, mark, file.name)) for mark in DELIMITERS}
    if not any(map(_regularity, splits.values())) and file.suffix != ".csv":
        splits[" "] = list(_split(lines, " ", file.name))
    delimiter = max(splits, key=lambda mark: _regularity(splits[mark]))
    sheet = Sheet(file, [], [], encoding=encoding, delimiter=delimiter)
    return _with_header(sheet, splits[delimiter], expected, headed)


def no_data(name: str) -> RidershedError:
    return RidershedError(
        tr("{file} has no rows of data. Choose another file or sheet.", file=name)
    )


def padded(row: Row, width: int) -> Row:
    return row[:width] + [""] * (width - len(row))


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except LookupError:
        raise RidershedError(
            tr(
                "ENCODING '{encoding}' is unknown. Leave it blank, or use a name such as utf-8, "
                "gbk, cp949 or cp1252.",
                encoding=encoding,
            )
        ) from None
    return "utf-8-sig" if name in ("utf-8", "ascii") else name


def _split(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "):
            yield [cell.strip().lstrip("\ufeff") for cell in row]
    except csv.Error as error:
        raise damaged(name, error) from None


def _regularity(rows: list[Row]) -> int:
    """The cells in rows of the commonest width, which the true delimiter makes the most of."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max((width * count for width, count in widths.items()), default=0)


def _with_header(sheet: Sheet, rows: list[Row], expected: Collection[str], headed: bool) -> Sheet:
    if not any(map(any, rows)):
        return sheet
    top, is_header = _top_row(rows, {name.casefold() for name in expected})
    is_header |= headed
    start = top + is_header
    body = [row for row in rows[start:] if any(row)]
    usual = statistics.median_high(map(_used_width, body)) if body else 0
    width = max(_used_width(rows[top]), usual)
    if not is_header:
        width = max(width, len(rows[top]))
    header = padded(rows[top], width) if is_header else []
    return replace(sheet, header=header, sample=[padded(row, width) for row in body], start=start)


def _used_width(row: Row) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell), default=0)


def _top_row(rows: list[Row], expected: set[str]) -> tuple[int, bool]:
    """The table's first row below any titles, and whether it is a header."""

    def known_names(row: Row) -> int:
        if any(DATE.match(cell) for cell in row):
            return 0
        # O and D may be headers, but they may as well be stations.
        usual = {cell for cell in row if len(cell.encode()) > 1 and roles_of(cell)}
        return len(usual | {cell for cell in row if cell.casefold() in expected})

    known = [known_names(row) for row in rows[:MOST_TITLE_ROWS]]
    if max(known) >= 2 and known.count(max(known)) <= max(len(known) / 2, 1):
        return known.index(max(known)), True
    filled = [sum(map(bool, row)) for row in rows]
    usual = statistics.median_high(count for count in filled if count)
    top = next(at for at, count in enumerate(filled) if count >= min(usual, max(usual * 0.6, 3)))
    return top, not any(NUMBER_OR_TIME.fullmatch(cell) for cell in rows[top])
