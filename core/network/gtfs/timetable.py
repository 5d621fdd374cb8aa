"""The feed's chosen trips and their calls at stops."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ...errors import RidershedError, listing
from ...geodesy import geocentric
from ...language import tr
from ...progress import Progress
from .feed import Feed, bad_values, numbers, seconds

DAY = 86_400


def read_stops(feed: Feed) -> pd.DataFrame:
    """All stops, indexed by id, with `lon`, `lat` and `parent`, the parent's row or -1."""
    stops = feed.table(
        "stops.txt",
        ["stop_id", "stop_lon", "stop_lat"],
        ["stop_name", "stop_code", "location_type", "parent_station"],
    )
    stops = _indexed(stops, "stop_id", "stops.txt")
    for axis, limit in [("lon", 180), ("lat", 90)]:
        stops[axis] = numbers(stops[f"stop_{axis}"], "stops.txt")
        if (odd := stops[axis].abs() > limit).any():
            raise bad_values("stops.txt", f"stop_{axis}", stops[axis][odd])
    stops.loc[(stops["lon"] == 0) & (stops["lat"] == 0), ["lon", "lat"]] = np.nan
    stops["parent"] = stops.index.get_indexer(stops["parent_station"])
    stops["location_type"] = np.nan_to_num(numbers(stops["location_type"], "stops.txt"))
    return stops


def read_trips(feed: Feed, route_types: str, progress: Progress) -> pd.DataFrame:
    """The trips of the chosen kinds of route, indexed by id, with `line`, `colour` and `runs`."""
    routes = feed.table(
        "routes.txt",
        ["route_id", "route_type"],
        ["route_short_name", "route_long_name", "agency_id", "route_color"],
    )
    routes = _indexed(routes, "route_id", "routes.txt")
    chosen = _is_among(numbers(routes["route_type"], "routes.txt"), route_types)
    trips = _indexed(feed.table("trips.txt", ["trip_id", "route_id"]), "trip_id", "trips.txt")
    if (orphans := ~trips["route_id"].isin(routes.index)).any():
        raise bad_values("trips.txt", "route_id", trips["route_id"][orphans])
    trips["line"] = trips["route_id"].map(_line_names(routes[chosen]))
    trips["colour"] = trips["route_id"].map(routes["route_color"])
    trips = trips.dropna(subset="line")
    if trips.empty:
        raise RidershedError(
            tr(
                "The feed has no trips on routes of type {chosen}. Its route types are: {types}. "
                "Choose among those.",
                chosen=route_types,
                types=listing(sorted(set(routes["route_type"]))),
            )
        )
    if not chosen.all():
        progress.info(
            tr(
                "{count} routes of other types are left out: {types}.",
                count=(~chosen).sum(),
                types=listing(sorted(set(routes["route_type"][~chosen]))),
            )
        )
    return trips.assign(runs=_runs(feed).reindex(trips.index, fill_value=1.0))


def read_calls(
    feed: Feed, trips: pd.DataFrame, stops: pd.DataFrame, progress: Progress
) -> pd.DataFrame:
    """Each `trip`'s calls in order: the `stop` (both as rows), `arrival` and `departure`."""
    needed = ["trip_id", "stop_id", "stop_sequence"]
    optional = ["arrival_time", "departure_time", "pickup_type", "drop_off_type"]
    chunks = feed.chunks("stop_times.txt", needed, optional, progress)
    calls = pd.concat([_calls(chunk, trips, stops) for chunk in chunks], ignore_index=True)
    calls = calls.iloc[np.lexsort([calls["order"], calls["trip"]])]
    if (passing := calls["passes"]).any():
        progress.info(
            tr("{count} calls where nobody boards or alights are left out.", count=passing.sum())
        )
    return calls.loc[~passing, ["trip", "stop", "arrival", "departure"]].reset_index(drop=True)


