"""The days by which trips are divided: those on which the system really ran in each period."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import RidershedError
from ..language import tr
from .periods import ALL_DAY, Period
from .records import Reason
from .settings import DayChoice

FEW_RECORDS = 10
BUSY_RECORDS = 15
EDGE_MINUTES = 30
LONE_AFTER_DAYS = 60
LONE_DAY_SHARE = 0.5


@dataclass(frozen=True)
class Calendar:
    days: pd.DataFrame
    """The `trips` and the `reason` of each day since 1970."""
    ran: pd.DataFrame
    """For the same days, whether each counts in each period."""
    divisors: dict[str, float]
    """The number of days in each period and in `all_day`; 0 if the data do not cover it."""


def date_text(day: int) -> str:
    return str(np.datetime64(int(day), "D"))


def weekday(days: np.ndarray) -> np.ndarray:
    """0 for Monday; 1 January 1970 was a Thursday."""
    return (days + 3) % 7


def choose_days(activity: pd.DataFrame, periods: Sequence[Period], choice: DayChoice) -> Calendar:
    """Judge each day by its `records`, which `activity` has for each `day` and `minute`."""
    days = activity.groupby("day")[["records", "trips"]].sum()
    numbers, records = days.index.to_numpy(int), days["records"].to_numpy(float)
    is_weekend = np.isin(weekday(numbers), choice.weekend)
    is_wanted = (is_weekend == (choice.kind == "weekends")) | (choice.kind == "all")
    is_excluded = np.isin(numbers, list(choice.excluded))
    is_stray = _is_stray(numbers, records, is_excluded, choice.least_share)
    if choice.least_share:
        # A file that starts at midnight holds only the last trips of the day before.
        is_tail = ~np.isin(
            numbers, activity.loc[~(activity["minute"] < choice.start_minute), "day"]
        )
        is_stray |= is_tail & (records < LONE_DAY_SHARE * typical(records))
    days["reason"] = np.select(
        [is_excluded, ~is_wanted, is_stray],
        [Reason.EXCLUDED_DATE, Reason.OTHER_DAY, Reason.STRAY_DAY],
        Reason.KEPT,
    )
    used = (days["reason"] == Reason.KEPT).to_numpy()

    ran = pd.DataFrame(index=days.index)
    # A handful of records is no service, however regularly it turns up.
    handful = min(FEW_RECORDS, choice.least_share * typical(records[used]) / 20)

    def counts_and_usual(period: Period) -> tuple[np.ndarray, np.ndarray]:
        inside = activity[period.holds(activity["minute"].to_numpy(float))]
        counts = inside.groupby("day")["records"].sum().reindex(days.index, fill_value=0).to_numpy()
        of_kind = [typical(counts[used & kind]) for kind in (is_weekend, ~is_weekend)]
        return counts, np.where(is_weekend, *of_kind)

    for period in periods:
        counts, usual = counts_and_usual(period)
        enough = (counts > 0) & (counts >= choice.least_share * usual) & (usual >= handful)
        # A day whose records begin or end within the period would drag its mean down.
        whole = enough.copy()
        for counts, usual in map(counts_and_usual, period.ends(EDGE_MINUTES)):
            whole &= (counts > 0) | (usual < BUSY_RECORDS) | (choice.least_share == 0)
        ran[period.name] = used & (whole if (used & whole).any() else enough)
    divisors = {name: float(ran[name].sum()) for name in ran.columns}
    return Calendar(days[["trips", "reason"]], ran, divisors | {ALL_DAY: float(used.sum())})


def given_days(activity: pd.DataFrame, periods: Sequence[Period], choice: DayChoice) -> Calendar:
    """The calendar of a file without dates."""
    if not choice.count:
        raise RidershedError(
            tr(
                "The file has no dates, so the number of days in it is unknown. Set DAY_COUNT to "
                "the days that its counts add up (1 if they are daily averages), or name its "
                "DATE column."
            )
        )
    if choice.excluded:
        raise RidershedError(
            tr("EXCLUDE_DATES cannot apply to a file without dates. Clear it, or name DATE.")
        )
    minutes = activity["minute"].to_numpy(float)
    divisors = {period.name: choice.count * period.holds(minutes).any() for period in periods}
    nothing = pd.DataFrame({"trips": [], "reason": []})
    return Calendar(nothing, pd.DataFrame(), divisors | {ALL_DAY: choice.count})


def typical(counts: np.ndarray) -> float:
    """The count of the day on which the median record falls, which stray days cannot move."""
    ordered = np.sort(counts)
    if not len(ordered):
        return 0.0
    return float(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)])


def _is_stray(
    days: np.ndarray, records: np.ndarray, is_excluded: np.ndarray, least_share: float
) -> np.ndarray:
    usual = typical(records[~is_excluded])
    is_thin = (records < least_share * usual) | (records == 0)
    # A reset clock can put many records on one date, far from all the others.
    gaps = np.diff(days[~is_thin], prepend=-np.inf, append=np.inf)
    lone = days[~is_thin][np.minimum(gaps[:-1], gaps[1:]) > LONE_AFTER_DAYS]
    is_misdated = np.isin(days, lone) & (records < LONE_DAY_SHARE * usual) & (least_share > 0)
    return is_thin | is_misdated
