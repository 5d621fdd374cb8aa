"""One connected street network, split at every junction, and the buses that run on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from .districts import District
from .plane import heading, random_stream
from .tables import Outline

LONGEST_BRIDGE = 700.0
BUS_ROUTES = 60
BUS_STOP_SPACING = 380.0


@dataclass(frozen=True)
class Streets:
    shapes: np.ndarray
    kinds: np.ndarray
    """`highway`, `avenue`, `street` or `lane`."""
    ends: np.ndarray
    """Each street's two rows of `junctions`."""
    junctions: np.ndarray

    def take(self, kept: np.ndarray) -> "Streets":
        return Streets(self.shapes[kept], self.kinds[kept], self.ends[kept], self.junctions)

    def graph(self, weights: np.ndarray) -> csr_matrix:
        return csr_matrix((weights, tuple(self.ends.T)), shape=(len(self.junctions),) * 2)


def build_streets(outline: Outline, avenues: np.ndarray, districts: list[District]) -> Streets:
    rng = random_stream(outline.site.seed, "streets")
    highways = outline.site.highways
    local = [_local_streets(district) for district in districts]
    shapes = shapely.get_parts(shapely.union_all(_as_one([*highways, *avenues, *local])))
    middles = shapely.line_interpolate_point(shapes, 0.5, normalized=True)
    town = outline.land.at(shapely.get_coordinates(middles))["town"].to_numpy()
    on_highway, on_avenue = _lies_on(middles, highways), _lies_on(middles, avenues)
    kinds = np.select(
        [on_highway, on_avenue & (town > 0.3), on_avenue], ["highway", "avenue", "lane"], "street"
    )
    tips = np.stack([shapely.get_coordinates(shapely.get_point(shapes, end)) for end in (0, -1)], 1)
    ends, junctions = pd.factorize((tips @ [1, 1j]).ravel())
    streets = Streets(
        shapes, kinds, ends.reshape(-1, 2), np.column_stack([junctions.real, junctions.imag])
    )

    # Streets thin out at the edge of town, and a few are missing everywhere.
    chance = np.where(kinds == "street", np.minimum(1.6 * (town - 0.2), 0.93), 1)
    short_enough = shapely.length(shapes) < LONGEST_BRIDGE
    is_wet = shapely.intersects(outline.site.water, shapes)
    passable = ~is_wet | (outline.site.is_dry(tips).all(axis=1) & short_enough)
    return _connected(
        _trimmed(streets.take((passable | on_highway) & (rng.random(len(shapes)) < chance)))
    )


def run_buses(outline: Outline, streets: Streets) -> tuple[np.ndarray, np.ndarray]:
    """Routes that each pass a station and prefer avenues, and their stops as x and y."""
    rng = random_stream(outline.site.seed, "buses")
    effort = shapely.length(streets.shapes) * np.where(streets.kinds == "avenue", 1, 1.5)
    in_town = np.unique(streets.ends[streets.kinds == "street"])
    town = KDTree(streets.junctions[in_town])
    hubs = rng.permutation(outline.metro.xy)[:BUS_ROUTES]
    starts = in_town[town.query(hubs)[1]]
    _, previous = dijkstra(streets.graph(effort), False, starts, return_predecessors=True)
    street_between = {frozenset(ends): row for row, ends in enumerate(streets.ends.tolist())}

    routes = []
    for hub, came_from in zip(hubs, previous, strict=True):
        bearings = rng.uniform(0, np.pi) + np.array([0, np.pi])
        ridden = set()
        for junction in in_town[town.query(hub + heading(bearings) * rng.uniform(3000, 6000))[1]]:
            while came_from[junction] >= 0:
                ridden.add(street_between[frozenset((junction, came_from[junction]))])
                junction = came_from[junction]
        routes.append(sorted(ridden))
    served = np.unique(np.concatenate(routes))
    kerbs = shapely.line_interpolate_point(streets.shapes[served], 0.5, normalized=True)
    stops = shapely.get_coordinates(kerbs)
    stops = stops[outline.site.is_dry(stops)]
    spaced = np.unique(stops // BUS_STOP_SPACING, axis=0, return_index=True)[1]
    merged = shapely.line_merge([shapely.multilinestrings(streets.shapes[r]) for r in routes])
    parts, route = shapely.get_parts(merged, return_index=True)
    return shapely.multilinestrings(parts, indices=route), stops[spaced]


def _local_streets(district: District) -> shapely.Geometry:
    lines = [
        shapely.linestrings(district.corners),
        shapely.linestrings(district.corners.swapaxes(0, 1)),
    ]
    # They overshoot a little, so that they are sure to cross the road around the district.
    reach = district.shape.buffer(0.2, join_style="mitre")
    return shapely.multilinestrings(np.concatenate(lines)).intersection(reach)


def _as_one(roads: list | np.ndarray) -> shapely.MultiLineString:
    parts = shapely.get_parts(roads)
    return shapely.multilinestrings(parts[shapely.length(parts) > 0])


def _lies_on(points: np.ndarray, roads: np.ndarray) -> np.ndarray:
    vertices, road = shapely.get_coordinates(shapely.get_parts(roads), return_index=True)
    segments = np.stack([vertices[:-1], vertices[1:]], axis=1)[road[:-1] == road[1:]]
    near = shapely.STRtree(points).query(shapely.linestrings(segments), "dwithin", 0.001)[1]
    return np.isin(np.arange(len(points)), near)


def _trimmed(streets: Streets) -> Streets:
    """Without the overshoots, or the lanes that lead nowhere."""
    stubs = (shapely.length(streets.shapes) < 25) | (streets.kinds == "lane")
    kept = np.ones(len(stubs), dtype=bool)
    while True:
        meeting = np.bincount(streets.ends[kept].ravel(), minlength=len(streets.junctions))
        loose = kept & stubs & (meeting[streets.ends] == 1).any(axis=1)
        if not loose.any():
            return streets.take(kept)
        kept &= ~loose


def _connected(streets: Streets) -> Streets:
    part = connected_components(streets.graph(np.ones(len(streets.ends))), directed=False)[1]
    return streets.take(part[streets.ends[:, 0]] == np.bincount(part).argmax())
