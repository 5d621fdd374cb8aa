"""The two passes over the records: one to see the days, and one to count trips by pair."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .database import Database, select
from .days import Calendar
from .periods import Period
from .records import Reason, Records, first_reason
from .settings import Settings
from .timeforms import DAY

MOST_NAMES = 20_000


def clean(database: Database, records: Records, settings: Settings, progress: Progress) -> None:
    """Create `cleaned`, with each record's service day and the rules on its times."""
    rules = settings.cleaning
    minute, exit_minute = f"entered % {DAY} // 60", f"coalesce(exited, entered) % {DAY} // 60"
    conditions = {
        Reason.BAD_TIME: "entered IS NULL",
        Reason.INCOMPLETE: "exited IS NULL" * (rules.no_exit_time and records.has_exit_times),
        Reason.REVERSED: "exited < entered" * rules.reversed,
        Reason.TOO_EARLY: f"timed AND {minute} < {rules.earliest_minute}"
        * bool(rules.earliest_minute),
        Reason.TWO_DATES: f"entered // {DAY} <> exited // {DAY}" * rules.two_dates,
        Reason.TOO_LONG: f"exited - entered > {round(60 * rules.longest_minutes)}"
        * bool(rules.longest_minutes),
    }
    day = f"(entered - {60 * settings.days.start_minute}) // {DAY}" if records.dated else "0"
    columns = (
        f"origin, destination, trips::{'TINYINT' if records.bins is None else 'DOUBLE'} AS trips, "
        f"rows::TINYINT AS rows, ({day})::INTEGER AS day, "
        f"CASE WHEN timed THEN {minute} END::SMALLINT AS minute, "
        f"CASE WHEN timed THEN {exit_minute} END::SMALLINT AS exit_minute, "
        f"{first_reason(conditions, 'reason')}::TINYINT AS reason"
    )
    # Text is parsed once and kept, on disk if need be. Paired taps are in a table already.
    kind = "TABLE" if records.station_names is None else "VIEW"
    database.frame(f"CREATE {kind} cleaned AS {select(columns, f'({records.query})')}", progress)


def count_activity(database: Database, progress: Progress) -> pd.DataFrame:
    """The sound `records` and their `trips` in each `day` and `minute`, unpaired taps included."""
    sound = _one_of("reason", [Reason.KEPT, Reason.UNPAIRED_ENTRY, Reason.UNPAIRED_EXIT])
    columns = (
        f"day, minute, sum(CASE WHEN trips > 0 OR reason <> {Reason.KEPT.value} THEN rows ELSE 0 "
        "END)::DOUBLE AS records, sum(trips)::DOUBLE AS trips"
    )
    query = select(columns, "cleaned", f"WHERE {sound} GROUP BY ALL ORDER BY ALL")
    return database.frame(query, progress).astype({"minute": float})


def count_pairs(
    database: Database,
    calendar: Calendar,
    periods: Sequence[Period],
    records: Records,
    progress: Progress,
) -> pd.DataFrame:
    """For each `origin`, `destination` and `reason`: `rows`, `trips`, and the trips that enter
    (`in0`, `in1`...) and leave (`out0`...) in each period."""
    days = calendar.days
    reason = first_reason(
        {
            Reason(why): _one_of("day", group.index)
            for why, group in days[days["reason"] != Reason.KEPT].groupby("reason")
        },
        "reason",
    )
    # Decimals add up to the same sum in any order, and so on any number of threads.
    trips = "trips" if records.bins is None else "TRY_CAST(trips AS DECIMAL(28, 12))"
    total = "count" if records.bins is None else "sum"
    # The cells of an unreadable row may hold anything, so they must not pass for stations.
    unpaired = _one_of("reason", [Reason.UNPAIRED_ENTRY, Reason.UNPAIRED_EXIT])
    named = f"reason > {Reason.BAD_TIME.value} OR {unpaired}"
    judged = select(
        f"* REPLACE ({reason} AS reason, {trips} AS trips, "
        f"CASE WHEN {named} THEN origin END AS origin, "
        f"CASE WHEN {named} THEN destination END AS destination)",
        "cleaned",
    )

    def trips_where(condition: str) -> str:
        return f"coalesce({total}(CASE WHEN {condition} THEN trips END), 0)::DOUBLE"

    sums = ["sum(rows)::BIGINT AS rows", f"{trips_where('trips > 0')} AS trips"]
    for index, period in enumerate(periods):
        ran = "true"
        if len(days):
            idle = days.index[(days["reason"] == Reason.KEPT) & ~calendar.ran[period.name]]
            ran = f"NOT {_one_of('day', idle)}"
        sums += [
            f"{trips_where(f'{period.holds_sql(minute)} AND {ran}')} AS {side}{index}"
            for side, minute in [("in", "minute"), ("out", "exit_minute")]
        ]
    query = select(f"origin, destination, reason, {', '.join(sums)}", f"({judged})", "GROUP BY ALL")
    database.frame(f"CREATE TABLE pairs AS {query}", progress)
    distinct = select("greatest(count(DISTINCT origin), count(DISTINCT destination))", "pairs")
    require_few_names(database.number(distinct, progress.without_bar()))
    pairs = database.frame(select("*", "pairs", "ORDER BY 1, 2, 3"), progress.without_bar())
    for end in ("origin", "destination"):
        if records.station_names is not None:
            pairs[end] = pairs[end].map(dict(enumerate(records.station_names)))
        pairs[end] = pairs[end].astype(object).fillna("")
    return pairs


def require_few_names(count: int) -> None:
    if count > MOST_NAMES:
        raise RidershedError(
            tr(
                "The station columns hold more than {limit} different names. Check that the "
                "columns named in the log are stations, and not cards or times.",
                limit=f"{MOST_NAMES:,}",
            )
        )


def _one_of(column: str, numbers: Iterable[int]) -> str:
    listed = ", ".join(str(int(number)) for number in numbers)
    return f"({column} IN ({listed}))" if listed else "false"
