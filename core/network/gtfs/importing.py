"""From a feed to the tables that the other steps read."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import RidershedError, listing
from ...language import tr
from ...progress import Progress
from ..sequence import warn_of_short_lines
from . import interchanges, timetable
from .feed import Feed
from .links import timetable_links

ENTRANCE = 2


@dataclass(frozen=True)
class ImportedFeed:
    stations: pd.DataFrame
    """`station`, `name`, `lon` and `lat`."""
    links: pd.DataFrame
    entrances: pd.DataFrame
    """`station`, `entrance`, `name`, `lon` and `lat`."""
    aliases: pd.DataFrame
    colours: dict[str, str]
    """The colours that the feed gives its lines."""


def import_feed(
    path: Path, route_types: str, merge_within: float, progress: Progress
) -> ImportedFeed:
    feed = Feed.at(path)
    stops = timetable.read_stops(feed)
    trips = timetable.read_trips(feed, route_types, progress)
    calls = timetable.read_calls(feed, trips, stops, progress.part(0, 0.8))
    _require_rides(len(calls))
    stations, station_of_stop = _stations(feed, stops, calls, merge_within, progress)

    trip, station = calls["trip"].to_numpy(), station_of_stop[calls["stop"]]
    rides = pd.DataFrame(
        {
            "trip": trip,
            "line": pd.Categorical(trips["line"])[trip],
            "runs": trips["runs"].to_numpy()[trip],
            "station": station,
            "minutes": timetable.minutes_to_next(
                calls, stations[["lon", "lat"]].to_numpy()[station]
            ),
        }
    )
    links = timetable_links(rides, stations, progress)
    _require_rides(len(links))
    warn_of_short_lines(set(trips["line"]), links, progress)

    members = stops[station_of_stop >= 0].assign(
        station=stations["station"].to_numpy()[station_of_stop[station_of_stop >= 0]]
    )
    is_entrance = members["location_type"] == ENTRANCE
    entrances = _entrances(members[is_entrance], progress)
    progress.info(
        tr(
            "{stations} stations, {lines} lines, {links} links and {entrances} entrances. "
            "{stops} other stops have no trip of the chosen route types.",
            stations=len(stations),
            lines=links["line"].nunique(),
            links=len(links),
            entrances=len(entrances),
            stops=len(stops) - len(members),
        )
    )
    aliases = _aliases(members[~is_entrance], progress)
    return ImportedFeed(stations, links, entrances, aliases, _colours(trips))


def _colours(trips: pd.DataFrame) -> dict[str, str]:
    """White is GTFS's default, and would not show on a map."""
    given = trips[["line", "colour"]].drop_duplicates().to_numpy()
    return {line: f"#{rgb}" for line, rgb in given if re.fullmatch(r"(?i)(?!f{6})[\da-f]{6}", rgb)}


def _require_rides(count: int) -> None:
    if not count:
        raise RidershedError(
            tr("No chosen trip in stop_times.txt calls at two stations. Check the route types.")
        )


def _stations(
    feed: Feed, stops: pd.DataFrame, calls: pd.DataFrame, merge_within: float, progress: Progress
) -> tuple[pd.DataFrame, np.ndarray]:
    """The stations, and for each stop its station's row or -1."""
    tops = interchanges.top_parents(stops)
    places = interchanges.places(stops, calls["stop"].unique())
    place, same_trip = tops[calls["stop"]], np.diff(calls["trip"]) == 0
    hops = pd.unique((place[:-1] * len(stops) + place[1:])[same_trip])
    rides = {frozenset(divmod(hop, len(stops))) for hop in hops.tolist()}
    walks = interchanges.transfers(feed, stops)
    leader = interchanges.group_places(places, walks, rides, merge_within, progress)

    centres = places[["lon", "lat"]].groupby(leader).mean()
    stations = places[["station", "name"]].join(centres, how="inner").sort_values("station")
    station_of_place = np.full(len(stops), -1)
    station_of_place[leader.index] = stations.index.get_indexer(leader)
    return stations.reset_index(drop=True), station_of_place[tops]


def _entrances(stops: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    entrances = stops.rename_axis("entrance").reset_index().rename(columns={"stop_name": "name"})
    located = entrances.dropna(subset=["lon", "lat"])
    if lost := len(entrances) - len(located):
        progress.warn(tr("{count} entrances have no location, and are left out.", count=lost))
    return located[["station", "entrance", "name", "lon", "lat"]]


def _aliases(stops: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """Every id, and every code and name that means just one station."""
    ids = pd.DataFrame({"code": stops.index, "station": stops["station"].to_numpy()})
    names = stops["stop_name"]
    spellings = [stops["stop_code"], names, names.map(interchanges.station_name)]
    others = pd.concat(ids.assign(code=codes.to_numpy()) for codes in spellings)
    others = others[(others["code"] != "") & ~others["code"].isin(ids["code"])].drop_duplicates()
    shared = others["code"].duplicated(keep=False)
    if shared.any():
        progress.info(
            tr(
                "These names mean several stations, so they are not made aliases: {names}.",
                names=listing(sorted(set(others["code"][shared]))),
            )
        )
    return pd.concat([ids, others[~shared]]).sort_values(["station", "code"], ignore_index=True)
