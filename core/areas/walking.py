"""Walking areas: the ground within a distance of a station along the roads.

A place is inside if the walk to its nearest road, and on along the roads to an entrance, is short
enough. That distance is worked out on a fine grid around each station, and its contour is the edge.
"""

from __future__ import annotations

from dataclasses import dataclass

import contourpy
import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra

from ..errors import RidershedError, listing
from ..geodesy import local_plane
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from . import ground
from .drawing import circles
from .entrances import stations_of_entrances
from .features import Features
from .roads import GAP_METRES, RoadGraph, nearest_on_stretches, simple_edges

# Not round numbers: planned streets would fall just between cells, where rounding decides.
CELLS_PER_RADIUS = 100.37
CELLS_BESIDE_ROAD = 3.17
FRAGMENT_METRES = 200
FURTHEST_ENTRANCE_METRES = 1500
SPECK_CELLS = 6
TRAPPED_SHARE = 0.06
# A walk of r on a fine grid of streets reaches a square of 2r².
STREET_GRID_REACH = (2 / np.pi) ** 0.5


@dataclass(frozen=True)
class Walk:
    junctions: str
    radius: float
    off_road: float
    """How far the area reaches to the side of a road."""
    road_distance: float
    """How far a station or entrance may be from the nearest road."""

    def windows(self, starts: list[np.ndarray]) -> np.ndarray:
        """West, south, east and north of the roads that can matter to each station."""
        extents = np.array([[*points.min(axis=0), *points.max(axis=0)] for points in starts])
        return ground.widened(extents, self.radius + self.off_road)


def entrance_windows(stations: Stations) -> np.ndarray:
    return ground.widened(np.tile(stations.lonlat, 2), FURTHEST_ENTRANCE_METRES)


def starting_points(
    stations: Stations, entrances: Features | None, field: str, progress: Progress
) -> list[np.ndarray]:
    """Each station's entrances, or the station itself if it has none."""
    if entrances is None:
        return list(stations.lonlat[:, None])
    entrances = entrances.as_points()
    rows = stations_of_entrances(stations, entrances, field, progress)[entrances.point_rows]
    points, rows = entrances.points[rows >= 0], rows[rows >= 0]
    astray = ground.short_distances(points, stations.lonlat[rows]) > FURTHEST_ENTRANCE_METRES
    if astray.any():
        raise RidershedError(
            tr(
                "These stations have entrances over {metres} m away: {stations}. Check the CRS "
                "of {layer}, and the station that each entrance names.",
                metres=FURTHEST_ENTRANCE_METRES,
                stations=listing(stations.ids[np.unique(rows[astray])]),
                layer=entrances.name,
            )
        )
    if len(without := np.setdiff1d(np.arange(len(stations)), rows)):
        progress.warn(
            tr(
                "These stations have no entrance, so walks start at the station: {stations}.",
                stations=listing(stations.ids[without], 20),
            )
        )
    own = (points[rows == row] for row in range(len(stations)))
    return [
        found if len(found) else at[None] for found, at in zip(own, stations.lonlat, strict=True)
    ]


def walking_areas(
    stations: Stations, starts: list[np.ndarray], roads: Features, walk: Walk, progress: Progress
) -> np.ndarray:
    windows = walk.windows(starts)
    lines = roads.only(ground.LINE, progress)
    graph = RoadGraph.build(lines, walk.junctions, progress.part(0, 0.2))

    def area(row: int) -> tuple[shapely.MultiPolygon, int]:
        centre = stations.lonlat[row]
        origins = local_plane(starts[row], centre)
        streets = _streets_around(graph, windows[row], centre)
        xy, edges, sources = _with_approaches(*streets, origins, walk)
        shape = _reachable_ground(xy, edges, sources, walk) if sources else shapely.MultiPolygon()
        shape = ground.repaired(np.array([ground.placed(shape, centre)]))[0]
        return ground.polygons_of(shape), len(origins) - len(sources)

    results = progress.part(0.2, 1).map(area, range(len(starts)))
    areas, unused = (np.array(column) for column in zip(*results, strict=True))
    unused[shapely.is_empty(areas)] = 0
    if unused.any():
        progress.warn(
            tr(
                "{count} entrances are too far from any road and are not used, at: {stations}.",
                count=unused.sum(),
                stations=listing(stations.ids[unused > 0], 20),
            )
        )
    share_of_circle = ground.areas_km2(areas) * 1e6 / (np.pi * walk.radius**2)
    if (trapped := (share_of_circle > 0) & (share_of_circle < TRAPPED_SHARE)).any():
        progress.warn(
            tr(
                "These stations have very small walking areas. Check that their nearest roads "
                "join the rest: {stations}.",
                stations=listing(stations.ids[trapped], 20),
            )
        )
    return _with_stand_ins(stations, areas, roads.name, walk, progress)


def _with_stand_ins(
    stations: Stations, areas: np.ndarray, roads: str, walk: Walk, progress: Progress
) -> np.ndarray:
    """The areas, with a circle for each station whose streets the layer lacks."""
    roadless = np.flatnonzero(shapely.is_empty(areas))
    names = listing(stations.ids[roadless], 20)
    if len(roadless) == len(areas):
        raise RidershedError(
            tr(
                "No road of {layer} is near any station ({stations}). Check the CRS of both "
                "layers, and that the roads cover this city.",
                layer=roads,
                stations=names,
            )
        )
    if len(roadless):
        radius = walk.radius * STREET_GRID_REACH
        progress.warn(
            tr(
                "These stations are too far from any road to walk from: {stations}. Each gets a "
                "circle of {metres} m, as large as its walking area on a street grid would be. "
                "Draw their streets for a true one.",
                stations=names,
                metres=f"{radius:.0f}",
            )
        )
        stand_ins = circles(stations.take(roadless), radius, progress.without_bar())
        areas[roadless] = shapely.multipolygons(stand_ins[:, None])
    return areas


