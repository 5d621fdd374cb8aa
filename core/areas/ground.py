"""Ground lengths and areas of geometries in WGS 84 degrees.

Everything is cut in degrees and measured where it lies. No map projection is chosen for the
city, so a station's values depend neither on the layers' CRSs nor on the other stations.
"""

import numpy as np
import shapely

from ..geodesy import from_local_plane, metres_per_degree

POINT, LINE, POLYGON = 0, 1, 2


def areas_km2(shapes: np.ndarray) -> np.ndarray:
    centres, present = shapely.get_coordinates(shapely.centroid(shapes), return_index=True)
    scale = np.zeros(len(shapes))
    scale[present] = metres_per_degree(centres[:, 1]).prod(axis=1)
    return shapely.area(shapes) * scale / 1e6


def lengths_km(shapes: np.ndarray) -> np.ndarray:
    starts, ends, owners = segments(shapes)
    return np.bincount(owners, short_distances(starts, ends), len(shapes)) / 1e3


def short_distances(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Metres between points of one city, row by row."""
    steps = (ends - starts) * metres_per_degree((starts[..., 1] + ends[..., 1]) / 2)
    return np.hypot(steps[..., 0], steps[..., 1])


def parts(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The single geometries in these, and the position of the one that each came from."""
    owners = np.arange(len(shapes))
    while (several := shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        split, origins = shapely.get_parts(shapes[several], return_index=True)
        shapes = np.concatenate([shapes[~several], split])
        owners = np.concatenate([owners[~several], owners[several][origins]])
    return shapes, owners


def rings(polygons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The outlines of some polygons, with holes running the other way round, and their owners."""
    pieces, owners = parts(shapely.normalize(polygons))
    outlines, origins = shapely.get_rings(pieces, return_index=True)
    return outlines, owners[origins]


def ranks(counts: np.ndarray) -> np.ndarray:
    """0 to n-1 for each count n, one run after another."""
    return np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)


def segments(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, end and owner of each straight stretch of some lines."""
    lines, owners = parts(shapes)
    xy, line = shapely.get_coordinates(lines, return_index=True)
    first = np.flatnonzero(line[1:] == line[:-1])
    return xy[first], xy[first + 1], owners[line[first]]


def polygons_of(shape: shapely.Geometry) -> shapely.MultiPolygon:
    """A geometry without the stray lines and points that a cut or a repair leaves."""
    pieces = parts(np.array([shape]))[0]
    return shapely.MultiPolygon(list(pieces[shapely.area(pieces) > 0]))


def repaired(shapes: np.ndarray) -> np.ndarray:
    """Valid polygons. Parts that overlap are merged, and both lobes of a bow tie are kept."""
    shapes = shapes.copy()
    collections = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    for row in np.flatnonzero(collections | ~shapely.is_valid(shapes)):
        pieces = shapely.make_valid(parts(shapes[row : row + 1])[0])
        shapes[row] = polygons_of(shapely.union_all([polygons_of(piece) for piece in pieces]))
    return shapes


def placed(shape: shapely.Geometry, centre: np.ndarray) -> shapely.Geometry:
    """A shape drawn in metres around a centre, in degrees."""
    return shapely.transform(shape, lambda xy: from_local_plane(xy, centre))


def widened(bounds: np.ndarray, metres: float) -> np.ndarray:
    """Rows of west, south, east and north, moved outwards by at least this distance."""
    latitude = np.abs(bounds[..., [1, 3]]).max(axis=-1)
    margin = 1.02 * metres / metres_per_degree(latitude)
    return bounds + np.concatenate([-margin, margin], axis=-1)
