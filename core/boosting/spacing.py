"""Variables that say how a station sits among the others. None of them depends on ridership."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..geodesy import distance_matrix, local_plane
from ..preparation import Preparation
from ..variables import POI_SHARE

USUAL_RADIUS = 800.0
SAMPLE_POINTS = 2000
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))

GEOMETRIC = ("exclusive_share", "nearest_station_km")
VARIABLES = (*GEOMETRIC, POI_SHARE)


def catchment_radius(preparation: Preparation) -> float:
    return float(preparation.catchment.get("radius", USUAL_RADIUS))


def spacing_variables(lonlat: np.ndarray, radius: float) -> pd.DataFrame:
    """The share of each circle that is nearest to its own station, and the gap to the next."""
    distances = distance_matrix(lonlat)
    np.fill_diagonal(distances, np.inf)
    shares = [len(own_ground(lonlat, station, radius)) for station in range(len(lonlat))]
    nearest = np.nan_to_num(distances.min(axis=1), posinf=np.nan) / 1000
    columns = np.array(shares) / SAMPLE_POINTS, nearest
    return pd.DataFrame(dict(zip(GEOMETRIC, columns, strict=True)))


def own_ground(lonlat: np.ndarray, station: int, radius: float) -> np.ndarray:
    """Evenly spread points, in metres from the station, that no other station is nearer to."""
    step = np.arange(SAMPLE_POINTS) + 0.5
    turns = np.column_stack([np.cos(step * GOLDEN_ANGLE), np.sin(step * GOLDEN_ANGLE)])
    points = radius * np.sqrt(step / SAMPLE_POINTS)[:, None] * turns
    others = local_plane(np.delete(lonlat, station, axis=0), lonlat[station])
    others = others[np.hypot(*others.T) < 2 * radius]
    # A point is nearer to the centre than to a station q if it lies before their bisector.
    points = points[(2 * points @ others.T <= (others**2).sum(axis=1)).all(axis=1)]
    # Stations on one spot take turns.
    return points[:: 1 + (~others.any(axis=1)).sum()]


def nearest_within(
    points: np.ndarray, centre: np.ndarray, lonlat: np.ndarray, radius: float
) -> np.ndarray:
    """For points in metres from a centre, the nearest station within the radius, or -1."""
    distance, nearest = KDTree(local_plane(lonlat, centre)).query(points)
    return np.where(distance <= radius, nearest, -1)
