"""Each line's links and their usual times, from its trips."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ...geodesy import geocentric
from ...language import tr
from ...progress import Progress

MOST_DETOUR = 1.8
"""Beyond this, a chain of stops is another way round, not the track that an express runs on."""


def timetable_links(
    calls: pd.DataFrame, stations: pd.DataFrame, progress: Progress
) -> pd.DataFrame:
    """`calls` has `trip`, `line` (categorical), `runs`, `station` (a row) and `minutes` to next."""
    trip, station = calls["trip"].to_numpy(), calls["station"].to_numpy()
    rides = np.flatnonzero((trip[1:] == trip[:-1]) & (station[1:] != station[:-1]))
    hops = calls[["line", "runs", "minutes"]].iloc[rides]
    hops = hops.assign(
        low=np.minimum(station[rides], station[rides + 1]),
        high=np.maximum(station[rides], station[rides + 1]),
    )
    key = ["line", "low", "high"]
    counts = (
        hops.groupby([*key, "minutes"], observed=True, dropna=False)["runs"].sum().reset_index()
    )
    links = counts[key].drop_duplicates().merge(_medians(counts, key), how="left", on=key)

    skipping = _express_hops(
        calls, links, geocentric(stations[["lon", "lat"]].to_numpy()), progress
    )
    if skipping.any():
        progress.info(
            tr(
                "{count} non-stop runs pass stations of their own line, and make no link.",
                count=skipping.sum(),
            )
        )
    links, ids = links[~skipping], stations["station"].to_numpy()
    return pd.DataFrame(
        {
            "from_station": ids[links["low"]],
            "to_station": ids[links["high"]],
            "line": links["line"].to_numpy(dtype=object),
            "minutes": links["minutes"].where(links["minutes"] > 0).to_numpy(),
        }
    )


def _medians(counts: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """The median minutes over all trains, from each link's sorted times and their `runs`."""
    counts = counts.dropna(subset="minutes")
    runs = counts.groupby(key, observed=True)["runs"]
    so_far, half = runs.cumsum(), runs.transform("sum") / 2
    middle = counts[(so_far >= half) & (so_far - counts["runs"] <= half)]
    return middle.groupby(key, observed=True)["minutes"].mean().reset_index()


def _express_hops(
    calls: pd.DataFrame, links: pd.DataFrame, points: np.ndarray, progress: Progress
) -> np.ndarray:
    """Whether another trip of the line makes each hop with stops on the way."""
    starts = np.flatnonzero(np.diff(calls["trip"], prepend=-1))
    trips = np.split(calls["station"].to_numpy(), starts[1:])
    lines = calls["line"].iloc[starts]
    patterns = {(line, stops.tobytes()): stops for line, stops in zip(lines, trips, strict=True)}
    rows_of_line = links.groupby("line", observed=True).indices
    ends = links[["low", "high"]].to_numpy()
    skipping = np.zeros(len(links), dtype=bool)
    for (line, _), stops in patterns.items():
        progress.check()
        place = {station: index for index, station in enumerate(stops.tolist())}
        own = set(map(frozenset, pairwise(stops.tolist())))
        steps = np.linalg.norm(np.diff(points[stops], axis=0), axis=1)
        for row in rows_of_line.get(line, []):
            low, high = ends[row]
            if low in place and high in place and frozenset((low, high)) not in own:
                between = steps[slice(*sorted((place[low], place[high])))]
                direct = np.linalg.norm(points[low] - points[high])
                # As only longer hops give way to shorter ones, the line stays connected.
                skipping[row] |= between.max() < direct and between.sum() < MOST_DETOUR * direct
    return skipping
