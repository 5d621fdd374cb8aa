"""Lines and polygons within a circle, by formula.

Most catchments are plain circles, and this measures them several times faster than cutting does.
"""

import numpy as np
import shapely

from ..geodesy import geocentric, tangent_plane
from . import ground

ROUNDNESS = 5e-5
# A side this short is as straight in metres as it is in degrees.
SIDE_DEGREES = 0.005
LONGEST_OUTLINE_DEGREES = 30
ROUNDING_KM2 = 1e-12


def radii(catchments: np.ndarray, centres: np.ndarray, areas_km2: np.ndarray) -> np.ndarray:
    """The metres of each catchment that is a circle around its centre, and NaN for the others."""
    radius = np.sqrt(areas_km2 * 1e6 / np.pi)
    corners, owners = shapely.get_coordinates(catchments, return_index=True)
    misfit = np.abs(ground.short_distances(corners, centres[owners]) / radius[owners] - 1)
    return np.where(np.bincount(owners, ~(misfit < ROUNDNESS)) == 0, radius, np.nan)


def can_measure(shapes: np.ndarray) -> bool:
    """Whether the shapes are all lines or all polygons, and small enough to lie in a plane."""
    is_alike = len(np.unique(shapely.get_dimensions(shapes))) == 1
    return is_alike and shapely.length(shapes).max() < LONGEST_OUTLINE_DEGREES


class Outlines:
    """The corners of some lines, or of some valid polygons, shape after shape."""

    def __init__(self, shapes: np.ndarray) -> None:
        self._are_polygons = shapely.get_dimensions(shapes[0]) == ground.POLYGON
        if self._are_polygons:
            paths, owners = ground.rings(shapes)
        else:
            paths, owners = ground.parts(shapes)
        order = np.argsort(owners, kind="stable")
        paths = shapely.segmentize(paths[order], SIDE_DEGREES)
        lonlat, path = shapely.get_coordinates(paths, return_index=True)
        self._corners = geocentric(lonlat)
        self._goes_on = np.diff(path, append=-1) == 0
        self._counts = np.bincount(owners[order][path], minlength=len(shapes))
        self._firsts = self._counts.cumsum() - self._counts

    def within(
        self, found: np.ndarray, whole_sizes: np.ndarray, centre: np.ndarray, radius: float
    ) -> np.ndarray:
        """The km or km² of each of these shapes that lies in the circle."""
        counts = self._counts[found]
        corners = np.repeat(self._firsts[found], counts) + ground.ranks(counts)
        owners = np.repeat(np.arange(len(found)), counts)
        metres = tangent_plane(self._corners.take(corners, axis=0), geocentric(centre))
        # As complex numbers, in units of the radius.
        places = (metres / radius).view(complex).ravel()
        sides = np.flatnonzero(self._goes_on[corners[:-1]] & (np.diff(places) != 0))
        starts, ends = places[sides], places[sides + 1]
        if self._are_polygons:
            areas = np.bincount(owners[sides], _triangle_areas(starts, ends), len(found))
            sizes = np.abs(areas) * (radius / 1e3) ** 2
            sizes[sizes < ROUNDING_KM2] = 0
        else:
            enters, leaves = _passage(starts, ends)
            lengths = (leaves - enters) * np.abs(ends - starts)
            sizes = np.bincount(owners[sides], lengths, len(found)) * radius / 1e3
        is_whole = np.bincount(owners, np.abs(places) > 1, len(found)) == 0
        return np.where(is_whole, whole_sizes, sizes)


def _passage(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far along each side it enters and leaves the unit circle, from 0 to 1."""
    steps = ends - starts
    turned = starts / steps
    half_chord = np.sqrt(np.maximum(1 / np.abs(steps) ** 2 - turned.imag**2, 0))
    return (-turned.real - half_chord).clip(0, 1), (-turned.real + half_chord).clip(0, 1)


def _triangle_areas(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The signed area, within the unit circle, of the triangle of each side and the centre.

    That is a triangle where the side runs inside, and a sector where it runs outside.
    """
    enters, leaves = _passage(starts, ends)
    first, last = (starts + along * (ends - starts) for along in (enters, leaves))
    before = np.angle(starts.conj() * first) * (enters > 0)
    after = np.angle(last.conj() * ends) * (leaves < 1)
    return (before + (first.conj() * last).imag + after) / 2
