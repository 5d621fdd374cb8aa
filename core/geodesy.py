"""Ground metres from WGS 84 longitude and latitude."""

import numpy as np
from scipy.spatial.distance import cdist

EQUATORIAL_RADIUS = 6_378_137.0
ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
MEAN_RADIUS = 6_371_008.8


def geocentric(lonlat: np.ndarray) -> np.ndarray:
    """Earth-centred x, y, z in metres. Within a city, a chord is the ground distance."""
    lon, lat = np.radians(lonlat[..., 0]), np.radians(lonlat[..., 1])
    normal = EQUATORIAL_RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * np.sin(lat) ** 2)
    from_axis = normal * np.cos(lat)
    height = normal * (1 - ECCENTRICITY_SQUARED) * np.sin(lat)
    return np.stack([from_axis * np.cos(lon), from_axis * np.sin(lon), height], axis=-1)


def arc_of_chord(chord: np.ndarray) -> np.ndarray:
    return 2 * MEAN_RADIUS * np.arcsin(np.minimum(chord / (2 * MEAN_RADIUS), 1))


def distance_matrix(lonlat: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """Ground metres from each point to each of the others, or to each of themselves."""
    points = geocentric(lonlat)
    return arc_of_chord(cdist(points, points if others is None else geocentric(others)))


def metres_per_degree(latitude: np.ndarray) -> np.ndarray:
    """The ground length of a degree of longitude and of latitude, in the last axis."""
    lat = np.radians(latitude)
    flattening = 1 - ECCENTRICITY_SQUARED * np.sin(lat) ** 2
    normal = EQUATORIAL_RADIUS / np.sqrt(flattening)
    meridian = normal * (1 - ECCENTRICITY_SQUARED) / flattening
    return np.stack([normal * np.cos(lat), meridian], axis=-1) * (np.pi / 180)


def local_plane(lonlat: np.ndarray, centre: np.ndarray | None = None) -> np.ndarray:
    """Metres east and north of the centre, which by default is the points' own."""
    points = geocentric(lonlat)
    return tangent_plane(points, points.mean(axis=0) if centre is None else geocentric(centre))


def tangent_plane(points: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Metres east and north of an origin, all given as Earth-centred x, y, z."""
    return (points - origin) @ _east_north_up(origin)[:2].T


def from_local_plane(xy: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Longitude and latitude of rows of metres east and north of the centre."""
    origin = geocentric(centre)
    drop = (xy**2).sum(axis=1) / (2 * MEAN_RADIUS)
    x, y, z = (origin + np.column_stack([xy, -drop]) @ _east_north_up(origin)).T
    turn = (np.degrees(np.arctan2(y, x)) - centre[0] + 180) % 360 - 180
    latitude = np.degrees(np.arctan2(z, (1 - ECCENTRICITY_SQUARED) * np.hypot(x, y)))
    return np.column_stack([centre[0] + turn, latitude])


def _east_north_up(origin: np.ndarray) -> np.ndarray:
    x, y, z = origin * [1, 1, 1 / (1 - ECCENTRICITY_SQUARED)]
    axes = np.array([[-y, x, 0], [-x * z, -y * z, x * x + y * y], [x, y, z]])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)
