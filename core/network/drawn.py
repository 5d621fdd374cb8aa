"""Links from drawn lines and the stations that lie along them."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import shapely

from ..errors import RidershedError, listing
from ..geodesy import local_plane
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from .fields import USUAL_LINE_FIELDS, filled_texts, line_names, usual_field
from .sequence import distinct_links, warn_of_short_lines
from .tracing import Track

MOST_KM = 50_000
SEPARATOR = re.compile(r"\s*[;,/|，、；]\s*")


def links_from_lines(
    stations: Stations,
    lines: Table,
    shapes: np.ndarray,
    field: str,
    stops_field: str,
    tolerance: float,
    progress: Progress,
) -> pd.DataFrame:
    """Link the stations that follow one another on each line. `shapes` are in WGS 84."""
    centre = stations.lonlat[np.lexsort(stations.lonlat.T)[len(stations) // 2]]
    points = local_plane(stations.lonlat, centre)
    planar = shapely.transform(shapes, lambda lonlat: local_plane(lonlat, centre))
    tracks = _tracks(lines, planar, _names(lines, field, progress), progress.part(0, 0.5))
    distances = np.column_stack([track.distances(points) for track in tracks.values()])
    listed = _listed(stations, stops_field, list(tracks), distances, tolerance)
    served = _served(stations, list(tracks), distances, listed, tolerance, progress)

    steps = []
    for column, _ in progress.part(0.5, 1).each(range(len(tracks))):
        line, rows = list(tracks)[column], np.flatnonzero(served[:, column])
        for start, end in tracks[line].neighbours(rows, points[rows]):
            steps.append((stations.ids[start], stations.ids[end], line))
    if not steps:
        raise RidershedError(
            tr(
                "No line of {layer} passes within {metres} m of two stations. Check the CRS of "
                "both layers, or raise the tolerance.",
                layer=lines.name,
                metres=f"{tolerance:g}",
            )
        )
    links = distinct_links(pd.DataFrame(steps, columns=["from_station", "to_station", "line"]))
    warn_of_short_lines(set(tracks), links, progress)
    _warn_of_gaps(links, progress)
    return links.reset_index(drop=True)


def link_shapes(links: pd.DataFrame, ids: pd.Index, lonlat: np.ndarray) -> np.ndarray:
    """A straight line in WGS 84 for each link, from its first station to its second."""
    ends = [lonlat[ids.get_indexer(links[end])] for end in ("from_station", "to_station")]
    return shapely.linestrings(np.stack(ends, axis=1))


def _names(lines: Table, field: str, progress: Progress) -> np.ndarray:
    found = field or usual_field(lines, (*USUAL_LINE_FIELDS, "name", "ref", "名称"))
    if not found:
        progress.warn(
            tr(
                "{layer} has no field of line names, so each feature counts as a line of its own.",
                layer=lines.name,
            )
        )
        return np.array([str(row + 1) for row in range(len(lines))], dtype=object)
    if not field:
        progress.info(
            tr("{parameter} is read from field '{field}'.", parameter="LINE", field=found)
        )
    return line_names(filled_texts(lines, found))


def _tracks(
    lines: Table, planar: np.ndarray, names: np.ndarray, progress: Progress
) -> dict[str, Track]:
    parts, feature = shapely.get_parts(planar, return_index=True)
    usable = (shapely.get_dimensions(parts) == 1) & (shapely.length(parts) > 0)
    parts, feature = parts[usable], feature[usable]
    if not len(parts) or shapely.length(parts).sum() > MOST_KM * 1000:
        raise RidershedError(
            tr(
                "{layer} must hold lines, at most {limit} km of them. Check its CRS, filter and "
                "selection.",
                layer=lines.name,
                limit=f"{MOST_KM:,}",
            )
        )
    if blank := len(planar) - len(set(feature)):
        progress.warn(
            tr("{count} features of {layer} have no line to follow.", count=blank, layer=lines.name)
        )
    owners = names[feature]
    return {name: Track(parts[owners == name]) for name, _ in progress.each(sorted(set(owners)))}


def _listed(
    stations: Stations, field: str, lines: list[str], distances: np.ndarray, tolerance: float
) -> np.ndarray:
    """Stations by lines: whether the station's own field says that the line stops there."""
    listed = np.zeros(distances.shape, dtype=bool)
    columns = {line.casefold(): column for column, line in enumerate(lines)}
    for row, text in enumerate(stations.texts(field) if field else []):
        names = [text] if text and text.casefold() in columns else SEPARATOR.split(text or "")
        for name in filter(None, names):
            column = columns.get(name.casefold())
            if column is None or distances[row, column] > tolerance:
                raise RidershedError(
                    tr(
                        "Station '{station}' lists line '{line}', but no line of that name is "
                        "within {metres} m. Correct the name or raise the tolerance.",
                        station=stations.ids[row],
                        line=name,
                        metres=f"{tolerance:g}",
                    )
                )
            listed[row, column] = True
    return listed


def _served(
    stations: Stations,
    lines: list[str],
    distances: np.ndarray,
    listed: np.ndarray,
    tolerance: float,
    progress: Progress,
) -> np.ndarray:
    """Stations by lines. A line much farther off than the station's own is only passing by."""
    nearest = distances.min(axis=1)
    near = distances <= tolerance
    is_told = listed.any(axis=1, keepdims=True)
    served = np.where(is_told, listed, near & (distances <= nearest[:, None] + tolerance / 2))
    if len(off := np.flatnonzero(~near.any(axis=1))):
        progress.warn(
            tr(
                "These stations are too far from any line, and have no link: {stations}. "
                "Move them or raise the tolerance.",
                stations=listing(f"{stations.ids[row]} ({nearest[row]:,.0f} m)" for row in off),
            )
        )
    if len(passing := np.argwhere(near & ~served & ~is_told)):
        progress.warn(
            tr(
                "These lines are taken to pass a station without stopping: {cases}. "
                "If they do stop, list them in the stations' field of lines.",
                cases=listing(
                    f"{lines[line]} / {stations.ids[row]} ({distances[row, line]:,.0f} m)"
                    for row, line in passing
                ),
            )
        )
    if len(shared := stations.ids[served.sum(axis=1) > 1]):
        progress.info(tr("Interchanges: {stations}.", stations=listing(shared, 100)))
    return served


def _warn_of_gaps(links: pd.DataFrame, progress: Progress) -> None:
    broken = [
        line
        for line, own in links.groupby("line")
        if not nx.is_connected(nx.from_pandas_edgelist(own, "from_station", "to_station"))
    ]
    if broken:
        progress.warn(
            tr(
                "These lines are drawn in pieces that do not meet: {lines}. "
                "Close the gaps if trains run through.",
                lines=listing(broken),
            )
        )
