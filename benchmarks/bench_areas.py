"""Station areas and their variables against QGIS's own tools, from GeoPackages to results."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from osgeo import gdal, ogr, osr
from qgis.core import QgsVectorLayer

from ..tools.headless import start_qgis
from .measuring import Row

EPSG = 32650
CORNER = np.array([180_000.0, 2_480_000.0])
CITY_METRES = 40_000
STATIONS = 300
RADIUS = 800
CLASSES = ("commercial", "office", "public_service", "residential", "scenic", "transport")
# QGIS's tools are much quicker on rough circles, so they are also timed on these. Forty corners
# give the area to 0.5%, and are up to 2.5 m off.
ROUGH_SEGMENTS = 10

Work = Callable[[], np.ndarray]
Measure = Callable[[QgsVectorLayer], np.ndarray]
Case = tuple[str, Measure, Measure]


def run() -> list[Row]:
    start_qgis()
    with tempfile.TemporaryDirectory() as folder:
        city = City(Path(folder))
        rows = [row for case in CASES for row in _compare_measures(city, *case(city))]
        return [*rows, walking_areas(city)]


class City:
    """Layers of a seeded city, whose stations and POIs crowd around the same few centres."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.random = np.random.default_rng(0)
        self._centres = self.random.uniform(0.25, 0.75, (6, 2)) * CITY_METRES
        places = shapely.points(self.places(STATIONS))
        self.stations = self.save("stations", places, station=np.arange(STATIONS))

    def places(self, count: int) -> np.ndarray:
        xy = self.random.normal(self.random.choice(self._centres, count), CITY_METRES / 8)
        return CORNER + 1000 + xy % (CITY_METRES - 2000)

    def streets(self, block: int) -> str:
        """A crooked grid with some streets missing, one feature from junction to junction."""
        axis = np.arange(0, CITY_METRES + 1, block)
        nodes = CORNER + np.stack(np.meshgrid(axis, axis), axis=-1)
        nodes += self.random.normal(0, block / 8, nodes.shape)
        pairs = [(nodes[:-1], nodes[1:]), (nodes[:, :-1], nodes[:, 1:])]
        starts, ends = (np.vstack([pair[end].reshape(-1, 2) for pair in pairs]) for end in (0, 1))
        bends = (starts + ends) / 2 + self.random.normal(0, block / 20, starts.shape)
        lines = shapely.linestrings(np.stack([starts, bends, ends], axis=1))
        return self.save(f"streets{block}", lines[self.random.random(len(lines)) < 0.9])

    def save(self, name: str, shapes: np.ndarray, **columns: np.ndarray) -> str:
        path = str(self.folder / f"{name}.gpkg")
        with gdal.ExceptionMgr(useExceptions=True):
            dataset = gdal.GetDriverByName("GPKG").Create(path, 0, 0, 0, gdal.GDT_Unknown)
            kind = ogr.CreateGeometryFromWkb(shapes[0].wkb).GetGeometryType()
            table = dataset.CreateLayer(name, _crs(), kind)
            for field, values in columns.items():
                is_text = values.dtype.kind == "U"
                table.CreateField(ogr.FieldDefn(field, ogr.OFTString if is_text else ogr.OFTReal))
            table.StartTransaction()
            feature = ogr.Feature(table.GetLayerDefn())
            for wkb, *record in zip(shapely.to_wkb(shapes), *columns.values(), strict=True):
                feature.SetFID(-1)
                feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(wkb))
                for at, value in enumerate(record):
                    feature.SetFieldString(at, str(value))
                table.CreateFeature(feature)
            table.CommitTransaction()
            dataset.Close()
        return path

    def circles(self) -> QgsVectorLayer:
        return _run("ridershed:catchments", INPUT=self.stations, RADIUS=RADIUS)

    def buffers(self) -> QgsVectorLayer:
        return _run("native:buffer", INPUT=self.stations, DISTANCE=RADIUS, SEGMENTS=ROUGH_SEGMENTS)


def poi_densities(city: City) -> Case:
    count = 1_000_000
    categories = city.random.choice(CLASSES, count)
    pois = city.save("pois", shapely.points(city.places(count)), category=categories)

    def native(areas: QgsVectorLayer) -> np.ndarray:
        for name in CLASSES:
            points = f"{pois}|layername=pois|subset=category = '{name}'"
            areas = _run("native:countpointsinpolygon", POLYGONS=areas, POINTS=points, FIELD=name)
        return _values(areas, list(CLASSES)) / _km2(areas)[:, None]

    columns = [f"poi_{name}" for name in CLASSES]
    return "1,000,000 POIs in 6 classes", _ours(columns, POIS=pois), native


