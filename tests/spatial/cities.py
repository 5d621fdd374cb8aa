"""Stations for the regression tests: made-up ones, Georgia's counties and Singapore's."""

import numpy as np
import pandas as pd
import shapely

from ridershed.tests import support

UTM = "EPSG:32648"
CORNER = np.array([360e3, 140e3])


def made_up(count=80, seed=0):
    """`local` matters more towards the east, `steady` the same everywhere, `noise` not at all."""
    random = np.random.default_rng(seed)
    xy = random.uniform(0, 20_000, (count, 2))
    rows = pd.DataFrame(random.normal(5, 1, (count, 3)), columns=["local", "steady", "noise"])
    slope = xy[:, 0] / 200
    trips = 500 + slope * (rows.local - 5) + 40 * rows.steady + random.normal(0, 8, count)
    return rows.assign(am_in=trips, name=[f"S{row}" for row in range(count)]), xy + CORNER


def points(rows, xy, crs=UTM):
    return support.layer(rows, shapely.points(xy), crs)


def regress(rows, xy, log=None, **parameters):
    parameters = {"TARGET": "am_in", "DISTANCE": "planar", **parameters}
    return support.run("spatialregression", log, INPUT=points(rows, xy), **parameters)


def georgia():
    rows = pd.read_csv(support.shared("georgia/GData_utm.csv"))
    return points(rows, rows[["X", "Y"]].to_numpy(), "EPSG:26916")


def singapore():
    """The reference variables, and the stations in UTM metres."""
    import processing

    projected = processing.run(
        "native:reprojectlayer",
        {"INPUT": support.singapore("stations"), "TARGET_CRS": UTM, "OUTPUT": "memory:"},
    )["OUTPUT"]
    rows = pd.read_csv(support.shared("singapore/reference_stations.csv")).set_index("name")
    rows = rows.loc[support.frame(projected).name].reset_index()
    return rows, shapely.get_coordinates(support.shapes(projected))


def standard(values):
    values = np.asarray(values, float)
    return (values - values.mean(axis=0)) / values.std(axis=0)
