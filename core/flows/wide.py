"""Read the wide layout, which has a column of counts for each time bin."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from . import columns, timeforms
from .bins import Bin, parse_bin
from .counts import TOTAL, blank_as_zero, count_records, date_role, start_sql
from .database import Database, literals, select
from .headers import fold_header
from .numbers import number_sql
from .records import Reason, Records
from .settings import Settings
from .sheets import NUMBER_OR_TIME, Sheet
from .source import open_sheets, read_source
from .times import TimeReader

PART_OF_DAY = re.compile(
    r"^(am|pm|other|late)$|peak|early|morning|midday|noon|evening|night|[高平]峰|[早午晚夜]间"
)


def read_wide(database: Database, settings: Settings, progress: Progress, mark: str) -> Records:
    bins: dict[str, Bin] = {}

    def count_columns(sheet: Sheet, roles: Mapping[str, int]) -> list[str]:
        free = {at: name for at, name in enumerate(sheet.header) if at not in roles.values()}
        own = _bins(sheet, free, settings)
        bins.update({free[at]: span for at, span in own.items()})
        rest = {at: name for at, name in free.items() if at not in own}
        totals, untimed = _other_counts(sheet, rest, progress)
        return [
            f"[{literals(free[at] for at in own)}] AS labels",
            f"{_list(own)} AS binned",
            f"{_list(totals[:1])} AS total",
            f"{_list(untimed)} AS untimed",
        ]

    sheets = open_sheets(settings, progress.part(0, 0.1), headed=True)
    roles = ["ORIGIN", "DESTINATION"], ["DATE", "DAY_TYPE"]
    source = read_source(database, sheets, settings, *roles, progress.part(0.1, 0.5), count_columns)
    database.view("cells", select("*, unnest(labels) AS HOUR, unnest(binned) AS COUNT", "source"))
    every = select("unnest(binned || total || untimed) AS COUNT", "source")
    number = number_sql(database, f"({every})", "COUNT", mark, sheets, progress.part(0.5, 0.8))
    times = TimeReader(source, date_role(source, progress), settings, progress.without_bar())
    moment, trips = times.on_date(start_sql(bins)), blank_as_zero("COUNT", number)
    records = count_records(source, settings, moment, "cells", trips, "", progress)

    # Trips beyond the bins belong to the day, but to none of its periods.
    total, binned, untimed = (
        f"list_sum(list_transform({cells}, lambda COUNT: {number}))"
        for cells in ("total", "binned", "untimed")
    )
    beyond = f"coalesce(round({total} - coalesce({binned}, 0), 6), {untimed})"
    day = count_records(source, settings, times.day("DATE"), "source", beyond, "", progress)
    extra = select("* REPLACE (0 AS rows)", f"({day.query})", "WHERE trips > 0")
    rows = select("count(*)", "source", f"WHERE reason > {Reason.BLANK.value}")
    return replace(
        records,
        query=f"{records.query} UNION ALL {extra}",
        bins=list(bins.values()),
        file_rows=database.number(rows, progress.part(0.8, 1)),
    )


def _list(positions: Iterable[int]) -> str:
    return f"[{', '.join(f'c{at}' for at in positions)}]::VARCHAR[]"


def _bins(sheet: Sheet, headers: Mapping[int, str], settings: Settings) -> dict[int, Bin]:
    bins = {at: span for at, name in headers.items() if (span := parse_bin(name, settings))}
    if not bins:
        raise RidershedError(
            tr(
                "No header of {file} is a time of day, such as 7 or 07:00-08:00, or a name in "
                "PERIODS. Rename the columns or choose another LAYOUT. The columns are: {columns}.",
                file=sheet.name,
                columns=columns.describe(sheet),
            )
        )
    return bins


def _other_counts(
    sheet: Sheet, headers: Mapping[int, str], progress: Progress
) -> tuple[list[int], list[int]]:
    """The columns of totals, and those of parts of the day that PERIODS does not define."""
    totals = [at for at, name in headers.items() if timeforms.has(TOTAL, fold_header(name))]
    untimed = [at for at, name in headers.items() if PART_OF_DAY.search(fold_header(name))]
    unread = [
        name
        for at, name in headers.items()
        if at not in (*totals, *untimed) and any(map(NUMBER_OR_TIME.fullmatch, sheet.values(at)))
    ]
    if untimed:
        names = listing(headers[at] for at in untimed)
        progress.info(tr("These columns count only in all_day: {columns}.", columns=names))
    if unread:
        progress.warn(
            tr(
                "These columns were not read, because their headers are neither times nor names "
                "in PERIODS: {columns}.",
                columns=listing(unread),
            )
        )
    return totals, untimed
