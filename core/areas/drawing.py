"""Draw circles around stations, and share out the places where catchments overlap."""

import numpy as np
import shapely

from ..errors import RidershedError, listing
from ..geodesy import local_plane
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from . import ground

# The outline then stays within two centimetres of an 800 m circle.
CIRCLE_CORNERS = 360
# A dividing line misses the midpoint by a hair, so that a place just between two stations
# falls to one of them, and not to both or neither as rounding has it.
TIE_BREAK_METRES = 0.002
SAME_PLACE_METRES = 0.1
SPECK_KM2 = 1e-6


def circles(stations: Stations, radius: float, progress: Progress) -> np.ndarray:
    """Polygons with just the area of the circle, their corners a hair outside it."""
    angles = np.linspace(0, 2 * np.pi, CIRCLE_CORNERS, endpoint=False)
    to_corner = radius / np.sqrt(np.sinc(2 / CIRCLE_CORNERS))
    circle = shapely.Polygon(to_corner * np.column_stack([np.cos(angles), np.sin(angles)]))
    return np.array([ground.placed(circle, at) for at, _ in progress.each(list(stations.lonlat))])


def exclusive(stations: Stations, shapes: np.ndarray, progress: Progress) -> np.ndarray:
    """Each catchment without the parts that a nearer station's catchment also holds."""
    tree = shapely.STRtree(shapes)

    def own_part(row: int) -> shapely.MultiPolygon:
        here, shape = stations.lonlat[row], shapes[row]
        others = np.setdiff1d(tree.query(shape), [row])
        distances = ground.short_distances(stations.lonlat[others], here)
        if (distances < SAME_PLACE_METRES).any():
            raise _inseparable(stations.ids[[row, *others[distances < SAME_PLACE_METRES]]])
        whole_reach = reach = _reach(shape, here)
        for other, distance in zip(others[distances.argsort()], np.sort(distances), strict=True):
            if distance > 2 * reach + 1:
                break
            nearer = _nearer_side(stations.lonlat[other], here, 1.1 * whole_reach + distance)
            if shapely.intersects(shape, nearer):
                lost = ground.polygons_of(shapely.intersection(shapes[other], nearer))
                shape = _without_specks(shapely.difference(shape, lost))
                reach = _reach(shape, here)
        return ground.polygons_of(shape)

    own = np.array(progress.map(own_part, range(len(shapes))))
    if shapely.is_empty(own).any():
        raise _inseparable(stations.ids[shapely.is_empty(own)])
    return own


def _reach(shape: shapely.Geometry, station: np.ndarray) -> float:
    return ground.short_distances(shapely.get_coordinates(shape), station).max(initial=0)


def _without_specks(shape: shapely.Geometry) -> shapely.MultiPolygon:
    pieces = shapely.get_parts(shape)
    return shapely.MultiPolygon(list(pieces[ground.areas_km2(pieces) > SPECK_KM2]))


def _nearer_side(rival: np.ndarray, station: np.ndarray, reach: float) -> shapely.Polygon:
    """The ground that is nearer to the rival. Both of the pair get the same dividing line."""
    middle = (rival + station) / 2
    own, other = local_plane(np.array([station, rival]), middle)
    towards = (other - own) / np.hypot(*(other - own))
    tie_break = TIE_BREAK_METRES if tuple(station) < tuple(rival) else -TIE_BREAK_METRES
    # Corners at fixed steps keep the line in place in any CRS.
    steps = np.arange(-np.ceil(reach / 50), np.ceil(reach / 50) + 1) * 50
    line = (own + other) / 2 + tie_break * towards + np.outer(steps, [-towards[1], towards[0]])
    return ground.placed(shapely.Polygon([*line, *(line[[-1, 0]] + reach * towards)]), middle)


def _inseparable(names: np.ndarray) -> RidershedError:
    return RidershedError(
        tr(
            "These stations are too close to others to have an exclusive catchment: {stations}. "
            "Merge the platforms of an interchange into one station, or allow overlaps.",
            stations=listing(names),
        )
    )
