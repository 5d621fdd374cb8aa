"""Read files that have one row for each trip."""

from ..progress import Progress
from .database import Database, select
from .records import Records
from .settings import Settings
from .source import open_sheets, read_source
from .timeforms import DAY
from .times import TimeReader

REQUIRED = ("ORIGIN", "DESTINATION")
TIMES = ("ENTRY_TIME", "EXIT_TIME", "DATE", "EXIT_DATE")


def read_trips(database: Database, settings: Settings, progress: Progress) -> Records:
    # A file that gives only the date of each trip is read if the user names that column.
    needs_time = not settings.columns.get("DATE")
    required = [*REQUIRED, *TIMES[:needs_time]]
    sheets = open_sheets(settings, progress.part(0, 0.1))
    optional = TIMES[needs_time:]
    source = read_source(database, sheets, settings, required, optional, progress.part(0.1, 0.5))
    times = TimeReader(source, TIMES, settings, progress.part(0.5, 1))
    entry = times.moment("ENTRY_TIME")
    has_exits = entry.timed and source.has("EXIT_TIME") and source.sample("EXIT_TIME", progress)
    exit_seconds, exited = "NULL::BIGINT", "exit_seconds"
    if has_exits:
        leaving = times.moment("EXIT_TIME", "EXIT_DATE" if source.has("EXIT_DATE") else "DATE")
        exit_seconds, exited = leaving.sql, leaving.valid("exit_seconds")
        if (leaving.borrows_date and not source.has("EXIT_DATE")) or not entry.dated:
            exited = _nearest_to_entry(exited)
    seconds = select(f"*, {entry.sql} AS entry_seconds, {exit_seconds} AS exit_seconds", "source")
    columns = (
        f"origin, destination, {entry.valid('entry_seconds')} AS entered, {exited} AS exited, "
        f"{entry.timed} AS timed, 1 AS trips, 1 AS rows, reason"
    )
    return Records(
        select(columns, f"({seconds})"),
        entry.dated,
        entry.timed,
        bool(has_exits),
        entry.assumed_utc,
    )


def _nearest_to_entry(clock: str) -> str:
    """An exit with no date of its own: 00:10 follows 23:50, but 09:50 does not follow 10:00."""
    earliest = DAY // 4
    gap = f"(({clock} - entry_seconds) % {DAY} + {DAY + earliest}) % {DAY} - {earliest}"
    return f"entry_seconds + {gap}"
