"""Raw fare records. Dirt is added to the true trips, so cleaning gives them back exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from .demand import BANDS, WEEKDAYS, Band
from .plane import random_stream

FIRST_MONDAY = date(2025, 3, 3)
DAY = 86_400
WEEKEND_DAYS = (5, 6, 12, 13)
WEEKEND = Band(7, 23.5, "midday", 0.5)
# Hours of the day, and how busy each is against the others of its band.
PROFILE = ((5.5, 7, 8, 9, 11, 13, 16.5, 18, 19, 21, 24), (1, 8, 14, 7, 4, 5, 5, 12, 8, 3, 0.2))
CARDS = 45_000
ROWS_A_BLOCK = 10_000

# Rows added for each true trip.
DIRT = {
    "missing_exit": 0.012,
    "same_station": 0.008,
    "reversed": 0.001,
    "too_long": 0.002,
    "stray_date": 0.0001,
}
# Gates whose clocks were reset.
STRAY_DATES = (date(2001, 1, 1), date(2015, 3, 4), date(2038, 1, 19))
MISSPELT_SHARE = 0.03
REPEATED_TAP_SHARE = 0.005


@dataclass(frozen=True)
class Records:
    trips: pd.DataFrame
    """In order of entry. Stations are rows, and times are seconds from the first Monday."""
    names: list[str]
    seed: int


def record_trips(
    names: list[str], pairs: pd.DataFrame, counts: pd.DataFrame, expected: pd.DataFrame, seed: int
) -> Records:
    """The weekdays' trips as counted by pair and band, with weekends and dirt."""
    rng = random_stream(seed, "fares")
    weekdays = np.setdiff1d(np.arange(WEEKDAYS + len(WEEKEND_DAYS)), WEEKEND_DAYS)
    leisure = expected[WEEKEND.pattern] / BANDS[WEEKEND.pattern].share * WEEKEND.share
    parts = [_timed(counts[name].to_numpy(), band, weekdays, rng) for name, band in BANDS.items()]
    parts.append(
        _timed(rng.poisson(leisure * len(WEEKEND_DAYS)), WEEKEND, np.array(WEEKEND_DAYS), rng)
    )
    pair, entry = np.concatenate(parts, axis=1)
    ride = 60 * pairs["minutes"].to_numpy()[pair] + rng.uniform(120, 480, len(pair))
    true = pd.DataFrame(
        {
            **{
                end: pd.Index(names).get_indexer(pairs[end])[pair]
                for end in ("origin", "destination")
            },
            "entry": entry,
            "exit": entry + ride.astype(int),
            "fare_step": (pairs["km"].to_numpy() // 4).astype(int)[pair],
        }
    )
    trips = pd.concat([true, *_dirt(true, rng)], ignore_index=True)
    # Ties are broken by row, because NumPy's quick sorts order them differently on each processor.
    order = np.argsort(trips["entry"].to_numpy() * len(trips) + np.arange(len(trips)))
    return Records(trips.take(order), names, seed)


def trips_csv(records: Records) -> bytes:
    rng = random_stream(records.seed, "spelling")
    trips = records.trips
    destination, complete = trips["destination"].to_numpy(), trips["destination"].to_numpy() >= 0
    fares = np.array(
        [f"{1.2 + 0.4 * step:.2f}" for step in range(trips["fare_step"].max() + 1)], "S"
    )
    return _csv(
        {
            "Card ID": _cards(np.arange(len(trips)), rng),
            "Entry Station": _spelt(records.names, trips["origin"].to_numpy(), rng),
            "Entry Time": _timestamps(trips["entry"].to_numpy()),
            "Exit Station": np.where(complete, _spelt(records.names, destination, rng), b""),
            "Exit Time": np.where(complete, _timestamps(trips["exit"].to_numpy()), b""),
            "Fare": fares[trips["fare_step"]],
        }
    )


def taps_csv(records: Records) -> bytes:
    """The first Monday's trips as the gates saw them: a row for each tap, a few read twice."""
    rng = random_stream(records.seed, "taps")
    trips = records.trips
    trips = trips[
        trips["entry"].between(0, DAY) & (trips["exit"] - trips["entry"]).between(1, 7200)
    ]
    station = np.concatenate([trips["origin"], trips["destination"]])
    time = np.concatenate([trips["entry"], trips["exit"]])
    taps = np.flatnonzero(station >= 0)
    taps = np.append(taps, taps[rng.random(len(taps)) < REPEATED_TAP_SHARE])
    taps = taps[np.argsort(time[taps], kind="stable")]
    return _csv(
        {
            "Card ID": _cards(taps % len(trips), rng),
            "Station": _spelt(records.names, station[taps], rng),
            "Time": _timestamps(time[taps]),
            "Direction": np.where(taps < len(trips), b"entry", b"exit"),
        }
    )


def _timed(
    counts: np.ndarray, band: Band, days: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The pair and the entry time of each of a band's trips."""
    pair = np.repeat(np.arange(len(counts)), counts)
    minutes = np.arange(band.start * 60, band.end * 60).astype(int)
    busy = np.interp(minutes / 60, *PROFILE) if band != WEEKEND else np.hanning(len(minutes)) + 0.2
    minute = rng.permutation(np.repeat(minutes, rng.multinomial(len(pair), busy / busy.sum())))
    return np.stack(
        [pair, rng.choice(days, len(pair)) * DAY + minute * 60 + rng.integers(60, size=len(pair))]
    )


def _dirt(true: pd.DataFrame, rng: np.random.Generator) -> list[pd.DataFrame]:
    lost, turned_back, reversed_, lingering, stray = (
        true.take(rng.integers(len(true), size=round(share * len(true)))) for share in DIRT.values()
    )
    stray_days = rng.choice([(day - FIRST_MONDAY).days for day in STRAY_DATES], len(stray))
    shift = (stray_days - stray["entry"] // DAY) * DAY
    return [
        lost.assign(destination=-1),
        turned_back.assign(destination=turned_back["origin"], fare_step=0),
        reversed_.assign(entry=reversed_["exit"], exit=reversed_["entry"]),
        lingering.assign(exit=lingering["exit"] + rng.integers(4 * 3600, 9 * 3600, len(lingering))),
        stray.assign(entry=stray["entry"] + shift, exit=stray["exit"] + shift),
    ]


def _cards(trip_numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cards take turns, so that none makes two trips at once."""
    cards = np.array([f"D{number:06}" for number in rng.choice(10**6, CARDS, replace=False)], "S")
    return cards[trip_numbers % CARDS]


def _spelt(names: list[str], stations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    spellings = np.array([(n, n.upper(), n.lower(), f"{n} ", f"{n} Station") for n in names], "S")
    variant = rng.integers(1, spellings.shape[1], len(stations))
    return spellings[stations, variant * (rng.random(len(stations)) < MISSPELT_SHARE)]


def _timestamps(seconds: np.ndarray) -> np.ndarray:
    """ISO text, put together from look-up tables: formatting a million dates takes seconds."""
    codes, days = pd.factorize(seconds // DAY)
    dates = np.array([f"{FIRST_MONDAY + timedelta(int(day))} " for day in days], "S")
    minutes = np.array([f"{minute // 60:02}:{minute % 60:02}:" for minute in range(1440)], "S")
    ticks = np.array([f"{second:02}" for second in range(60)], "S")
    return _joined([dates[codes], minutes[seconds % DAY // 60], ticks[seconds % 60]])


def _joined(columns: list[np.ndarray]) -> np.ndarray:
    """Fixed-width texts side by side, each still padded with zero bytes."""
    rows = np.rec.fromarrays(columns)
    return np.asarray(rows).view(f"S{rows.itemsize}")


def _csv(columns: Mapping[str, np.ndarray]) -> bytes:
    count = len(next(iter(columns.values())))
    blocks = [",".join(columns).encode() + b"\n"]
    for start in range(0, count, ROWS_A_BLOCK):
        cells = []
        for column in columns.values():
            block = column[start : start + ROWS_A_BLOCK]
            cells += [block, np.full(len(block), b",")]
        cells[-1][:] = b"\n"
        blocks.append(_joined(cells).tobytes().translate(None, b"\0"))
    return b"".join(blocks)
