"""Read files of counts: long, with one count a row, or wide, with a column for each time bin."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from . import columns, timeforms
from .bins import Bin, parse_bin
from .database import Database, literals, select
from .headers import fold_header
from .numbers import number_sql
from .records import Reason, Records, first_reason
from .settings import Settings
from .sheets import NUMBER_OR_TIME, Sheet
from .source import Source, parse_filter, read_source
from .timeforms import DAY
from .times import Moment, TimeReader

TOTAL = (
    r"^\s*((grand|sub|daily)[ -]?)?(totals?|sum|all([ _]?(day|stations))?|daily|"
    r"合计|总计|小计|总和|全天|全日|합계|총계)\s*[:：]?\s*$"
)
DAY_TYPES = {
    "weekdays": r"^\s*(week ?day|work|mon|tue|wed|thu|fri|工作日|平日)",
    "weekends": r"^\s*(week ?end|sat|sun|周末|双休|休息日|非工作日)|holiday|假日",
}
NOTHING = "('', '-', '–', '—')"
MOST_LABELS = 3000


def read_long(database: Database, settings: Settings, progress: Progress, mark: str) -> Records:
    required, optional = ["ORIGIN", "DESTINATION", "COUNT"], ["HOUR", "DATE", "DAY_TYPE"]
    source = read_source(database, settings, required, optional, progress.part(0, 0.5))
    times = TimeReader(source, ["HOUR", "DATE"], settings, progress.part(0.5, 0.6))
    trips = number_sql(database, "source", "COUNT", mark, source.sheets, progress.part(0.6, 0.8))
    bins: dict[str, Bin] = {}
    if not source.has("HOUR") or _holds_stamps(source, settings, progress):
        moment = times.moment("HOUR")
    else:
        bins = _labelled_bins(source, settings, progress.part(0.8, 1))
        moment = times.on_date(_start_sql(bins)) if bins else times.day("DATE")
    is_total = timeforms.matches("HOUR", TOTAL) if bins else ""
    records = _records(source, settings, moment, "source", trips, is_total, progress)
    return replace(records, bins=list(bins.values()))


def read_wide(database: Database, settings: Settings, progress: Progress, mark: str) -> Records:
    bins: dict[str, Bin] = {}

    def unpivoted(sheet: Sheet, roles: Mapping[str, int]) -> list[str]:
        own, total = _bin_columns(sheet, roles, settings, progress)
        bins.update({sheet.columns[at]: span for at, span in own.items()})
        return [
            f"[{literals(sheet.columns[at] for at in own)}] AS labels",
            f"[{', '.join(f'c{at}' for at in own)}] AS counts",
            f"{'NULL::VARCHAR' if total is None else f'c{total}'} AS total",
        ]

    source = read_source(
        database,
        settings,
        ["ORIGIN", "DESTINATION"],
        ["DATE", "DAY_TYPE"],
        progress.part(0, 0.5),
        unpivoted,
    )
    database.view("cells", select("*, unnest(labels) AS HOUR, unnest(counts) AS COUNT", "source"))
    number = number_sql(database, "cells", "COUNT", mark, source.sheets, progress.part(0.5, 0.8))
    trips = blank_as_zero("COUNT", number)
    times = TimeReader(source, ["DATE"], settings, progress.without_bar())
    moment = times.on_date(_start_sql(bins))
    records = _records(source, settings, moment, "cells", trips, "", progress)

    # What a total holds beyond the bins belongs to the day, but to none of its periods.
    binned = f"list_sum(list_transform(counts, lambda COUNT: {number}))"
    database.view("totals", select(f"*, total AS COUNT, {binned} AS binned", "source"))
    rest = f"{number} - coalesce(binned, 0)"
    beyond = f"({select('*', 'totals', f'WHERE {rest} > 1e-6 * binned OR binned IS NULL')})"
    day = _records(source, settings, times.day("DATE"), beyond, rest, "", progress).query
    extra = select("* REPLACE (0 AS rows)", f"({day})", "WHERE trips > 0")
    rows = select("count(*)", "source", f"WHERE reason > {Reason.BLANK.value}")
    return replace(
        records,
        query=f"{records.query} UNION ALL {extra}",
        bins=list(bins.values()),
        file_rows=int(database.frame(rows, progress.part(0.8, 1)).iloc[0, 0]),
    )


def blank_as_zero(cell: str, number: str) -> str:
    """In a grid, an empty cell or a dash means that nobody travelled."""
    return f"CASE WHEN trim(coalesce({cell}, '')) IN {NOTHING} THEN 0 ELSE {number} END"


def count_reason(is_total: str, other_day: str = "") -> str:
    """SQL for the reason of a record that has `trips`, and perhaps a `reason` already."""
    conditions = {
        Reason.TOTAL: is_total,
        Reason.BAD_COUNT: "NOT coalesce(trips BETWEEN 0 AND 1e12, false)",
        Reason.OTHER_DAY: other_day,
    }
    return first_reason(conditions, "reason")


def _records(
    source: Source,
    settings: Settings,
    moment: Moment,
    table: str,
    trips: str,
    is_total: str,
    progress: Progress,
) -> Records:
    timed = select(f"*, {moment.sql} AS seconds, {trips} AS trips", table)
    dated = moment.dated and not _dates_are_months(source, settings, timed, progress)
    totals = [timeforms.matches(end, TOTAL) for end in ("origin", "destination")]
    reason = count_reason(
        " OR ".join(filter(None, [*totals, is_total])),
        "" if dated else _other_day_type(source, settings, progress),
    )
    cells = (
        f"origin, destination, {moment.valid('seconds')} AS entered, NULL::BIGINT AS exited, "
        f"{moment.timed} AS timed, trips, 1 AS rows, {reason} AS reason"
    )
    return Records(select(cells, f"({timed})"), dated, moment.timed, False, moment.assumed_utc)


def _dates_are_months(source: Source, settings: Settings, timed: str, progress: Progress) -> bool:
    """Whether the user gave a count of days for totals that are dated on the first of a month."""
    if settings.days.count is None:
        return False
    query = select(f"DISTINCT (seconds // {DAY})::INTEGER AS day", f"({timed})")
    days = source.database.frame(query, progress.without_bar())["day"].dropna().to_numpy(int)
    dates = days.astype("datetime64[D]")
    return bool((dates == dates.astype("datetime64[M]")).all())


def _other_day_type(source: Source, settings: Settings, progress: Progress) -> str:
    """Without dates, DAYS chooses by the day-type column, unless the filter already does."""
    if not source.has("DAY_TYPE") or settings.days.kind == "all":
        return ""
    sheet, at = source.sheets[0], source.positions[0]["DAY_TYPE"]
    conditions = parse_filter(settings.filter)
    if any(columns.position(sheet, each.column, "FILTER") == at for each in conditions):
        return ""
    other = "weekends" if settings.days.kind == "weekdays" else "weekdays"
    return timeforms.matches("DAY_TYPE", DAY_TYPES[other])


def _holds_stamps(source: Source, settings: Settings, progress: Progress) -> bool:
    forms = f"{timeforms.ANY_DATE}|{timeforms.COMPACT_STAMP}|{timeforms.EPOCH}"
    values = source.sample("HOUR", progress)
    is_counted = re.search("minutes|seconds", settings.time_format, re.IGNORECASE)
    return bool(is_counted) or sum(timeforms.has(forms, v) for v in values) > len(values) / 2


def _labelled_bins(source: Source, settings: Settings, progress: Progress) -> dict[str, Bin]:
    clauses = f"WHERE reason = {Reason.KEPT.value} AND trim(HOUR) <> '' GROUP BY 1 ORDER BY 2 DESC"
    query = select("HOUR, count(*) AS rows", "source", f"{clauses}, 1 LIMIT {MOST_LABELS}")
    rows = source.database.frame(query, progress).set_index("HOUR")["rows"]
    rows = rows[[not timeforms.has(TOTAL, label) for label in rows.index]]
    bins = {label: span for label in rows.index if (span := parse_bin(label, settings))}
    unknown = rows.drop(list(bins))
    if unknown.sum() > max(0.05 * rows.sum(), 1) or (len(unknown) and not bins):
        private = source.positions[0]["HOUR"] in columns.private_columns(source.sheets[0])
        raise RidershedError(
            tr(
                "HOUR: column '{column}' holds {values}, which are not times of day. Write them "
                "as in 7, 07:15 or 07:00-08:00, or define them as names in PERIODS.",
                column=source.header("HOUR"),
                values=columns.MASK if private else listing(unknown.index, 5),
            )
        )
    return bins


def _start_sql(bins: Mapping[str, Bin]) -> str:
    starts = [60 * start for start, _ in bins.values()]
    return f"{starts}[list_position([{literals(bins)}], HOUR)]::BIGINT"


def _bin_columns(
    sheet: Sheet, roles: Mapping[str, int], settings: Settings, progress: Progress
) -> tuple[dict[int, Bin], int | None]:
    """The columns whose headers are time bins, and the column of totals if there is one."""
    free = {at: name for at, name in enumerate(sheet.header) if at not in roles.values()}
    bins = {at: span for at, name in free.items() if (span := parse_bin(name, settings))}
    if not bins:
        raise RidershedError(
            tr(
                "No header of {file} is a time of day, such as 7 or 07:00-08:00, or a name in "
                "PERIODS. Rename the columns or choose another LAYOUT. The columns are: {columns}.",
                file=sheet.name,
                columns=columns.describe(sheet),
            )
        )
    totals = [at for at, name in free.items() if timeforms.has(TOTAL, fold_header(name))]
    numeric = [
        name
        for at, name in free.items()
        if at not in (*bins, *totals) and any(map(NUMBER_OR_TIME.fullmatch, sheet.values(at)))
    ]
    if numeric:
        progress.warn(
            tr(
                "These columns were not read, because their headers are neither times nor names "
                "in PERIODS: {columns}.",
                columns=listing(numeric),
            )
        )
    return bins, next(iter(totals), None)
