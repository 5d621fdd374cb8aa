"""Small made-up places, drawn in true metres around a point far from the equator."""

import numpy as np
import shapely
from pyproj import Transformer

from ridershed.tests.support import frame, layer, run, shapes

LOCAL = "+proj=aeqd +lat_0=52 +lon_0=13 +ellps=WGS84"
CIRCLE_KM2 = np.pi * 0.64


def moved(geometries, source, target):
    transformer = Transformer.from_crs(source, target, always_xy=True)
    return shapely.transform(geometries, lambda xy: np.column_stack(transformer.transform(*xy.T)))


def drawn(geometries, crs="EPSG:4326", **fields):
    geometries = moved(np.array(geometries), LOCAL, crs)
    return layer(fields or {"number": range(len(geometries))}, geometries, crs)


def points(xy, **fields):
    return drawn(shapely.points(xy), **fields)


def catchments(xy=((0, 0),), feedback=None, crs="EPSG:4326", **parameters):
    stations = points(xy, crs=crs, station=list("ABCDEFGHIJKLMNOP"[: len(xy)]))
    return run("catchments", feedback, INPUT=stations, **parameters)["OUTPUT"]


def in_metres(output):
    return moved(shapes(output), output.crs().authid(), LOCAL)


def measured(areas, feedback=None, **parameters):
    return frame(run("builtenvironment", feedback, INPUT=areas, **parameters)["OUTPUT"])


def added(areas, feedback=None, **parameters):
    output = run("addvariable", feedback, INPUT=areas, NAME="v", **parameters)["OUTPUT"]
    return frame(output)["v"].astype(float).to_numpy()


def street_grid(block=100, reach=1500):
    """Streets from junction to junction."""
    axis = range(-reach, reach + 1, block)
    east = [shapely.LineString([(x, y), (x + block, y)]) for x in axis[:-1] for y in axis]
    return east + [shapely.LineString(np.fliplr(line.coords)) for line in east]
