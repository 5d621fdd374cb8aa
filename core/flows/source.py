"""All the input files as one view, `source`, with a text column for each role."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from . import columns
from .database import LINE_BREAK_IN_CELL, Database, literal, literals, select
from .files import find_files
from .records import Reason, first_reason
from .settings import Settings
from .sheets import Sheet, no_data, open_sheet

MOST_FILES = 5000
PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
CONDITION = re.compile(r"(?P<column>[^=!<>]+?)\s*(?P<sign>==?|!=|<>)\s*(?P<values>.*)")


@dataclass(frozen=True)
class Condition:
    column: str
    values: list[str]
    negated: bool

    def sql(self, sheet: Sheet) -> str:
        cell = f"c{columns.position(sheet, self.column, 'FILTER')}"
        texts = literals(value.lower() for value in self.values)
        test = f"lower(trim(coalesce({cell}, ''))) IN ({texts})"
        if numbers := [value for value in self.values if PLAIN_NUMBER.fullmatch(value)]:
            number = f"TRY_CAST(replace({cell}, ',', '.') AS DECIMAL(38, 9))"
            test = f"{test} OR coalesce({number} IN ({', '.join(numbers)}), false)"
        return f"{'NOT ' * self.negated}({test})"


@dataclass(frozen=True)
class Source:
    database: Database
    sheets: list[Sheet]
    positions: list[dict[str, int]]
    """For each sheet, the column of each role."""

    def has(self, role: str) -> bool:
        return role in self.positions[0]

    def header(self, role: str) -> str:
        return self.sheets[0].columns[self.positions[0][role]]

    def sample(self, role: str, progress: Progress) -> list[str]:
        """Some of a role's values from the top of each file, or from further down if need be."""
        each = max(5, 1000 // len(self.sheets))
        values = [
            value
            for sheet, positions in zip(self.sheets, self.positions, strict=True)
            for value in sheet.values(positions[role])[:each]
        ]
        if any(re.search("[1-9]", value) for value in values):
            return values
        query = select(role, "source", f"WHERE regexp_matches({role}, '[1-9]') LIMIT 1000")
        return list(self.database.frame(query, progress.without_bar())[role]) or values


def open_sheets(settings: Settings, progress: Progress, headed: bool = False) -> list[Sheet]:
    files = find_files(settings.path)
    if len(files) > MOST_FILES:
        raise RidershedError(
            tr(
                "INPUT stands for {count} files, and the limit is {limit}. Narrow the wildcard.",
                count=len(files),
                limit=MOST_FILES,
            )
        )
    expected = [name for name in settings.columns.values() if name and not name.isdecimal()]
    sheets = []
    for file, _ in progress.each(files):
        sheet = open_sheet(file, settings.encoding, settings.sheet, expected, headed)
        if sheet.sample:
            sheets.append(sheet)
        else:
            progress.warn(tr("{file} has no rows of data.", file=sheet.name))
        if len(sheet.titles) > 1 and not settings.sheet:
            progress.warn(
                tr(
                    "Only the first sheet was read. Set SHEET to read another of: {sheets}.",
                    sheets=listing(sheet.titles),
                )
            )
    if not sheets:
        raise no_data(files[0].name)
    progress.info(tr("Reading {files}.", files=listing(map(_with_encoding, sheets), 5)))
    return sheets


def read_source(
    database: Database,
    sheets: list[Sheet],
    settings: Settings,
    required: Sequence[str],
    optional: Sequence[str],
    progress: Progress,
    more_columns: Callable[[Sheet, Mapping[str, int]], list[str]] = lambda *_: [],
) -> Source:
    """Create the view `source`: a column named after each role that was found, and `reason`."""
    given = {role: settings.columns.get(role, "") for role in [*required, *optional]}
    positions = [columns.assign(sheet, given, required) for sheet in sheets]
    _require_same_roles(sheets, positions)
    chosen = (
        ", ".join(f"{role} = {sheet.columns[at]}" for role, at in found.items())
        for sheet, found in zip(sheets, positions, strict=True)
    )
    for choice in dict.fromkeys(chosen):
        progress.info(tr("Columns: {columns}.", columns=choice))

    conditions = parse_filter(settings.filter)
    queries = []
    for (sheet, part), found in zip(progress.each(sheets), positions, strict=False):
        cells = [f"c{at} AS {role}" for role, at in found.items()] + more_columns(sheet, found)
        cells.append(f"{_row_reason(sheet, found, conditions)} AS reason")
        queries.append(select(", ".join(cells), database.scan(sheet, part)))
    database.view("source", _union(queries))
    return Source(database, sheets, positions)


def parse_filter(text: str) -> list[Condition]:
    """Conditions such as `DAY_TYPE=WEEKDAY; mode=metro|tram; fare!=0`, which must all hold."""
    conditions = []
    entries = re.split(r"[;；\n]|(?:[,，]| (?i:and) )(?=[^,，;=]+=)", text.replace("＝", "="))
    for entry in filter(None, map(str.strip, entries)):
        parts = CONDITION.fullmatch(entry)
        if not parts:
            raise RidershedError(
                tr(
                    "FILTER: '{entry}' is not a condition. Write conditions as in "
                    "DAY_TYPE=WEEKDAY; mode=metro|tram; fare!=0.",
                    entry=entry,
                )
            )
        values = split_values(parts["values"]) or [""]
        conditions.append(Condition(parts["column"].strip("\"'"), values, parts["sign"][0] != "="))
    return conditions


def split_values(text: str) -> list[str]:
    values = (value.strip().strip("\"'") for value in re.split(r"[|,;，；、]", text))
    return [value for value in values if value]


def _row_reason(sheet: Sheet, positions: Mapping[str, int], conditions: list[Condition]) -> str:
    cells = [f"c{at}" for at in range(len(sheet.columns))]
    first = next(iter(positions.values()))
    # The cheap test of one cell spares almost every row the test of all.
    blank = f"(c{first} IS NULL OR c{first} < '!') AND trim(concat({', '.join(cells)})) = ''"
    if sheet.header:
        repeated = (f"c{at} = {literal(sheet.header[at])}" for at in positions.values() if at)
        blank = f"({blank}) OR ({' AND '.join(repeated)})"
    kept = " AND ".join(condition.sql(sheet) for condition in conditions)
    reason = first_reason(
        {
            Reason.BLANK: blank,
            Reason.MALFORMED: "surplus >= '!'",
            Reason.FILTERED: kept and f"NOT ({kept})",
        }
    )
    if not sheet.delimiter:
        return reason
    # A quote that is never closed swallows the rest of the file into the row's last cell.
    swallowed = f"contains(coalesce({', '.join(reversed(cells))}), chr(10))"
    return f"CASE WHEN {swallowed} THEN error('{LINE_BREAK_IN_CELL}') ELSE {reason} END"


def _union(queries: list[str]) -> str:
    """A balanced union, since a chain of a year's files would nest too deep."""
    if len(queries) == 1:
        return queries[0]
    half = len(queries) // 2
    return f"({_union(queries[:half])}) UNION ALL ({_union(queries[half:])})"


def _require_same_roles(sheets: list[Sheet], positions: list[dict[str, int]]) -> None:
    for sheet, found in zip(sheets, positions, strict=True):
        if differing := found.keys() ^ positions[0].keys():
            raise RidershedError(
                tr(
                    "Only one of {first} and {second} has a column for {roles}. Give the files "
                    "the same columns, or import them separately.",
                    first=sheets[0].name,
                    second=sheet.name,
                    roles=listing(sorted(differing)),
                )
            )


def _with_encoding(sheet: Sheet) -> str:
    encoding = sheet.encoding.removesuffix("-sig")
    return f"{sheet.name} ({encoding})" if encoding else sheet.name