def _streets_around(
    graph: RoadGraph, window: np.ndarray, centre: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Nodes in metres and their edges, without fragments that would trap a walk at its start."""
    used, edges = np.unique(simple_edges(graph.edges_in(window)), return_inverse=True)
    xy, edges = local_plane(graph.nodes[used], centre), edges.reshape(-1, 2)
    if not len(edges):
        return xy, edges
    pieces = connected_components(_matrix(xy, edges), directed=False)[1][edges[:, 0]]
    metres = np.bincount(pieces, _lengths(xy, edges))
    return xy, edges[metres[pieces] >= min(FRAGMENT_METRES, metres.max())]


def _with_approaches(
    xy: np.ndarray, edges: np.ndarray, origins: np.ndarray, walk: Walk
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The streets with a straight path from each origin to its nearest one, and those origins."""
    nodes, links, sources = list(xy[:0]), [], []
    for origin in origins if len(edges) else []:
        feet = nearest_on_stretches(xy[edges[:, 0]] - origin, xy[edges[:, 1]] - origin)[1]
        gaps = np.hypot(*feet.T)
        if gaps.min() > walk.road_distance or gaps.min() >= walk.radius:
            continue
        sources.append(len(xy) + len(nodes))
        nodes.append(origin)
        for edge in np.flatnonzero(gaps <= gaps.min() + GAP_METRES):
            links += [(len(xy) + len(nodes), end) for end in (sources[-1], *edges[edge])]
            nodes.append(origin + feet[edge])
    return np.vstack([xy, *nodes]), np.vstack([edges, *links]), sources


def _reachable_ground(
    xy: np.ndarray, edges: np.ndarray, sources: list[int], walk: Walk
) -> shapely.MultiPolygon:
    cell = min(walk.radius / CELLS_PER_RADIUS, walk.off_road / CELLS_BESIDE_ROAD)
    reach = walk.radius + 2 * cell
    first = np.floor((xy[sources].min(axis=0) - reach) / cell).astype(int)
    last = np.ceil((xy[sources].max(axis=0) + reach) / cell).astype(int)
    east, north = (np.arange(low, high + 1) * cell for low, high in zip(first, last, strict=True))

    # Each cell that a road crosses keeps the soonest reached of the places on it.
    x, y, walked = _places_on_roads(xy, edges, sources, walk.radius, cell)
    column, row = np.rint(x / cell).astype(int) - first[0], np.rint(y / cell).astype(int) - first[1]
    on_grid = np.flatnonzero((column >= 0) & (column < len(east)) & (row >= 0) & (row < len(north)))
    on_grid = on_grid[np.argsort(-walked[on_grid], kind="stable")]
    place = np.full((len(north), len(east)), -1)
    place[row[on_grid], column[on_grid]] = on_grid
    nearest = distance_transform_edt(place < 0, return_distances=False, return_indices=True)
    place = place[nearest[0], nearest[1]]

    aside = np.sqrt((x[place] - east) ** 2 + (y[place] - north[:, None]) ** 2)
    excess = np.maximum(walked[place] + aside - walk.radius, aside - walk.off_road)
    return _below_zero(east, north, excess, cell)


def _places_on_roads(
    xy: np.ndarray, edges: np.ndarray, sources: list[int], radius: float, step: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x, y and walking distance of places at most a step apart on every road."""
    far = 2 * radius
    to_node = dijkstra(_matrix(xy, edges), False, sources, limit=far, min_only=True).clip(max=far)
    lengths = _lengths(xy, edges)
    steps = np.ceil(lengths / step).astype(int).clip(min=1)
    edge = np.repeat(np.arange(len(edges)), steps + 1)
    along = ground.ranks(steps + 1) / steps[edge]
    start, end, length = edges[edge, 0], edges[edge, 1], lengths[edge]
    x, y = (axis[start] + along * (axis[end] - axis[start]) for axis in xy.T)
    return x, y, np.minimum(to_node[start] + along * length, to_node[end] + (1 - along) * length)


def _below_zero(
    east: np.ndarray, north: np.ndarray, excess: np.ndarray, cell: float
) -> shapely.MultiPolygon:
    """The polygons where a surface is negative, without specks and pinholes of a few cells."""
    contours = contourpy.contour_generator(east, north, excess, fill_type="OuterOffset")
    polygons = []
    for corners, offsets in zip(*contours.filled(excess.min() - 1, 0), strict=True):
        rings = shapely.linearrings(
            corners, indices=np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        )
        is_large = shapely.area(shapely.polygons(rings)) > SPECK_CELLS * cell**2
        if is_large[0]:
            polygons.append(shapely.Polygon(rings[0], list(rings[is_large][1:])))
    return shapely.simplify(shapely.MultiPolygon(polygons), cell / 8, preserve_topology=False)


def _lengths(xy: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.hypot(*(xy[edges[:, 1]] - xy[edges[:, 0]]).T)


def _matrix(xy: np.ndarray, edges: np.ndarray) -> csr_matrix:
    # A stored zero could be taken for no edge at all.
    lengths = np.maximum(_lengths(xy, edges), 1e-9)
    return csr_matrix((lengths, edges.T.astype(np.int32)), shape=(len(xy), len(xy)))
