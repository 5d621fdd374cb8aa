"""The rail network: stations, and the checked and timed links between them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ..errors import RidershedError, listing
from ..geodesy import arc_of_chord, distance_matrix, geocentric
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from ..tables import Table, missing_field
from .fields import USUAL_LINE_FIELDS, filled_texts, line_names, usual_field
from .graph import Graph

MOST_STATIONS = 5000
MOST_KM_FROM_CENTRE = 1500
MOST_LINK_MINUTES = 600

USUAL_FROM_FIELDS = ("from_station", "from", "from_stop", "from_stop_id", "source", "起点")
USUAL_TO_FIELDS = ("to_station", "to", "to_stop", "to_stop_id", "target", "终点")


@dataclass(frozen=True)
class Timing:
    """Settings, never estimates from the network, so that a plan moves no other journey."""

    speed_kmh: float
    dwell_minutes: float
    transfer_minutes: float


@dataclass(frozen=True)
class RailNetwork:
    stations: Stations
    links: pd.DataFrame
    """One row for each direction of each line's link: `start` and `end` (rows of the stations),
    `line`, `metres` and `minutes`."""
    transfer_minutes: float

    @classmethod
    def build(
        cls, stations: Stations, table: Table, timing: Timing, progress: Progress
    ) -> RailNetwork:
        _require_one_region(stations)
        links = _in_both_directions(_read_links(stations, table, progress))
        points = geocentric(stations.lonlat)
        chords = np.linalg.norm(points[links["start"]] - points[links["end"]], axis=1)
        links["metres"] = arc_of_chord(chords)
        links["minutes"] = _with_estimates(links, timing, progress)
        network = cls(stations, links, timing.transfer_minutes)
        _warn_of_parts(network, progress)
        return network

    def track(self, by_distance: bool = False) -> Graph:
        """Which stations are adjacent, on whatever line; each step costs one, or its km."""
        steps = self.links.drop_duplicates(["start", "end"])
        costs = steps["metres"].to_numpy() / 1000 if by_distance else np.ones(len(steps))
        return Graph(len(self.stations), steps["start"].to_numpy(), steps["end"].to_numpy(), costs)

    def parts(self) -> np.ndarray:
        """For each station, the number of the connected part that it lies in."""
        return connected_components(self.track().matrix, directed=False)[1]


def _require_one_region(stations: Stations) -> None:
    if len(stations) > MOST_STATIONS:
        raise RidershedError(
            tr(
                "{layer} has {count} stations, more than the limit of {limit}. "
                "Keep one feature for each station, and one region.",
                layer=stations.name,
                count=len(stations),
                limit=MOST_STATIONS,
            )
        )
    centre = np.median(stations.lonlat, axis=0, keepdims=True)
    far = distance_matrix(stations.lonlat, centre)[:, 0] > MOST_KM_FROM_CENTRE * 1000
    if far.any():
        raise RidershedError(
            tr(
                "These stations of {layer} lie over {limit} km from the middle of the network: "
                "{stations}. Correct their coordinates or remove them.",
                layer=stations.name,
                limit=MOST_KM_FROM_CENTRE,
                stations=listing(stations.ids[far]),
            )
        )


def _read_links(stations: Stations, table: Table, progress: Progress) -> pd.DataFrame:
    line = usual_field(table, USUAL_LINE_FIELDS)
    lines = line_names(table.texts(line) if line else np.full(len(table), None))
    start, end = _ends(stations, table)
    links = pd.DataFrame({"start": start, "end": end, "line": lines, "minutes": _minutes(table)})
    if unnamed := int((lines == "").sum()):
        progress.warn(
            tr(
                "{count} links have no line name, and count as one line. "
                "Fill in field 'line' to count transfers between them.",
                count=unnamed,
            )
        )
    if (start == end).any():
        progress.warn(
            tr(
                "Links from a station to itself are left out: {stations}.",
                stations=listing(stations.ids[start[start == end]].unique()),
            )
        )
    if (start == end).all():
        raise RidershedError(
            tr("{layer} has no links. Check its filter and selection.", layer=table.name)
        )
    return links[start != end]


def _ends(stations: Stations, table: Table) -> np.ndarray:
    columns = []
    for usual in (USUAL_FROM_FIELDS, USUAL_TO_FIELDS):
        field = usual_field(table, usual)
        if field is None:
            raise missing_field(table.name, usual[0], list(table.rows.columns))
        columns.append(filled_texts(table, field))
    names = np.concatenate(columns)
    rows = stations.positions(names)
    if (rows < 0).any():
        raise unknown_stations(table, stations, names[rows < 0])
    return rows.reshape(2, -1)


def unknown_stations(table: Table, stations: Stations, names: np.ndarray) -> RidershedError:
    return RidershedError(
        tr(
            "{layer} names stations that are not in field '{field}' of {stations}: {names}. "
            "Correct their spelling, add them to the stations, or choose another id field.",
            layer=table.name,
            field=stations.id_field,
            stations=stations.name,
            names=listing(sorted(set(names))),
        )
    )


def _minutes(table: Table) -> np.ndarray:
    field = usual_field(table, ["minutes"])
    minutes = table.numbers(field) if field else np.full(len(table), np.nan)
    odd = (minutes <= 0) | (minutes > MOST_LINK_MINUTES)
    if odd.any():
        raise RidershedError(
            tr(
                "Field 'minutes' of {layer} must be above 0 and at most {limit}, but is not in "
                "these rows: {rows}. Correct it, or leave it empty to have it estimated.",
                layer=table.name,
                limit=MOST_LINK_MINUTES,
                rows=listing(np.flatnonzero(odd) + 1),
            )
        )
    return minutes


def _in_both_directions(links: pd.DataFrame) -> pd.DataFrame:
    """A direction takes its own least time if it has one, or else that of the other direction."""
    given = links.groupby(["start", "end", "line"])["minutes"].min()
    opposite = given.swaplevel("start", "end").rename_axis(given.index.names)
    return given.combine_first(opposite).reset_index()


def _with_estimates(links: pd.DataFrame, timing: Timing, progress: Progress) -> pd.Series:
    untimed = links["minutes"].isna()
    if untimed.any():
        progress.info(
            tr(
                "{count} of {total} links have no minutes, and are timed at {speed} km/h plus "
                "{dwell} min a stop.",
                count=untimed.sum() // 2,
                total=len(links) // 2,
                speed=f"{timing.speed_kmh:g}",
                dwell=f"{timing.dwell_minutes:g}",
            )
        )
    estimates = links["metres"] / 1000 / timing.speed_kmh * 60 + timing.dwell_minutes
    return links["minutes"].fillna(estimates)


def _warn_of_parts(network: RailNetwork, progress: Progress) -> None:
    parts = network.parts()
    if not parts.any():
        return
    members = [sorted(network.stations.ids[parts == part]) for part in np.unique(parts)]
    members.sort(key=lambda names: (-len(names), names))
    progress.warn(
        tr(
            "The network is disconnected, with no journey between its {count} parts: {parts}. "
            "If they should meet, add a link or give the interchange one id.",
            count=len(members),
            parts=listing(f"[{listing(names, 4)}]" for names in members),
        )
    )
