"""Which of a feed's stops are one station."""

import re

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from ...errors import RidershedError, listing
from ...geodesy import geocentric
from ...language import tr
from ...progress import Progress
from .feed import Feed

# How far apart, in metres, two stops may be and still be one station.
WITH_A_TRANSFER = 500
PLATFORMS_OF_ONE_NAME = 300
PARENTS_OF_ONE_NAME = 100
PLATFORMS_OF_ANY_NAME = 30

SHORT_WALK = 250
PLATFORM_SUFFIX = re.compile(
    r"[\s,(\-–]+((platform|plat|track|gleis|voie|quai|and[eé]n|binario|spoor|line)\b\W*\w{1,3}"
    r"|(north|south|east|west|in|out)bound( platform)?)\)?$",
    re.IGNORECASE,
)


def station_name(stop_name: str) -> str:
    return PLATFORM_SUFFIX.sub("", stop_name)


def top_parents(stops: pd.DataFrame) -> np.ndarray:
    """The row of each stop's parent station, or its own. A boarding area is two levels down."""
    parent = np.where(stops["parent"] < 0, np.arange(len(stops)), stops["parent"])
    return parent[parent]


def places(stops: pd.DataFrame, served: np.ndarray) -> pd.DataFrame:
    """The served parents and parentless platforms, indexed by row and sorted by id."""
    tops = top_parents(stops)[served]
    located = stops[["lon", "lat"]].reset_index(drop=True)
    found = located.loc[np.unique(tops)].fillna(located.loc[served].groupby(tops).mean())
    own = stops.iloc[found.index]
    if (lost := found.isna().any(axis=1).to_numpy()).any():
        raise RidershedError(
            tr(
                "These stations of {layer} have no location: {stations}. "
                "Give them a geometry or remove them.",
                layer="stops.txt",
                stations=listing(own.index[lost]),
            )
        )
    found["station"] = own.index
    found["name"] = [station_name(name) or key for key, name in own["stop_name"].items()]
    found["is_parent"] = found.index.isin(tops[tops != served]) | (own["location_type"] == 1).values
    return found.sort_values(["is_parent", "station"], ascending=[False, True])


def transfers(feed: Feed, stops: pd.DataFrame) -> set[frozenset[int]]:
    """The pairs of places between which the feed lets passengers walk."""
    if not feed.has("transfers.txt"):
        return set()
    rows = feed.table("transfers.txt", [], ["from_stop_id", "to_stop_id", "transfer_type"])
    rows = rows[rows["transfer_type"].isin(["", "0", "1", "2"])]
    ends = np.column_stack(
        [stops.index.get_indexer(rows[end]) for end in ("from_stop_id", "to_stop_id")]
    )
    return set(map(frozenset, top_parents(stops)[ends[(ends >= 0).all(axis=1)]].tolist()))


def group_places(
    found: pd.DataFrame,
    walks: set[frozenset[int]],
    rides: set[frozenset[int]],
    merge_within: float,
    progress: Progress,
) -> pd.Series:
    """For each place, the place that names its station. A ride between two keeps them apart."""
    rows = found.index.tolist()
    names = dict(zip(rows, found["name"], strict=True))
    keys = {row: re.sub(r"\W", "", name.casefold()) for row, name in names.items()}
    parents = set(found.index[found["is_parent"]])
    groups, apart = DisjointSet(rows), []
    for metres, one, other in _close_pairs(found, max(WITH_A_TRANSFER, merge_within)):
        progress.check()
        same_name = keys[one] == keys[other]
        reach = _reach(same_name, {one, other} <= parents, frozenset((one, other)) in walks)
        if not same_name and any(
            frozenset((a, b)) in rides for a in groups.subset(one) for b in groups.subset(other)
        ):
            continue
        if same_name and frozenset((one, other)) in rides:
            reach = min(reach, PARENTS_OF_ONE_NAME)
        if metres <= max(reach, merge_within):
            groups.merge(one, other)
        elif metres <= SHORT_WALK or frozenset((one, other)) in walks:
            apart.append((metres, one, other))
    if cases := [
        f"{names[one]} / {names[other]} ({metres:.0f} m)"
        for metres, one, other in apart
        if not groups.connected(one, other)
    ]:
        progress.warn(
            tr(
                "These stations are a short walk apart, but the feed does not join them: {cases}. "
                "If they are interchanges, set the distance within which to merge stations.",
                cases=listing(cases),
            )
        )
    leaders: dict[int, int] = {}
    return pd.Series({row: leaders.setdefault(groups[row], row) for row in rows})


def _reach(same_name: bool, both_parents: bool, has_transfer: bool) -> float:
    if has_transfer:
        return WITH_A_TRANSFER
    if both_parents:
        return PARENTS_OF_ONE_NAME if same_name else 0
    return PLATFORMS_OF_ONE_NAME if same_name else PLATFORMS_OF_ANY_NAME


def _close_pairs(found: pd.DataFrame, reach: float) -> list[tuple[float, int, int]]:
    """The nearest first, so that a platform joins its own station before any other."""
    points = geocentric(found[["lon", "lat"]].to_numpy())
    one, other = KDTree(points).query_pairs(reach, output_type="ndarray").T
    metres = np.linalg.norm(points[one] - points[other], axis=1)
    order = np.lexsort([other, one, metres])
    return list(zip(metres[order], found.index[one[order]], found.index[other[order]], strict=True))
