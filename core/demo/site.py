"""The lie of the land: coast, river, centres and the industrial belt."""

from dataclasses import dataclass

import numpy as np
import shapely

from .plane import curve_through, random_stream, ripple

USUAL_STATIONS = 80
RIVER_HALF_WIDTH = (60.0, 230.0)  # at the source and at the mouth

# The sketch that every seed varies, in km, for a city of the usual size.
HALF_EXTENT = (15.0, 11.5)
COAST = [
    *[(-40, -9), (-22, -5), (-16, -6.5), (-12.5, -5.8), (-9, -6.8), (-5.5, -6.4), (-2.5, -6.6)],
    *[(-0.2, -5.6), (1.8, -4.7), (4, -5.1), (6.5, -6.5), (9.5, -6.2), (12.5, -4.8), (14, -2)],
    *[(16.5, -0.5), (22, 0.5), (40, 6)],
]
RIVER = [
    *[(-12, 30), (-6.5, 16), (-3.5, 12), (-4.2, 9), (-2, 7), (-1.2, 4.2), (-1.7, 2.4)],
    *[(0, 1), (1.6, 0.4), (1.3, -1.8), (2.1, -3.6), (1.9, -6.5)],
]
# A bypass, the roads out of town, and a spur to the port.
HIGHWAYS = [
    [
        *[(-30, -2), (-19, -3.4), (-13, -2), (-10.5, 3.6), (-4.5, 7.4), (3, 7.4), (8, 4.2)],
        *[(12.6, 0.4), (17, 1), (30, 5)],
    ],
    [(-4.5, 7.4), (-6.8, 10), (-13, 13.5), (-19, 22)],
    [(3, 7.4), (5.2, 10), (6, 15), (10, 22)],
    [(-4.5, 7.4), (-3.4, 4), (-4.2, 0), (-4.4, -5.4)],
]
INDUSTRIAL_BELT = [(-4.5, -5.6), (-8, -5.2), (-10.6, -3), (-11.2, 0.5), (-10.5, 3)]
# East, north, reach, then the pull on offices and on homes.
CENTRES = [
    (-0.8, -2.0, 1.6, 1.0, 0.2),
    (6.5, 1.5, 1.2, 0.8, 0.2),
    (-6.5, 0.0, 1.3, 0.15, 0.8),
    (1.5, 6.0, 1.2, 0.3, 0.6),
    (9.5, -3.3, 1.3, 0.05, 0.9),
    (-7.8, 5.8, 1.2, 0.25, 0.7),
    (9.3, 7.0, 1.2, 0.05, 0.8),
]
UNSERVED_CENTRE = 6


@dataclass(frozen=True)
class Site:
    seed: int
    scale: float
    """Metres for each km of the sketch."""
    river: shapely.LineString
    water: shapely.Geometry
    belt: shapely.LineString
    highways: np.ndarray
    centres: np.ndarray
    """Rows as in `CENTRES`, with lengths in metres."""

    @property
    def half_extent(self) -> np.ndarray:
        return np.array(HALF_EXTENT) * self.scale

    def is_dry(self, xy: np.ndarray) -> np.ndarray:
        return ~shapely.contains_xy(self.water, xy[..., 0], xy[..., 1])


def lay_out_site(seed: int, stations: int) -> Site:
    """A site whose area grows with the number of stations."""
    rng = random_stream(seed, "site")
    growth = stations / USUAL_STATIONS
    scale = 1000 * np.sqrt(growth)

    def wavering(sketch: list, metres: float, wavelength: float) -> np.ndarray:
        xy = shapely.get_coordinates(curve_through(np.array(sketch) * scale))
        drift = [ripple(xy, wavelength, rng) + ripple(xy, wavelength / 4, rng) / 6 for _ in "xy"]
        return xy + metres * np.column_stack(drift)

    coast = wavering(COAST, 170, 4000)
    sea = shapely.Polygon([*coast, (coast[-1, 0], -30 * scale), (coast[0, 0], -30 * scale)])
    sea = sea.buffer(0)
    river = wavering(RIVER, 130, 3800)
    water = _river_banks(river).union(sea).buffer(150).buffer(-150).simplify(3)
    shapely.prepare(water)

    centres = np.array([*CENTRES, *_further_centres(round(len(CENTRES) * (growth - 1)), rng)])
    centres[:, :2] = (centres[:, :2] + rng.normal(0, 0.2, (len(centres), 2))) * scale
    centres[:, 2] *= min(scale, 1000)
    belt = shapely.linestrings(wavering(INDUSTRIAL_BELT, 150, 5000))
    highways = np.array([curve_through(np.array(sketch) * scale, 150) for sketch in HIGHWAYS])
    return Site(seed, scale, shapely.linestrings(river), water, belt, highways, centres)


def _river_banks(axis: np.ndarray) -> shapely.Geometry:
    source, mouth = RIVER_HALF_WIDTH
    half_width = source + (mouth - source) * np.linspace(0, 1, len(axis)) ** 4
    tangent = np.gradient(axis, axis=0)
    across = tangent[:, ::-1] * [1, -1] * (half_width / np.linalg.norm(tangent, axis=1))[:, None]
    return shapely.Polygon([*(axis + across), *(axis - across)[::-1]]).buffer(0)


def _further_centres(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform((-11, -4, 0.9, 0, 0.1), (11, 8, 1.5, 0.7, 0.9), (max(count, 0), 5))
