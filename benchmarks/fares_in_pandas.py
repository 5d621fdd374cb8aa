"""The rival of the fare benchmark: the default rules in pandas, for one known file layout."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

PERIODS = {"am": (7, 9), "midday": (11, 13), "pm": (17, 19)}


def stamps(texts: pd.Series) -> pd.Series:
    return pd.to_datetime(texts, format="ISO8601", errors="coerce")


def read_trips(path: str) -> pd.DataFrame:
    types = {"origin": "category", "destination": "category"}
    times = ["entry_time", "exit_time"]
    trips = pd.read_csv(path, usecols=[*types, *times], dtype=types, na_values="-")
    trips["destination"] = trips["destination"].astype(trips["origin"].dtype)
    return trips.assign(**{name: stamps(trips[name]) for name in times})


def pair_taps(path: str) -> pd.DataFrame:
    taps = pd.read_csv(path, dtype={"station": "category", "direction": "category"}, na_values="-")
    taps["time"] = stamps(taps["time"])
    taps["is_entry"] = taps.pop("direction") == "in"
    taps = taps.sort_values(["card_id", "time", "is_entry"], ignore_index=True)
    columns = [taps["card_id"], taps["time"], taps["is_entry"], taps["station"].cat.codes]
    repeats = np.logical_and.reduce([c.to_numpy()[1:] == c.to_numpy()[:-1] for c in columns])
    taps = taps[np.append(True, ~repeats)]
    card, is_entry = taps["card_id"].to_numpy(), taps["is_entry"].to_numpy()
    first = np.flatnonzero((card[:-1] == card[1:]) & is_entry[:-1] & ~is_entry[1:])
    station, time = taps["station"].array, taps["time"].array
    return pd.DataFrame(
        {
            "origin": station[first],
            "destination": station[first + 1],
            "entry_time": time[first],
            "exit_time": time[first + 1],
        }
    )


def write_averages(trips: pd.DataFrame, output: Path) -> None:
    duration = trips["exit_time"] - trips["entry_time"]
    day = (trips["entry_time"] - pd.Timedelta(hours=3)).dt.normalize()
    kept = (
        trips.notna().all(axis=1)
        & duration.between(pd.Timedelta(0), pd.Timedelta(hours=3.5))
        & (trips["origin"] != trips["destination"])
        & (day.dt.dayofweek < 5)
    )
    daily = day[kept].value_counts()
    days = daily.index[daily >= 0.1 * daily.median()]
    trips = trips[kept & day.isin(days)]
    pairs = trips[["origin", "destination"]].assign(all_day=1)
    for side, time in [("", "entry_time"), ("_out", "exit_time")]:
        hour = trips[time].dt.hour
        for name, (start, end) in PERIODS.items():
            pairs[name + side] = hour.between(start, end - 1)
    means = pairs.groupby(["origin", "destination"], observed=True).sum() / len(days)
    means.iloc[:, 1:] /= 2
    means[[*PERIODS, "all_day"]].to_csv(output)
    entries = means[list(PERIODS)].groupby("origin", observed=True).sum().add_suffix("_in")
    exits = means.filter(like="_out").groupby("destination", observed=True).sum()
    entries.join(exits).rename_axis("station").to_csv(output.with_suffix(".ridership.csv"))


if __name__ == "__main__":
    kind, source, destination = sys.argv[1:]
    write_averages({"trips": read_trips, "taps": pair_taps}[kind](source), Path(destination))
