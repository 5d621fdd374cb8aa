"""Circles, walking areas, exclusive shares and decay, against cases with known answers."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod
from qgis.core import QgsProcessingException
from scipy.integrate import quad

from ridershed.tests.areas import scene
from ridershed.tests.areas.scene import added, catchments, drawn, in_metres, measured, points
from ridershed.tests.support import Log, frame, layer, run, shapes


def walk(roads, xy=((0, 0),), feedback=None, **parameters):
    return in_metres(catchments(xy, feedback, METHOD="walk", ROADS=drawn(roads), **parameters))


def line(*xy):
    return shapely.LineString(xy)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:32633", "EPSG:2263"])
def test_a_circle_has_its_ground_radius_in_any_crs(crs):
    areas = catchments(crs=crs)
    assert areas.crs().authid() == crs
    lon, lat = shapely.get_coordinates(scene.moved(shapes(areas), crs, "EPSG:4326")).T
    metres = Geod(ellps="WGS84").inv(lon, lat, 0 * lon + 13, 0 * lat + 52)[2]
    np.testing.assert_allclose(metres, 800, atol=0.03)
    row = measured(areas).iloc[0]
    assert row["area_km2"] == pytest.approx(scene.CIRCLE_KM2, rel=1e-6)
    assert (row["station_lon"], row["station_lat"]) == pytest.approx((13, 52), abs=1e-7)


@pytest.mark.parametrize("method", ["circle", "walk"])
def test_exclusive_catchments_share_out_the_same_ground(method):
    random = np.random.default_rng(1)
    xy = random.uniform(-700, 700, (7, 2))
    how = {"METHOD": method, "ROADS": drawn(scene.street_grid())}
    whole, own = (in_metres(catchments(xy, EXCLUSIVE=flag, **how)) for flag in (False, True))
    assert shapely.area(own).sum() == pytest.approx(shapely.union_all(whole).area, rel=1e-4)
    places = random.uniform(-1500, 1500, (3000, 2))
    reaches = shapely.contains_xy(whole[:, None], *places.T)
    distances = np.where(reaches, np.linalg.norm(xy[:, None] - places, axis=2), np.inf)
    expected = reaches & (distances == distances.min(axis=0))
    np.testing.assert_array_equal(shapely.contains_xy(own[:, None], *places.T), expected)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_a_place_midway_between_two_stations_is_counted_once(crs):
    areas = catchments([(-300, 0), (300, 0)], crs=crs, EXCLUSIVE=True)
    assert added(areas, LAYER=points([(0, y) for y in range(-700, 701, 70)])).sum() == 21


def test_stations_in_one_place_cannot_be_exclusive():
    with pytest.raises(QgsProcessingException, match=r"too close.*A, B"):
        catchments([(0, 0), (0, 0)], EXCLUSIVE=True)


def test_a_walk_on_a_fine_grid_is_a_diamond():
    area = walk(scene.street_grid(50, 1000))[0]
    assert area.area == pytest.approx(2 * 800**2, rel=0.04)
    assert np.abs(shapely.get_coordinates(area)).sum(axis=1).max() <= 804


def test_a_walk_beside_one_road_has_the_known_area():
    # At 100 m from the road, 700 m of it are left in each direction.
    assert walk([line((-2000, 0), (2000, 0))])[0].area == pytest.approx(1500 * 200, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_walk_holds_the_junctions_that_networkx_reaches_and_no_others(seed):
    random = np.random.default_rng(seed)
    graph = nx.grid_2d_graph(range(-9, 10), range(-9, 10))
    graph.remove_edges_from([e for e in graph.edges if random.random() < 0.25 and (0, 0) not in e])
    xy = {node: np.multiply(node, 110) + random.normal(0, 15, 2) for node in graph}
    area = walk([line(xy[a], xy[b]) for a, b in graph.edges], [xy[0, 0]])[0]
    metres = nx.single_source_dijkstra_path_length(
        graph, (0, 0), weight=lambda a, b, _: np.linalg.norm(xy[a] - xy[b])
    )
    nodes = [node for node in metres if abs(metres[node] - 800) > 20]
    inside = [area.contains(shapely.Point(xy[node])) for node in nodes]
    assert inside == [metres[node] < 800 for node in nodes]
    assert np.linalg.norm(shapely.get_coordinates(area) - xy[0, 0], axis=1).max() <= 800


def test_a_walk_crosses_a_river_only_by_its_bridge():
    banks = [line((-2000, y), (600, y), (2000, y)) for y in (0, 60)]
    area = walk([*banks, line((600, 0), (600, 60))])[0]
    assert area.contains(shapely.Point(520, 60))
    assert not area.intersects(line((-2000, 60), (440, 60)))


def test_roads_join_at_crossings_only_if_the_layer_has_no_junctions():
    long_lines = [line((x, -1500), (x, 1500)) for x in range(-1500, 1501, 100)]
    long_lines += [line(*np.fliplr(road.coords)) for road in long_lines]
    assert walk(long_lines)[0].area == pytest.approx(walk(scene.street_grid())[0].area, rel=0.02)
    flyover = line((150, -3000), (150, 3000))
    assert not walk([*scene.street_grid(300), flyover])[0].contains(shapely.Point(150, 150))


def test_a_road_that_stops_just_short_of_another_joins_it():
    roads = [
        line((-900, 0), (900, 0)),
        line((300, 0.6), (300, 250)),
        line((300.5, 250), (300, 900)),
    ]
    assert walk(roads, JUNCTIONS="shared_vertices")[0].contains(shapely.Point(300, 480))


def test_walks_start_at_the_entrances_where_a_station_has_any():
    log = Log()
    entrances = points([(-200, 0), (300, 0)], station=["A", "a"])
    areas = walk([line((-3000, 0), (9000, 0))], [(0, 0), (5000, 0)], log, ENTRANCES=entrances)
    np.testing.assert_allclose(
        shapely.bounds(areas)[:, [0, 2]], [[-1000, 1100], [4200, 5800]], atol=10
    )
    assert "no entrance, so walks start at the station: B." in log.text


def test_a_station_far_from_any_road_is_named():
    log = Log()
    areas = walk(scene.street_grid(), [(0, 0), (9000, 0)], log)
    assert "too far from any road to walk from: B." in log.text
    assert areas[1].area == pytest.approx(2 * 800**2, rel=1e-3)
    with pytest.raises(QgsProcessingException, match=r"No road.*\(A\).*CRS"):
        walk(scene.street_grid(), [(9000, 0)])
    with pytest.raises(QgsProcessingException, match="needs a road layer"):
        catchments(METHOD="walk")


@pytest.mark.parametrize(
    ("curve", "weight"),
    [
        ("linear", lambda r: max(1 - r / 600, 0)),
        ("exponential", lambda r: 0.5 ** (r / 300)),
        ("gaussian", lambda r: 0.5 ** (r / 300) ** 2),
    ],
)
def test_decay_weighs_points_lines_and_polygons(curve, weight):
    areas = catchments(DECAY=curve, HALF_DISTANCE=300)
    assert added(areas, LAYER=points([(0, 0), (0, 300)])) == pytest.approx(1.5)
    road = drawn([line((-2000, 0), (2000, 0))])
    km = 2 * quad(weight, 0, 800)[0] / 1e3
    assert added(areas, LAYER=road, STATISTIC="length") == pytest.approx(km, rel=1e-3)
    ring = shapely.box(-900, -900, 900, 900).difference(shapely.Point(0, 0).buffer(200, 64))
    halves = [ring & shapely.box(-999, -999, 90, 999), ring & shapely.box(90, -999, 999, 999)]
    people = quad(lambda r: 2 * np.pi * r * weight(r), 200, 800)[0]
    zones = drawn(halves, population=shapely.area(halves))
    assert measured(areas, POPULATION=zones)["population"][0] == pytest.approx(people, rel=1e-3)


def test_new_catchments_drop_what_was_measured_in_the_old():
    stations = points([(0, 0), (900, 0)], station=["A", "B"], degree=[1, 2])
    areas = run("catchments", INPUT=stations, EXCLUSIVE=True)["OUTPUT"]
    areas = run("builtenvironment", INPUT=areas, BUS_STOPS=points([(0, 9)]))["OUTPUT"]
    areas = run("addvariable", INPUT=areas, LAYER=points([(0, 9)]), NAME="Jobs")["OUTPUT"]
    again = run("catchments", INPUT=areas, RADIUS=400)["OUTPUT"]
    pd.testing.assert_frame_equal(
        frame(again), frame(run("catchments", INPUT=stations, RADIUS=400)["OUTPUT"])
    )
    assert json.loads(frame(again)["prepared_with"][0]) == {
        "catchment": {"radius": 400, "method": "circle", "exclusive": False},
        "variables": {},
    }


def test_stations_without_a_crs_are_refused():
    with pytest.raises(QgsProcessingException, match="has no CRS"):
        run("catchments", INPUT=layer({"name": ["A"]}, [shapely.Point(1, 2)], crs=""))