def minutes_to_next(calls: pd.DataFrame, lonlat: np.ndarray) -> np.ndarray:
    """From each departure to the next, so the dwell is included; NaN after a trip's last call.

    `lonlat` is each call's place. Calls without a time share out the time between their timed
    neighbours by distance.
    """
    trip = calls["trip"].to_numpy()
    is_last = np.r_[trip[1:] != trip[:-1], True]
    leaves = calls["departure"].fillna(calls["arrival"])
    times = leaves.mask(is_last, calls["arrival"].fillna(leaves))
    # Some feeds start again from 00:00 at midnight.
    wrapped = times.groupby(trip).ffill().groupby(trip).diff() < -DAY / 2
    times += wrapped.groupby(trip).cumsum() * DAY
    if times.isna().any() and times.notna().any():
        steps = np.linalg.norm(np.diff(geocentric(lonlat), axis=0), axis=1)
        along, timed = np.r_[0, np.cumsum(steps + 1)], times.notna().to_numpy()
        between = times.groupby(trip).ffill().notna() & times.groupby(trip).bfill().notna()
        times = pd.Series(np.interp(along, along[timed], times[timed])).where(between)
    minutes = np.diff(times, append=np.nan) / 60
    return np.where(is_last | (minutes < 0), np.nan, minutes)


def _indexed(rows: pd.DataFrame, key: str, file: str) -> pd.DataFrame:
    if (odd := rows[key].duplicated() | (rows[key] == "")).any():
        raise RidershedError(
            tr(
                "Column {column} of {file} has empty or repeated ids: {ids}. Correct them.",
                column=key,
                file=file,
                ids=listing(f"'{value}'" for value in rows[key][odd]),
            )
        )
    return rows.set_index(key)


def _is_among(types: np.ndarray, ranges: str) -> np.ndarray:
    chosen = np.zeros(len(types), dtype=bool)
    for entry in re.split(r"[,;，\s]+", re.sub(r"\s*[-–]\s*", "-", ranges).strip(",; ")):
        bounds = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", entry)
        if not bounds:
            raise RidershedError(
                tr(
                    "ROUTE_TYPES cannot hold '{entry}'. Give numbers and ranges, such as "
                    "1, 400-405.",
                    entry=entry,
                )
            )
        chosen |= (types >= int(bounds[1])) & (types <= int(bounds[2] or bounds[1]))
    return chosen


def _line_names(routes: pd.DataFrame) -> dict[str, str]:
    """Routes of one name are one line, unless their operators or modes differ."""
    rows = {
        route.Index: (
            route.route_short_name or route.route_long_name or route.Index,
            f"{route.agency_id} {route.route_type}".strip(),
        )
        for route in routes.itertuples()
    }
    uses = Counter(name for name, _ in set(rows.values()))
    return {
        key: f"{name} ({kind})" if uses[name] > 1 else name for key, (name, kind) in rows.items()
    }


def _runs(feed: Feed) -> pd.Series:
    """How many trains each trip of frequencies.txt stands for."""
    file = "frequencies.txt"
    if not feed.has(file):
        return pd.Series(dtype=float)
    windows = feed.table(file, ["trip_id", "start_time", "end_time", "headway_secs"])
    span = seconds(windows["end_time"], file) - seconds(windows["start_time"], file)
    span = np.where(span < 0, span + DAY, span)
    runs = np.ceil(span / np.maximum(numbers(windows["headway_secs"], file), 1))
    return pd.Series(runs).groupby(windows["trip_id"]).sum().clip(lower=1)


def _calls(chunk: pd.DataFrame, trips: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
    file = "stop_times.txt"
    trip = _rows_of(chunk["trip_id"], trips.index)
    chunk = chunk[trip >= 0]
    stop, order = _rows_of(chunk["stop_id"], stops.index), numbers(chunk["stop_sequence"], file)
    if (stop < 0).any():
        raise RidershedError(
            tr(
                "stop_times.txt names stops that stops.txt lacks: {stops}. Add them, or download "
                "the feed again.",
                stops=listing(chunk["stop_id"][stop < 0].unique()),
            )
        )
    if np.isnan(order).any():
        raise bad_values(file, "stop_sequence", [""])
    return pd.DataFrame(
        {
            "trip": trip[trip >= 0].astype(np.int32),
            "stop": stop.astype(np.int32),
            "order": order,
            "arrival": seconds(chunk["arrival_time"], file),
            "departure": seconds(chunk["departure_time"], file),
            "passes": ((chunk["pickup_type"] == "1") & (chunk["drop_off_type"] == "1")).to_numpy(),
        }
    )


def _rows_of(ids: pd.Series, index: pd.Index) -> np.ndarray:
    return index.get_indexer(ids.cat.categories)[ids.cat.codes]
