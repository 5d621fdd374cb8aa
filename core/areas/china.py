"""The offset coordinates of Chinese web maps: GCJ-02 (AMap, Tencent) and BD-09 (Baidu).

Only the way from WGS 84 has a formula. The offset changes slowly from place to place, so the way
back is found by subtracting it again and again, which settles to well under a millimetre.
"""

from collections.abc import Callable

import numpy as np

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress

# GCJ-02 is defined on the Krasovsky ellipsoid, and within this box.
KRASOVSKY_RADIUS = 6_378_245.0
KRASOVSKY_ECCENTRICITY_SQUARED = 0.006_693_421_622_965_943
SOUTH_WEST, NORTH_EAST = (72.004, 0.8293), (137.8347, 55.8271)
BAIDU_WAVE = np.pi * 3000 / 180
ROUNDS = 5
BATCH = 100_000


def to_wgs84(lonlat: np.ndarray, source: str, layer: str, progress: Progress) -> np.ndarray:
    """True longitude and latitude from `gcj02` or `bd09`. Places outside China have no offset."""
    inside = np.flatnonzero(((lonlat >= SOUTH_WEST) & (lonlat <= NORTH_EAST)).all(axis=1))
    if not len(inside):
        raise RidershedError(
            tr(
                "{layer} has nothing in China, so there is nothing to convert. Check that its "
                "coordinates are longitude and latitude in degrees, in that order.",
                layer=layer,
            )
        )
    if len(inside) < len(lonlat):
        progress.warn(
            tr(
                "{count} points lie outside China and stay where they are.",
                count=len(lonlat) - len(inside),
            )
        )

    def convert(rows: np.ndarray) -> np.ndarray:
        gcj02 = _invert(bd09_of_gcj02, lonlat[rows]) if source == "bd09" else lonlat[rows]
        return _invert(gcj02_of_wgs84, gcj02)

    result = lonlat.copy()
    result[inside] = np.vstack(
        progress.map(convert, np.array_split(inside, 1 + len(inside) // BATCH))
    )
    return result


def gcj02_of_wgs84(lonlat: np.ndarray) -> np.ndarray:
    x, y = lonlat[:, 0] - 105, lonlat[:, 1] - 35
    root, ripple = np.sqrt(np.abs(x)), _waves(x, (20, 1 / 6), (20, 1 / 2))
    east = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * root + ripple
    east += _waves(x, (20, 1), (40, 3), (150, 12), (300, 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * root + ripple
    north += _waves(y, (20, 1), (40, 3), (160, 12), (320, 30))
    latitude = np.radians(lonlat[:, 1])
    flattening = 1 - KRASOVSKY_ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    normal = KRASOVSKY_RADIUS / np.sqrt(flattening)
    meridian = normal * (1 - KRASOVSKY_ECCENTRICITY_SQUARED) / flattening
    return lonlat + np.degrees(
        np.column_stack([east / (normal * np.cos(latitude)), north / meridian])
    )


def bd09_of_gcj02(lonlat: np.ndarray) -> np.ndarray:
    x, y = lonlat.T
    radius = np.hypot(x, y) + 2e-5 * np.sin(y * BAIDU_WAVE)
    angle = np.arctan2(y, x) + 3e-6 * np.cos(x * BAIDU_WAVE)
    return np.column_stack([radius * np.cos(angle) + 0.0065, radius * np.sin(angle) + 0.006])


def _waves(degrees: np.ndarray, *waves: tuple[float, float]) -> np.ndarray:
    return 2 / 3 * np.sum([size * np.sin(np.pi * degrees / half) for size, half in waves], axis=0)


def _invert(forward: Callable[[np.ndarray], np.ndarray], shifted: np.ndarray) -> np.ndarray:
    guess = shifted
    for _ in range(ROUNDS):
        guess = guess + shifted - forward(guess)
    return guess
