"""Flows from the planted effects: their expected size, then whole trips drawn around it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from . import planted
from .plane import heading, random_stream

WEEKDAYS = 10


class Band(NamedTuple):
    """A stretch of the weekday, in hours."""

    start: float
    end: float
    pattern: str
    """The period whose mix of origins and destinations it has."""
    share: float
    """Of the day's trips."""


PERIODS = {
    "am": Band(7, 9, "am", 0.24),
    "midday": Band(11, 13, "midday", 0.09),
    "pm": Band(17, 19, "pm", 0.21),
}
BANDS = {
    **PERIODS,
    "early": Band(5.5, 7, "am", 0.04),
    "forenoon": Band(9, 11, "midday", 0.10),
    "afternoon": Band(13, 17, "midday", 0.18),
    "evening": Band(19, 20.5, "pm", 0.08),
    "night": Band(20.5, 24, "midday", 0.06),
}


@dataclass(frozen=True)
class Habits:
    entries_a_station: float = 1100
    """On a weekday."""
    decay_km: float = planted.DECAY_KM
    station_noise: float = planted.STATION_NOISE
    pair_noise: float = planted.PAIR_NOISE


def sparse_habits(stations: int) -> Habits:
    """Few, short and uneven trips: a heavy tail, and most pairs at zero at any size."""
    return Habits(0.25 * stations, decay_km=3.0, station_noise=0.5, pair_noise=1.5)


def catchment_shares(xy: np.ndarray) -> np.ndarray:
    """The part of its circle that each station keeps, when overlaps are split equally."""
    steps = np.arange(300) + 0.5
    sunflower = np.sqrt(steps / len(steps))[:, None] * heading(steps * np.pi * (3 - np.sqrt(5)))
    samples = xy[:, None] + planted.RADIUS * sunflower
    covering = KDTree(xy).query_ball_point(samples, planted.RADIUS, return_length=True)
    return (1 / covering).mean(axis=1)


def expected_trips(
    stations: pd.DataFrame, xy: np.ndarray, pairs: pd.DataFrame, habits: Habits, seed: int
) -> pd.DataFrame:
    """Each pair's expected trips in each band of one weekday."""
    rng = random_stream(seed, "demand")
    names = pd.Index(stations["name"])
    ends = {side: names.get_indexer(pairs[side]) for side in ("origin", "destination")}
    beyond_threshold = stations[planted.THRESHOLD_VARIABLE].to_numpy() > planted.THRESHOLD
    draw = catchment_shares(xy) * np.where(beyond_threshold, planted.THRESHOLD_MULTIPLIER, 1)
    draw *= rng.lognormal(0, habits.station_noise, len(names))

    # The noise of a pair is the same both ways, since people come back.
    affinity = rng.lognormal(0, habits.pair_noise, (len(names), len(names)))
    common = affinity[np.minimum(*ends.values()), np.maximum(*ends.values())]
    common *= draw[ends["origin"]] * draw[ends["destination"]]
    common *= np.exp(-pairs["km"].to_numpy() / habits.decay_km)
    common *= planted.TRANSFER_MULTIPLIER ** pairs["transfers"].to_numpy(dtype=float)

    patterns = {}
    for period, sides in planted.ELASTICITIES.items():
        weights = common.copy()
        for side, elasticities in sides.items():
            for variable, power in elasticities.items():
                size = stations[variable].to_numpy() + planted.FLOORS[variable]
                weights *= size[ends[side]] ** power
        patterns[period] = weights / weights.sum() * habits.entries_a_station * len(names)
    return pd.DataFrame({name: patterns[band.pattern] * band.share for name, band in BANDS.items()})


def draw_trips(expected: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each pair's trips in each band, over all the weekdays."""
    counts = random_stream(seed, "trips").poisson(expected.to_numpy() * WEEKDAYS)
    return pd.DataFrame(counts, columns=expected.columns)


def flows_table(pairs: pd.DataFrame, daily_trips: pd.DataFrame) -> pd.DataFrame:
    hourly = {name: daily_trips[name] / (band.end - band.start) for name, band in PERIODS.items()}
    return pairs[["origin", "destination"]].assign(**hourly, all_day=daily_trips.sum(axis=1))
