"""Read the long layout, with one count a row, and what all layouts of counts share."""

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
from .numbers import number_sql
from .records import Reason, Records, first_reason
from .settings import Settings
from .source import Source, open_sheets, parse_filter, read_source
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
MONTH = re.compile(r"(19|20)\d\d[-/.年]?\d\d?月?")
NOTHING = "('', '-', '–', '—')"
MOST_LABELS = 3000


def read_long(database: Database, settings: Settings, progress: Progress, mark: str) -> Records:
    required, optional = ["ORIGIN", "DESTINATION", "COUNT"], ["HOUR", "DATE", "DAY_TYPE"]
    sheets = open_sheets(settings, progress.part(0, 0.1))
    source = read_source(database, sheets, settings, required, optional, progress.part(0.1, 0.5))
    roles = ["HOUR", *date_role(source, progress)]
    times = TimeReader(source, roles, settings, progress.part(0.5, 0.6))
    trips = number_sql(database, "source", "COUNT", mark, source.sheets, progress.part(0.6, 0.8))
    bins: dict[str, Bin] = {}
    if not source.has("HOUR") or _holds_stamps(source, settings, progress):
        moment = times.moment("HOUR")
    else:
        bins = _labelled_bins(source, settings, progress.part(0.8, 1))
        moment = times.on_date(start_sql(bins)) if bins else times.day("DATE")
    is_total = timeforms.matches("HOUR", TOTAL) if bins else ""
    records = count_records(source, settings, moment, "source", trips, is_total, progress)
    return replace(records, bins=list(bins.values()))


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


def count_records(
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
    totals.append("coalesce(origin, destination) IS NULL")
    reason = count_reason(
        " OR ".join(filter(None, [*totals, is_total])),
        "" if dated else _other_day_type(source, settings, progress),
    )
    cells = (
        f"origin, destination, {moment.valid('seconds')} AS entered, NULL::BIGINT AS exited, "
        f"{moment.timed} AS timed, trips, 1 AS rows, {reason} AS reason"
    )
    return Records(select(cells, f"({timed})"), dated, moment.timed, False, moment.assumed_utc)


def date_role(source: Source, progress: Progress) -> list[str]:
    """A column of months, such as 2020-01, gives no dates."""
    values = source.sample("DATE", progress) if source.has("DATE") else []
    return [] if all(map(MONTH.fullmatch, values)) else ["DATE"]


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


def start_sql(bins: Mapping[str, Bin]) -> str:
    starts = [60 * start for start, _ in bins.values()]
    return f"{starts}[list_position([{literals(bins)}], HOUR)]::BIGINT"