def road_density(city: City) -> Case:
    roads = city.streets(120)

    def native(areas: QgsVectorLayer) -> np.ndarray:
        areas = _run("native:sumlinelengths", POLYGONS=areas, LINES=roads)
        return _values(areas, ["LENGTH"]) / 1e3 / _km2(areas)[:, None]

    title = "Road density, 200,000 roads (ours with intersections)"
    return title, _ours(["road_density"], ROADS=roads), native


def population(city: City) -> Case:
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(city.places(20_000))))
    cells = shapely.segmentize(shapely.clip_by_rect(cells, *CORNER, *CORNER + CITY_METRES), 30)
    zones = city.save("zones", cells, population=city.random.integers(100, 900, len(cells)))

    def native(areas: QgsVectorLayer) -> np.ndarray:
        formula = "population / area($geometry)"
        dense = _run("native:fieldcalculator", INPUT=zones, FIELD_NAME="per_m2", FORMULA=formula)
        pieces = _run("native:intersection", INPUT=areas, OVERLAY=dense)
        people = [(p["station"], p["per_m2"] * p.geometry().area()) for p in pieces.getFeatures()]
        stations, amounts = np.transpose(people)
        return np.bincount(stations.astype(int), amounts)[:, None]

    return "Population, 20,000 zones", _ours(["population"], POPULATION=zones), native


def gridded_population(city: City) -> Case:
    path, cell = str(city.folder / "people.tif"), 30
    side = CITY_METRES // cell
    with gdal.ExceptionMgr(useExceptions=True):
        raster = gdal.GetDriverByName("GTiff").Create(path, side, side, 1, gdal.GDT_Float32)
        raster.SetGeoTransform([CORNER[0], cell, 0, CORNER[1] + CITY_METRES, 0, -cell])
        raster.SetSpatialRef(_crs())
        raster.WriteArray(city.random.gamma(2, 5, (side, side)))
        raster.Close()

    def native(areas: QgsVectorLayer) -> np.ndarray:
        sums: dict[str, Any] = {"INPUT_RASTER": path, "STATISTICS": [1]}
        return _values(_run("native:zonalstatisticsfb", INPUT=areas, **sums), ["_sum"])

    title = "Population, 30 m raster"
    return title, _ours(["population"], POPULATION_RASTER=path), native


def walking_areas(city: City) -> Row:
    roads = city.streets(200)

    def ours() -> np.ndarray:
        return _km2(_run("ridershed:catchments", INPUT=city.stations, METHOD="walk", ROADS=roads))

    def native() -> np.ndarray:
        start: dict[str, Any] = {
            "START_POINTS": city.stations,
            "STRATEGY": 0,
            "TRAVEL_COST2": RADIUS,
        }
        streets = _run("native:serviceareafromlayer", "OUTPUT_LINES", INPUT=roads, **start)
        return _km2(_run("native:convexhull", INPUT=streets))

    return _compare("Walking areas, 72,000 roads", "service areas and hulls", ours, native)


CASES = (poi_densities, road_density, population, gridded_population)


def _ours(columns: list[str], **layers: str) -> Measure:
    return lambda areas: _values(_run("ridershed:builtenvironment", INPUT=areas, **layers), columns)


def _compare_measures(city: City, title: str, ours: Measure, native: Measure) -> list[Row]:
    circles = city.circles()
    return [
        _compare(title, "the same circles", lambda: ours(circles), lambda: native(circles)),
        _compare(
            "",
            "rough circles, drawing timed",
            lambda: ours(city.circles()),
            lambda: native(city.buffers()),
        ),
    ]


def _compare(title: str, rival: str, ours: Work, native: Work) -> Row:
    (our_seconds, our_cpu, our_values), (seconds, cpu, values) = _best(ours), _best(native)
    return {
        f"{STATIONS} stations": title,
        "QGIS uses": rival,
        "Ridershed (s)": our_seconds,
        "QGIS (s)": seconds,
        "times faster": seconds / our_seconds,
        "times less CPU": cpu / our_cpu,
        "median difference (%)": 100 * np.nanmedian(np.abs(our_values / values - 1)),
    }


def _best(work: Work) -> tuple[float, float, np.ndarray]:
    """Wall and CPU seconds of the quickest of up to three runs, and the result."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 5:
        wall, cpu = time.perf_counter(), time.process_time()
        values = work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return *min(runs), values


def _run(algorithm: str, output: str = "OUTPUT", **parameters: Any) -> QgsVectorLayer:
    from processing.tools import general

    return general.run(algorithm, {**parameters, output: "TEMPORARY_OUTPUT"})[output]


def _values(layer: QgsVectorLayer, fields: list[str]) -> np.ndarray:
    return np.array([[feature[name] for name in fields] for feature in layer.getFeatures()], float)


def _km2(layer: QgsVectorLayer) -> np.ndarray:
    return np.array([feature.geometry().area() / 1e6 for feature in layer.getFeatures()])


def _crs() -> osr.SpatialReference:
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(EPSG)
    return crs
