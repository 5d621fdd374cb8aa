"""Small networks, laid out in metres near the equator, and an independent router."""

import networkx as nx
import numpy as np
import pandas as pd
import shapely
from qgis.core import QgsCoordinateReferenceSystem, QgsDistanceArea, QgsPointXY, QgsProject

from ridershed.tests.support import frame, layer, run

CRS = "EPSG:32648"
ORIGIN = np.array([500_000, 150_000])
COLUMNS = ["from_station", "to_station", "line", "minutes"]


def stations(places):
    points = shapely.points(np.array(list(places.values())) + ORIGIN)
    return layer({"station": list(places)}, points, CRS)


def links(rows):
    return layer(pd.DataFrame(rows, columns=COLUMNS[: len(rows[0])]))


def pairs(places, rows, **settings):
    result = run("network", INPUT=stations(places), LINKS=links(rows), **settings)
    return frame(result["PAIRS"]).set_index(["origin", "destination"]).sort_index()


def link_set(output):
    return {
        (*sorted([row.from_station, row.to_station]), row.line)
        for row in frame(output).itertuples()
    }


def random_town(seed, side=5, lines=6):
    """Lines that wander over a grid, with whole minutes, so that many routes tie."""
    random = np.random.default_rng(seed)
    grid = nx.grid_2d_graph(side, side)
    rows = {}
    for line in range(lines):
        here = tuple(random.integers(side, size=2).tolist())
        for _ in range(9):
            there = list(grid[here])[random.integers(len(grid[here]))]
            ends = sorted(f"s{x}{y}" for x, y in (here, there))
            rows[(*ends, f"L{line}")] = float(random.integers(1, 4))
            here = there
    names = sorted({name for key in rows for name in key[:2]})
    places = {name: (1000 * int(name[1]), 1000 * int(name[2])) for name in names}
    return places, [(*key, minutes) for key, minutes in rows.items()]


def ground_metres(places):
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(QgsCoordinateReferenceSystem(CRS), QgsProject.instance().transformContext())
    ruler.setEllipsoid("EPSG:7030")
    points = {name: QgsPointXY(*(ORIGIN + xy)) for name, xy in places.items()}
    return lambda one, other: ruler.measureLine(points[one], points[other])


def platform_graph(places, rows, transfer=5):
    """Weights are Python's own integers: minutes, then boardings, then metres."""
    metres, graph = ground_metres(places), nx.DiGraph()
    for one, other, line, minutes in rows:
        weight = int(minutes) * 10**12 + round(metres(one, other))
        for start, end in [(one, other), (other, one)]:
            graph.add_edge((start, line), (end, line), weight=weight)
            graph.add_edge(start, (start, line), weight=transfer * 10**12 + 10**8)
            graph.add_edge((start, line), start, weight=0)
    return graph
