"""What stops an import, and what its log says."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from .days import Calendar, date_text
from .periods import ALL_DAY, DAY_MINUTES, Period, clock_text
from .records import Reason
from .settings import Settings

if TYPE_CHECKING:
    from .importing import Imported

UNREADABLE = (Reason.MALFORMED, Reason.BAD_COUNT, Reason.BAD_TIME)
NOTABLE_SHARE = 0.1
ENOUGH_RECORDS = 1000
UNCOVERED_MINUTES = 30


class TooManyUnmatched(RidershedError):
    """Carries the table with which the user can put it right."""

    def __init__(self, message: str, table: pd.DataFrame) -> None:
        super().__init__(message)
        self.table = table


def require_local_clock(activity: pd.DataFrame, progress: Progress) -> None:
    """Times in UTC may pass for local ones only if they leave the night quiet."""
    timed = activity.dropna()
    hourly = np.bincount(timed["minute"].to_numpy(int) // 60, timed["records"], 24)
    three_hours = hourly + np.roll(hourly, -1) + np.roll(hourly, -2)
    message = tr(
        "The times are in UTC. Set TIME_ZONE to the city's, such as Asia/Shanghai or +08:00, or "
        "to UTC if they already show the local clock."
    )
    is_busy_night = three_hours[1] > max(5 * three_hours.min(), 0.03 * hourly.sum())
    if is_busy_night and hourly.sum() >= ENOUGH_RECORDS:
        raise RidershedError(message)
    progress.warn(message)


def require_readable(account: pd.DataFrame, progress: Progress) -> None:
    rows = account["rows"].drop([Reason.FILTERED, Reason.OTHER_TAP], errors="ignore")
    for reason in UNREADABLE:
        if rows.get(reason, 0) > rows.sum() / 2:
            raise RidershedError(
                tr(
                    "Most rows could not be read. {reason}: {count} of {total}. Check the columns "
                    "named in the log, the file's delimiter and TIME_FORMAT.",
                    reason=reason.title,
                    count=f"{rows[reason]:,}",
                    total=f"{rows.sum():,}",
                )
            )
    for reason, count in rows[rows.index < Reason.EXCLUDED_DATE].items():
        if count > rows.sum() * (0 if reason in UNREADABLE else NOTABLE_SHARE):
            progress.warn(
                tr(
                    "{share} of the rows were left out. {reason}: {count}.",
                    share=_percent(count / rows.sum()),
                    reason=Reason(reason).title,
                    count=f"{count:,}",
                )
            )


def require_matched(
    account: pd.DataFrame, unmatched: pd.DataFrame, most: float, progress: Progress
) -> None:
    lost = account["trips"].get(Reason.UNMATCHED, 0)
    if not lost:
        return
    share = lost / account["trips"].sum()
    names = [
        f"{code} (≈ {candidates.split('; ')[0]})" if isinstance(candidates, str) else code
        for code, candidates in unmatched[["code", "candidates"]].itertuples(index=False)
    ]
    finding = tr(
        "{share} of the trips name a station that matches none in STATIONS: {names}. Fill in the "
        "'station' field of the UNMATCHED table and give it as ALIASES, or check STATION_ID.",
        share=_percent(share),
        names=listing(names),
    )
    if share > most:
        advice = tr("To go on without them, raise MAX_UNMATCHED from {limit}.", limit=f"{most:g}")
        raise TooManyUnmatched(f"{finding} {advice}", unmatched)
    progress.warn(finding)


def require_trips(account: pd.DataFrame, calendar: Calendar, settings: Settings) -> None:
    if account["trips"].get(Reason.KEPT, 0) > 0:
        return
    reasons = "; ".join(f"{Reason(why).title}: {rows:,}" for why, rows in account["rows"].items())
    if len(calendar.days) and not calendar.divisors[ALL_DAY]:
        busiest = calendar.days["trips"].sort_values(ascending=False).index
        raise RidershedError(
            tr(
                "No day is left with DAYS set to '{days}'. The records are from {dates}. Change "
                "DAYS, EXCLUDE_DATES or MIN_DAY_SHARE. {reasons}.",
                days=settings.days.kind,
                dates=listing(map(date_text, busiest), 5),
                reasons=reasons,
            )
        )
    raise RidershedError(
        tr(
            "No trip is left. {reasons}. Check FILTER, CLEANING, DAYS and the columns named in "
            "the log.",
            reasons=reasons,
        )
    )


def warn_of_station_zero(trips: float, progress: Progress) -> None:
    progress.warn(
        tr(
            "{count} trips have the station 0, which was taken to mean no station. If it is "
            "one, give STATIONS with that id.",
            count=f"{trips:,.0f}",
        )
    )


def log_blank_rows(count: int, progress: Progress) -> None:
    progress.info(f"{Reason.BLANK.title}: {count:,}")


def summary(imported: Imported) -> str:
    return tr(
        "{rows} rows were read, {found} trips found and {kept} kept.",
        rows=f"{imported.rows_read:,}",
        found=f"{imported.trips_found:,.0f}",
        kept=f"{imported.trips_kept:,.0f}",
    )


def log_outcome(imported: Imported, settings: Settings, progress: Progress) -> None:
    progress.info(summary(imported))
    for reason, rows in imported.account["rows"].items():
        progress.info(f"{Reason(reason).title}: {rows:,}")
    _log_days(imported.calendar, progress)
    if imported.records.dated and settings.days.count is not None:
        progress.warn(tr("DAY_COUNT was not used, because the file has dates."))
    if not imported.records.timed:
        progress.info(tr("The file has no time of day, so it gives only all_day."))
    for period in imported.periods:
        _check_coverage(period, imported, settings.days.start_minute, progress)
    unseen = imported.ridership.index[imported.ridership[f"{ALL_DAY}_in"].isna()]
    if len(unseen):
        progress.warn(
            tr(
                "These stations have no record, so their ridership is NULL: {stations}.",
                stations=listing(unseen),
            )
        )


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "< 0.1%"


def _log_days(calendar: Calendar, progress: Progress) -> None:
    for reason, days in calendar.days.groupby("reason"):
        dates = listing(map(date_text, days.index), 31)
        if reason == Reason.KEPT:
            progress.info(tr("Days used ({count}): {dates}.", count=len(days), dates=dates))
            continue
        tell = progress.warn if reason == Reason.STRAY_DAY else progress.info
        tell(tr("Days left out ({reason}): {dates}.", reason=Reason(reason).title, dates=dates))


def _check_coverage(period: Period, imported: Imported, day_start: int, progress: Progress) -> None:
    calendar = imported.calendar
    if not calendar.divisors[period.name]:
        progress.warn(
            tr(
                "The records do not cover {period} ({span}), so it is NULL.",
                period=period.name,
                span=period.span,
            )
        )
        return
    if calendar.divisors[period.name] < calendar.divisors[ALL_DAY]:
        idle = (calendar.days["reason"] == Reason.KEPT) & ~calendar.ran[period.name]
        progress.warn(
            tr(
                "These days lack records for all or part of {period}, so they count in all_day but "
                "not in its mean: {dates}.",
                period=period.name,
                dates=listing(map(date_text, idle.index[idle])),
            )
        )
    spans = imported.bins or [(int(at), 1) for at in imported.activity["minute"].dropna().unique()]
    first = min((start - day_start) % DAY_MINUTES for start, _ in spans)
    last = max((start - day_start) % DAY_MINUTES + length for start, length in spans)
    start = (period.start - day_start) % DAY_MINUTES
    if max(first - start, min(start + period.length, DAY_MINUTES) - last) >= UNCOVERED_MINUTES:
        progress.warn(
            tr(
                "The records run from {first} to {last}, which is only part of {period} ({span}). "
                "Unless the system was closed for the rest, shorten the period.",
                first=clock_text(first + day_start),
                last=clock_text(last + day_start),
                period=period.name,
                span=period.span,
            )
        )
