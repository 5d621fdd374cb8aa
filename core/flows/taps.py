"""Read files that have one row for each tap, in any order. Only a hash of each card is kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..progress import Progress
from .database import Database, literals, select
from .directions import classify
from .pairing import Taps, pair, whole_cards
from .records import Reason, Records
from .settings import Settings
from .source import open_sheets, read_source
from .tally import MOST_NAMES, require_few_names
from .times import Moment, TimeReader

REQUIRED = ("CARD", "STATION", "TIME", "DIRECTION")
NO_CARD = ("", "0", "-", "NULL", "null", "NA", "N/A", "\\N", "nan")
VECTORS_IN_A_BATCH = 128
# A tap's second, kind and station share one integer, which sorts them in that order.
STATION_BITS, KIND_BITS = 16, 2
NO_TIME = -1


def read_taps(
    database: Database, settings: Settings, progress: Progress, entry_values: str, exit_values: str
) -> Records:
    sheets = open_sheets(settings, progress.part(0, 0.05))
    source = read_source(database, sheets, settings, REQUIRED, ["DATE"], progress.part(0.05, 0.1))
    moment = TimeReader(source, ["TIME", "DATE"], settings, progress.part(0.1, 0.15)).clocked(
        "TIME"
    )
    values = _count_values(database, progress.part(0.15, 0.35))
    usable = values[values["reason"] == Reason.KEPT]
    directions = list(usable.groupby("direction")["rows"].sum().sort_values()[::-1].index)
    kinds = {}
    if directions:
        kinds = classify(
            directions, entry_values, exit_values, source.header("DIRECTION"), progress
        )
    is_tap = usable["direction"].isin(list(kinds))
    stations = sorted({"", *usable.loc[is_tap, "station"]})

    dropped = Counter(
        values[values["reason"] != Reason.KEPT].groupby("reason")["rows"].sum().to_dict()
    )
    dropped[Reason.OTHER_TAP] = usable.loc[~is_tap, "rows"].sum()
    taps = int(usable.loc[is_tap, "rows"].sum())
    database.connection.execute(
        "CREATE TABLE paired (origin USMALLINT, destination USMALLINT, entered UINTEGER, "
        "exited UINTEGER, reason TINYINT)"
    )
    if taps:
        sorted_taps = _sorted_taps(database, moment, kinds, stations, progress.part(0.35, 0.7))
        dropped.update(_store_pairs(database, sorted_taps, taps, progress.part(0.7, 1)))
    is_trip = f"(reason = {Reason.KEPT.value})::INTEGER"
    columns = (
        f"origin, destination, entered::BIGINT AS entered, exited::BIGINT AS exited, "
        f"true AS timed, {is_trip} AS trips, 1 + {is_trip} AS rows, reason"
    )
    return Records(
        select(columns, "paired"),
        moment.dated,
        timed=True,
        has_exit_times=True,
        assumed_utc=moment.assumed_utc,
        dropped=dropped,
        station_names=stations,
    )


def _count_values(database: Database, progress: Progress) -> pd.DataFrame:
    """The rows for each `reason`, `station` and `direction`."""
    usable = f"CASE WHEN reason = {Reason.KEPT.value} THEN {{}} END"
    columns = (
        f"reason, {usable.format('station')} AS station, {usable.format('direction')} AS "
        "direction, count(*) AS rows"
    )
    limit = 100 * MOST_NAMES
    values = database.frame(select(columns, "source", f"GROUP BY ALL LIMIT {limit}"), progress)
    require_few_names(limit if len(values) == limit else values["station"].nunique())
    return values.astype({"station": object, "direction": object}).fillna("")


def _sorted_taps(
    database: Database,
    moment: Moment,
    kinds: dict[str, int],
    stations: Sequence[str],
    progress: Progress,
) -> Iterator[Taps]:
    """Batches of taps by card and time. DuckDB sorts on disk what does not fit in memory."""
    connection = database.connection
    connection.execute(f"CREATE TYPE stations AS ENUM ({literals(stations)})")
    connection.execute(f"CREATE TYPE directions AS ENUM ({literals(kinds)})")
    coded = select(
        f"{_card_hash()} AS card, {moment.sql} AS second, "
        "enum_code(TRY_CAST(coalesce(station, '') AS stations)) AS station, "
        "enum_code(TRY_CAST(coalesce(direction, '') AS directions)) AS direction",
        "source",
        f"WHERE reason = {Reason.KEPT.value}",
    )
    kind = f"{list(kinds.values())}[direction::INTEGER + 1]"
    packed = f"(({moment.valid('second')}) * {1 << KIND_BITS} + {kind}) * {1 << STATION_BITS}"
    query = select(
        f"card, coalesce({packed} + station, {NO_TIME}) AS tap",
        f"({coded})",
        "WHERE direction IS NOT NULL ORDER BY 1, 2",
    )
    result = database.watch(lambda: connection.execute(query), progress)
    while len(batch := result.fetch_df_chunk(VECTORS_IN_A_BATCH)):
        tap = batch["tap"].to_numpy()
        yield Taps(
            batch["card"].to_numpy(),
            tap >> (STATION_BITS + KIND_BITS),
            (tap >> STATION_BITS).astype(np.int8) % (1 << KIND_BITS),
            tap.astype(np.uint16),
        )


def _card_hash() -> str:
    """SQL for the hash of a card's id, or 0 if there is none. Most ids need no trimming."""
    is_plain = f"strlen(card) > {max(map(len, NO_CARD))} AND NOT contains(card, ' ')"
    is_card = f"NOT list_contains([{literals(NO_CARD)}], trim(card))"
    return f"CASE WHEN {is_plain} THEN hash(card) WHEN {is_card} THEN hash(trim(card)) ELSE 0 END"


def _store_pairs(
    database: Database, batches: Iterator[Taps], total: int, progress: Progress
) -> Counter[Reason]:
    """Fill the table `paired`, and count the taps that are not in it."""
    dropped: Counter[Reason] = Counter()

    def placeable() -> Iterator[Taps]:
        done = 0
        for taps in batches:
            done += len(taps.card)
            progress.advance(done / total)
            has_card, has_time = taps.card != 0, taps.second != NO_TIME
            dropped[Reason.INCOMPLETE_TAP] += int((~has_card).sum())
            dropped[Reason.BAD_TIME] += int((has_card & ~has_time).sum())
            if (usable := has_card & has_time).any():
                yield taps if usable.all() else taps.take(usable)

    with database.connection.cursor() as writer:
        for taps in whole_cards(placeable()):
            records, duplicates = pair(taps)
            dropped[Reason.DUPLICATE] += duplicates
            writer.append("paired", pd.DataFrame(records, copy=False))
    return dropped
