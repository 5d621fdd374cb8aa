"""Curving metro lines, with an interchange wherever two cross."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import shapely
from scipy.cluster.hierarchy import fclusterdata

from .names import station_names
from .plane import curve_through, falloff, heading, random_stream
from .site import RIVER_HALF_WIDTH, Site

# In the km of the site's sketch. The plan extends the first line beyond its last point.
ROUTES = [
    [(-2.4, -5.2), (0.2, -3.6), (2.6, -0.6), (3.4, 2.2), (4.6, 4.5), (6.3, 5.6)],
    [(-12, 1.6), (-9.3, 1.1), (-6.5, 0), (-3.6, -1.5), (-0.8, -2), (3.6, -0.4), (7, 1.6), (11, 2)],
    [(2.4, 8.6), (1.4, 6), (0.9, 2.6), (-0.8, -1.6), (-2.8, -3.6), (-6, -4.1), (-9.6, -3.9)],
    [(-9.8, 7.2), (-7.2, 5.4), (-3.4, 1.6), (0, -0.4), (4, -3), (8, -3.7), (11.4, -2.8)],
    [(-6.6, -5.4), (-6.8, -0.6), (-4.6, 3.8), (-0.4, 5.3), (3.8, 4.2), (6.4, 1.2), (7, -5)],
]
SAME_STATION_METRES = 650
BANK_METRES = RIVER_HALF_WIDTH[1] + 90


@dataclass(frozen=True)
class Metro:
    names: list[str]
    xy: np.ndarray
    lines: dict[str, list[int]]
    """Each line's stations in order, as rows of `xy`."""

    def sequence(self) -> pd.DataFrame:
        stops = [
            (line, number, self.names[station])
            for line, stations in self.lines.items()
            for number, station in enumerate(stations, start=1)
        ]
        return pd.DataFrame(stops, columns=["line", "sequence", "station"])

    def line_counts(self) -> np.ndarray:
        return np.bincount(np.concatenate(list(self.lines.values())))

    def kinds(self) -> np.ndarray:
        ends = [stations[end] for stations in self.lines.values() for end in (0, -1)]
        is_end = np.isin(np.arange(len(self.xy)), ends)
        return np.select([self.line_counts() > 1, is_end], ["interchange", "terminus"], "stop")

    def tracks(self) -> np.ndarray:
        return np.array([curve_through(self.xy[stations]) for stations in self.lines.values()])


def name_stations(seed: int, count: int) -> list[str]:
    return station_names(count, random_stream(seed, "names"))


def build_metro(site: Site, stations: int) -> Metro:
    rng = random_stream(site.seed, "metro")
    routes = _routes(site, rng)
    anchors, served_by = _interchanges_and_termini(routes)

    # A stretch runs from one anchor of a line to the next.
    stretches = []
    for line, route in enumerate(routes):
        own = np.flatnonzero(served_by[:, line]).tolist()
        along = shapely.line_locate_point(route, shapely.points(anchors[own]))
        for (start, first), (end, last) in pairwise(sorted(zip(along, own, strict=True))):
            points = shapely.line_interpolate_point(route, np.linspace(start, end, 40))
            path = shapely.get_coordinates(points)
            stretches.append((line, first, last, path, _spacings(path, site)))

    counts = _share_out(stations - len(anchors), [spacings[-1] for *_, spacings in stretches])
    xy = list(anchors)
    lines: dict[str, list[int]] = {}
    for (line, first, last, path, spacings), count in zip(stretches, counts, strict=True):
        places = (np.arange(1, count + 1) + rng.uniform(-0.16, 0.16, count)) / (count + 1)
        stops = lines.setdefault(f"Line {line + 1}", [first])
        stops += [*range(len(xy), len(xy) + count), last]
        xy += zip(*(np.interp(places * spacings[-1], spacings, a) for a in path.T), strict=True)
    return Metro(name_stations(site.seed, stations), off_the_river(np.array(xy), site), lines)


def off_the_river(xy: np.ndarray, site: Site) -> np.ndarray:
    ends = shapely.get_coordinates(shapely.shortest_line(site.river, shapely.points(xy)))
    nearest = ends[::2]
    distance = np.linalg.norm(xy - nearest, axis=1, keepdims=True)
    return nearest + (xy - nearest) * np.maximum(BANK_METRES / distance, 1)


def _routes(site: Site, rng: np.random.Generator) -> list[shapely.LineString]:
    count = max(4, round(len(ROUTES) * site.scale / 1000))
    sketches = [np.array(route) + rng.normal(0, 0.18, (len(route), 2)) for route in ROUTES[:count]]
    routes = [curve_through(sketch * site.scale) for sketch in sketches]
    while len(routes) < count:
        built = shapely.multilinestrings(routes)
        candidates = [_crosstown_route(site, rng) for _ in range(12)]
        crossing = [route for route in candidates if route.crosses(built)]
        routes += sorted(crossing, key=lambda route: _share_alongside(route, built))[:1]
    return routes


def _crosstown_route(site: Site, rng: np.random.Generator) -> shapely.LineString:
    start = rng.uniform(0, 2 * np.pi)
    ends = heading(start + np.array([0, rng.uniform(0.6, 1.4) * np.pi])) * (11, 6) + (0, 2)
    sketch = np.linspace(ends[0], ends[1], 4) + rng.normal(0, 0.7, (4, 2))
    return curve_through(np.clip(sketch, (-11.5, -3.6), (11.5, 9)) * site.scale)


def _share_alongside(route: shapely.LineString, built: shapely.Geometry) -> float:
    points = shapely.line_interpolate_point(route, np.linspace(0, 1, 40), normalized=True)
    return float(np.mean(shapely.distance(points, built) < 900))


def _interchanges_and_termini(routes: list[shapely.LineString]) -> tuple[np.ndarray, np.ndarray]:
    """The places that must have a station, and a table of the lines that serve each."""
    places = [(shapely.boundary(route), [line]) for line, route in enumerate(routes)]
    places += [
        (routes[one].intersection(routes[other]), [one, other])
        for one, other in combinations(range(len(routes)), 2)
    ]
    xy, source = shapely.get_coordinates([place for place, _ in places], return_index=True)
    groups = fclusterdata(xy, SAME_STATION_METRES, "distance", method="average") - 1
    served_by = np.zeros((groups.max() + 1, len(routes)), dtype=bool)
    for group, place in zip(groups, source, strict=True):
        served_by[group, places[place][1]] = True
    return pd.DataFrame(xy).groupby(groups).mean().to_numpy(), served_by


def _spacings(path: np.ndarray, site: Site) -> np.ndarray:
    """Distance along the path, counted longer downtown, where stations are closer."""
    downtown = falloff(np.linalg.norm(path[1:] - site.centres[0, :2], axis=1), 4 * site.scale)
    return np.append(0, (np.linalg.norm(np.diff(path, axis=0), axis=1) * (2 + downtown)).cumsum())


def _share_out(stations: int, lengths: list[float]) -> np.ndarray:
    """Give each station in turn to the stretch with the widest gaps."""
    counts = np.zeros(len(lengths), dtype=int)
    for _ in range(stations):
        counts[np.argmax(np.array(lengths) / (counts + 1.5))] += 1
    return counts
