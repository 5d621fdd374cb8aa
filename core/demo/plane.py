"""Curves and noise on the city's plane, and its place on the globe."""

import zlib

import numpy as np
import shapely
from scipy.interpolate import CubicSpline

from ..geodesy import local_plane

# Open water in the Atlantic, so that nobody takes the city for a real one.
CENTRE = np.array([-39.0, 30.0])
METRES_A_DEGREE = np.array([96_486.0, 110_852.0])


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """Each part draws from its own stream, so leaving one out changes no other."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def to_lonlat(xy: np.ndarray) -> np.ndarray:
    """The inverse of `local_plane`, to a few centimetres across the demo city."""
    guess = CENTRE + xy / METRES_A_DEGREE
    return guess + (xy - local_plane(guess, CENTRE)) / METRES_A_DEGREE


def curve_through(points: np.ndarray, step: float = 80) -> shapely.LineString:
    """A smooth line that has each of the points as a vertex."""
    along = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    spline = CubicSpline(along, points, bc_type="natural")
    return shapely.linestrings(spline(np.union1d(np.arange(0, along[-1], step), along)))


def ripple(xy: np.ndarray, wavelength: float, rng: np.random.Generator) -> np.ndarray:
    """Smooth noise of unit variance, as a sum of plane waves."""
    waves = 24
    frequencies = heading(rng.uniform(0, 2 * np.pi, waves)) * rng.uniform(0.5, 1.5, (waves, 1))
    phases = xy @ frequencies.T * (2 * np.pi / wavelength) + rng.uniform(0, 2 * np.pi, waves)
    return np.cos(phases).sum(axis=1) * np.sqrt(2 / waves)


def heading(angle: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def falloff(distance: np.ndarray, reach: float | np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (distance / reach) ** 2)
