"""From records in any layout to mean flows and ridership, with an account of every row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..progress import Progress
from . import checks, tally
from .bins import require_whole_bins, with_lengths
from .database import Database, with_database
from .days import Calendar, choose_days, given_days
from .matching import NO_STATION, UNMATCHED, match_stations, unmatched_table
from .periods import ALL_DAY, Period
from .records import Reason, Records
from .settings import Settings

Reader = Callable[[Database, Settings, Progress], Records]


@dataclass(frozen=True)
class Imported:
    flows: pd.DataFrame
    ridership: pd.DataFrame
    """Indexed by station, in the order of the station layer."""
    unmatched: pd.DataFrame
    account: pd.DataFrame
    """The `rows` and `trips` under each reason."""
    calendar: Calendar
    activity: pd.DataFrame
    periods: list[Period]
    bins: list[tuple[int, int]]
    records: Records

    @property
    def rows_read(self) -> int:
        return self.records.file_rows or int(self.account["rows"].sum())

    @property
    def trips_found(self) -> float:
        return float(self.account["trips"].sum())

    @property
    def trips_kept(self) -> float:
        return float(self.account["trips"].get(Reason.KEPT, 0))


def import_fares(read: Reader, settings: Settings, progress: Progress) -> Imported:
    return with_database(lambda database: _import(database, read, settings, progress))


def _import(database: Database, read: Reader, settings: Settings, progress: Progress) -> Imported:
    records = read(database, settings, progress.part(0, 0.3))
    periods = settings.periods if records.timed else []
    tally.clean(database, records, settings, progress.part(0.3, 0.7))
    activity = tally.count_activity(database, progress.part(0.7, 0.75))
    bins = []
    if records.bins is not None:
        starts = [(int(minute), 0) for minute in activity["minute"].dropna().unique()]
        bins = with_lengths(records.bins or starts)
        require_whole_bins(periods, bins)
    if records.assumed_utc:
        checks.require_local_clock(activity, progress)
    calendar = (choose_days if records.dated else given_days)(activity, periods, settings.days)
    pairs = tally.count_pairs(database, calendar, periods, records, progress.part(0.75, 0.95))
    pairs.loc[pairs["reason"] < Reason.BAD_TIME, "trips"] = 0

    pairs, stations, unmatched = _with_stations(pairs, settings, progress)
    account = _account(pairs, records, progress)
    checks.require_readable(account, progress)
    checks.require_matched(account, unmatched, settings.most_unmatched, progress)
    checks.require_trips(account, calendar, settings)
    flows, ridership = _averages(pairs, stations, periods, calendar)
    imported = Imported(
        flows, ridership, unmatched, account, calendar, activity, periods, bins, records
    )
    checks.log_outcome(imported, settings, progress)
    return imported


def _with_stations(
    pairs: pd.DataFrame, settings: Settings, progress: Progress
) -> tuple[pd.DataFrame, list[str], pd.DataFrame]:
    """Replace names by stations' positions, and apply the rules that need the stations."""
    codes, names = pd.factorize(pd.concat([pairs["origin"], pairs["destination"]]))
    codes = codes.reshape(2, -1)
    trips = pairs["trips"].to_numpy()
    totals = np.bincount(codes[0], trips, len(names))
    totals += np.bincount(codes[1], trips * (codes[0] != codes[1]), len(names))
    by_name = dict(zip(names, totals, strict=True))
    matches = match_stations(by_name, settings.station_ids, settings.aliases, progress)
    ends = np.array([matches.positions[name] for name in names], dtype=int)[codes]
    by_station = np.select(
        [
            (ends == NO_STATION).any(axis=0),
            (ends == UNMATCHED).any(axis=0),
            (ends[0] == ends[1]) & settings.cleaning.same_station,
        ],
        [Reason.INCOMPLETE, Reason.UNMATCHED, Reason.SAME_STATION],
        Reason.KEPT,
    )
    if matches.positions.get("0") == NO_STATION and settings.station_ids is None:
        checks.warn_of_station_zero(by_name["0"], progress)
    lost = {name: by_name[name] for name, at in matches.positions.items() if at == UNMATCHED}
    reason = np.minimum(pairs["reason"].to_numpy(), by_station)
    placed = pairs.assign(origin=ends[0], destination=ends[1], reason=reason)
    return placed, matches.stations, unmatched_table(lost, matches.stations)


def _account(pairs: pd.DataFrame, records: Records, progress: Progress) -> pd.DataFrame:
    earlier = pd.DataFrame(
        [(int(reason), rows, 0.0) for reason, rows in records.dropped.items() if rows],
        columns=["reason", "rows", "trips"],
    ).astype({"reason": int, "rows": int, "trips": float})
    account = pd.concat([pairs[earlier.columns], earlier]).groupby("reason").sum()
    if Reason.BLANK in account.index:
        checks.log_blank_rows(account.at[Reason.BLANK, "rows"], progress)
    return account.drop(Reason.BLANK, errors="ignore")


def _averages(
    pairs: pd.DataFrame, stations: Sequence[str], periods: Sequence[Period], calendar: Calendar
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Flows by pair and ridership by station: an hour in each period, and a day in `all_day`."""
    kept = pairs[(pairs["reason"] == Reason.KEPT) & (pairs["trips"] > 0)]
    sums = kept.groupby(["origin", "destination"], as_index=False).sum()
    names = np.array(stations, dtype=object)
    flows = {end: names[sums[end]] for end in ("origin", "destination")}
    has_records = np.isin(np.arange(len(names)), pairs[["origin", "destination"]].to_numpy())
    ridership = {}
    columns = [(p.name, f"in{at}", f"out{at}", p.hours) for at, p in enumerate(periods)]
    for name, entering, leaving, hours in [*columns, (ALL_DAY, "trips", "trips", 1)]:
        divisor = calendar.divisors[name] * hours or np.nan
        flows[name] = sums[entering].to_numpy() / divisor
        entries = np.bincount(sums["origin"], sums[entering], len(names))
        exits = np.bincount(sums["destination"], sums[leaving], len(names))
        for side, total in [("in", entries), ("out", exits), ("total", entries + exits)]:
            ridership[f"{name}_{side}"] = np.where(has_records, total / divisor, np.nan)
    return pd.DataFrame(flows), pd.DataFrame(ridership, index=pd.Index(names, name="station"))
