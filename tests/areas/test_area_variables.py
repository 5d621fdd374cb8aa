"""The variables of a catchment, against QGIS's own tools and cases with known answers."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely
from osgeo import gdal, osr
from qgis.core import (
    QgsProcessingException,
    QgsRasterLayer,
    QgsRasterRange,
    QgsVectorLayer,
)
from shapely import box

from ridershed.core.areas.grids import cell_shares
from ridershed.tests.areas import scene
from ridershed.tests.areas.scene import CIRCLE_KM2, added, catchments, drawn, measured, points
from ridershed.tests.support import Log, frame, layer, run


def raster(path, values, cell=100, no_data=None, kind=gdal.GDT_Float32):
    """A square raster, centred on the scene."""
    side, crs = len(values), osr.SpatialReference()
    crs.ImportFromProj4(scene.LOCAL)
    dataset = gdal.GetDriverByName("GTiff").Create(str(path), side, side, 1, kind)
    dataset.SetGeoTransform([-side * cell / 2, cell, 0, side * cell / 2, 0, -cell])
    dataset.SetSpatialRef(crs)
    if no_data is not None:
        dataset.GetRasterBand(1).SetNoDataValue(no_data)
    dataset.WriteArray(values)
    dataset.Close()
    return str(path)


def test_floor_area_ratio_counts_the_part_of_a_building_inside():
    log = Log()
    footprints = [box(0, 0, 100, 100), box(-2000, -2000, 0, 0), box(0, 2000, 2000, 2010)]
    buildings = drawn(footprints, Floors=[10, None, 1], height=[99, 6, 3])
    ratios = measured(catchments([(0, 0), (0, 1100), (9000, 0)]), log, BUILDINGS=buildings)
    expected = [0.1 / CIRCLE_KM2 + 2 / 4, 0, np.nan]
    np.testing.assert_allclose(ratios["floor_area_ratio"].astype(float), expected, rtol=1e-3)
    assert "get NULL: C." in log.text


def test_a_building_without_floors_takes_its_neighbours_mean():
    buildings = drawn([box(x, 0, x + 100, 100) for x in (-200, 0, 200)], floors=[2, 4, 0])
    ratio = measured(catchments(), BUILDINGS=buildings)["floor_area_ratio"][0]
    assert ratio == pytest.approx(0.09 / CIRCLE_KM2)


def test_population_is_shared_by_area_and_null_beyond_the_zones():
    log = Log()
    zones = drawn([box(-1000, -1000, 0, 1000), box(0, -1000, 2000, 1000)], pop=[2000, 8000])
    rows = measured(catchments([(0, 0), (2000, 0), (9000, 0)]), log, POPULATION=zones)
    densities = np.array([1500, 1000, np.nan])
    np.testing.assert_allclose(rows["population_density"].astype(float), densities, rtol=1e-3)
    np.testing.assert_allclose(rows["population"].astype(float), densities * CIRCLE_KM2, rtol=1e-3)
    assert "B (50%)" in log.text
    assert "get NULL: C." in log.text


def test_invalid_and_multipart_geometries_keep_their_totals():
    areas = catchments()
    bow_tie = shapely.Polygon([(0, 0), (200, 200), (200, 0), (0, 200)])
    overlapping = shapely.MultiPolygon([box(-300, 0, -100, 100), box(-200, 0, 0, 100)])
    half_away = shapely.MultiPolygon([box(0, -200, 100, -100), box(3000, 0, 3100, 100)])
    zones = drawn(
        [overlapping, half_away, shapely.MultiPolygon([bow_tie]), None], n=[1, 20, 300, 9]
    )
    assert added(areas, LAYER=zones, STATISTIC="sum", FIELD="n") == pytest.approx(311, rel=1e-4)
    assert added(areas, LAYER=zones, STATISTIC="area") == pytest.approx(0.06, rel=1e-4)
    several = drawn([shapely.MultiPoint([(0, 0), (5, 5), (0, 900), (0, 950)])], n=[10])
    assert added(areas, LAYER=several) == 2
    assert added(areas, LAYER=several, STATISTIC="sum", FIELD="n") == 5


def test_each_statistic_of_a_users_layer():
    areas = catchments([(0, 0), (5000, 0)])
    shops = points([(0, 0), (9, 9), (99, 0), (0, 801)], n=[1, 3, None, 50], kind=[*"aAbc"])
    for statistic, field, expected in [
        ("count", None, [3, 0]),
        ("distinct", "kind", [2, 0]),
        ("sum", "n", [4, 0]),
        ("mean", "n", [2, np.nan]),
    ]:
        np.testing.assert_equal(
            added(areas, LAYER=shops, STATISTIC=statistic, FIELD=field), expected
        )
    lanes = drawn([shapely.LineString([(0, 0), (0, 1600)])], n=[10])
    assert added(areas, LAYER=lanes, STATISTIC="length") == pytest.approx([0.8, 0], rel=1e-4)
    assert added(areas, LAYER=lanes, STATISTIC="sum", FIELD="n") == pytest.approx([5, 0], rel=1e-4)
    parks = drawn([box(0, 0, 200, 100), box(100, 0, 400, 100)], n=[1, 6])
    assert added(areas, LAYER=parks, STATISTIC="area")[0] == pytest.approx(0.04, rel=1e-4)
    assert added(areas, LAYER=parks, STATISTIC="mean", FIELD="n")[0] == pytest.approx(4, rel=1e-4)
    assert added(areas, LAYER=parks, PER_KM2=True)[0] == pytest.approx(2 / CIRCLE_KM2)


@pytest.mark.parametrize("dissolved", [False, True])
def test_road_and_intersection_density_of_a_grid(dissolved):
    streets = [shapely.MultiLineString(scene.street_grid())] if dissolved else scene.street_grid()
    square = drawn([box(-450, -450, 550, 550)], station=["A"])
    rows = measured(square, ROADS=drawn(streets, crs="EPSG:3857"))
    assert rows["road_density"][0] == pytest.approx(20, rel=1e-4)
    assert rows["intersection_density"][0] == pytest.approx(100)


def test_bus_routes_from_stops_that_list_them_and_from_lines():
    stops = points([(0, 0), (9, 0), (0, 900)], routes=["10;14", "14, 196", "7"])
    assert measured(catchments(), BUS_ROUTES=stops)["bus_routes"][0] == 3
    lines = [shapely.LineString([(-2000, y), (2000, y)]) for y in (0, 5, 700, 900)]
    names = ["1路(甲--乙)", "1路(乙--甲)", "2, Centre", "3"]
    assert measured(catchments(), BUS_ROUTES=drawn(lines, route=names))["bus_routes"][0] == 2


def test_entrances_count_for_the_station_they_name():
    entrances = points([(0, 0), (5, 0), (9, 0), (9, 9)], station=[*"ABBZ"])
    rows = measured(catchments([(0, 0), (300, 0), (600, 0)]), ENTRANCES=entrances)
    np.testing.assert_equal(rows["entrances"].astype(float).to_numpy(), [1, 2, np.nan])


@pytest.mark.parametrize("seed", range(5))
def test_cell_shares_equal_exact_intersections(seed):
    random = np.random.default_rng(seed)
    blobs = shapely.buffer(shapely.points(random.uniform(2, 8, (6, 2))), random.uniform(0.2, 2, 6))
    shape = shapely.normalize(shapely.union_all([*blobs, box(1, 1, 4, 3)]) - box(2, 1.5, 3, 2.5))
    xy, ring = shapely.get_coordinates(
        shapely.get_rings(shapely.get_parts(shape)), return_index=True
    )
    x, y = np.meshgrid(np.arange(11), np.arange(12))
    expected = shapely.area(shapely.intersection(box(x, y, x + 1, y + 1), shape))
    np.testing.assert_allclose(cell_shares(*xy.T, ring, 11, 12), expected, atol=1e-9)


def test_raster_population_agrees_with_zonal_statistics(tmp_path):
    import processing

    slope = np.add.outer(np.arange(400), 3 * np.arange(400))
    path = raster(tmp_path / "p.tif", slope, cell=10, kind=gdal.GDT_Int16)
    areas = catchments([(0, 0), (900, -500)])
    values = {"INPUT": areas, "INPUT_RASTER": path, "OUTPUT": "memory:"}
    native = frame(processing.run("native:zonalstatisticsfb", values)["OUTPUT"])
    people = measured(areas, POPULATION_RASTER=path)["population"]
    np.testing.assert_allclose(people, native["_sum"], rtol=2e-3)
    np.testing.assert_allclose(added(areas, RASTER=path, STATISTIC="mean"), native["_mean"], 1e-3)


@pytest.mark.parametrize(("code", "declared"), [(9999, "file"), (9999, "layer"), (-1, "nowhere")])
def test_coarse_cells_count_in_part_and_no_data_is_null(tmp_path, code, declared):
    log, values = Log(), np.full((8, 8), 500)
    values[:, :4] = code
    no_data = code if declared == "file" else None
    grid = QgsRasterLayer(raster(tmp_path / "p.tif", values, 1000, no_data, gdal.GDT_Int16))
    if declared == "layer":
        grid.dataProvider().setUserNoDataValue(1, [QgsRasterRange(code, code)])
    areas = catchments([(2100, 30), (0, 0), (4000, 0), (-2000, 0), (20_000, 0)])
    expected = np.array([500, 250, 250, np.nan, np.nan])
    for per_km2 in (False, True):
        rows = measured(areas, log, POPULATION_RASTER=grid, RASTER_PER_KM2=per_km2)
        np.testing.assert_allclose(rows["population_density"].astype(float), expected, rtol=1e-3)
    assert "get NULL: D, E." in log.text
    assert "C (50%)" in log.text


def test_a_float_rasters_no_data_value_is_left_out_of_a_mean(tmp_path):
    values = np.where(np.eye(40), -3.4e38, -2.5)
    path = raster(tmp_path / "p.tif", values, no_data=-3.4e38)
    assert added(catchments(), RASTER=path, STATISTIC="mean") == pytest.approx(-2.5)


def test_a_raster_is_weighted_by_decay(tmp_path):
    path = raster(tmp_path / "p.tif", np.ones((100, 100)), cell=20)
    people = measured(catchments(DECAY="linear"), POPULATION_RASTER=path)["population"][0]
    assert people == pytest.approx(CIRCLE_KM2 * 2500 / 3, rel=2e-3)


@pytest.mark.parametrize("method", ["circle", "walk"])
def test_a_station_keeps_its_values_whatever_the_other_stations(method, tmp_path):
    random = np.random.default_rng(2)
    xy = random.uniform(-2500, 2500, (3000, 2))
    roads = drawn([road for road in scene.street_grid(200, 3000) if random.random() < 0.9])
    layers = {
        "POIS": points(xy, category=random.choice([*"abc"], len(xy))),
        "BUILDINGS": drawn(box(*xy.T, *xy.T + 30), floors=random.integers(1, 9, len(xy))),
        "POPULATION_RASTER": raster(tmp_path / "p.tif", random.random((70, 70))),
        "ROADS": roads,
    }
    how = {"METHOD": method, "ROADS": roads, "DECAY": "gaussian", "EXCLUSIVE": True}
    few, many = (
        measured(catchments(stations, **how), **layers).iloc[:1]
        for stations in ([(7, 3), (600, 90)], [(7, 3), (600, 90), (-2000, 1900), (1900, -2000)])
    )
    pd.testing.assert_frame_equal(few, many, rtol=1e-10, atol=0)


def test_a_second_run_replaces_its_own_columns_and_keeps_the_rest():
    pois = points([(0, 0), (9, 9)], category=["school", "cafe"])
    areas = run("addvariable", INPUT=catchments(), LAYER=pois, NAME="poi_score")["OUTPUT"]
    areas = run("builtenvironment", INPUT=areas, POIS=pois, BUS_STOPS=pois)["OUTPUT"]
    rows = measured(areas, POIS=pois, POI_SCHEME="osm_suzhou", POI_MEASURE="count")
    classes = ("residential", "commercial", "industrial", "public_service")
    kinds = dict.fromkeys(["poi_score", "bus_stops", "area_km2"], "total")
    kinds |= {f"poi_count_{name}": "total" for name in classes}
    kinds |= dict.fromkeys(["land_use_mix", "exclusive_share_of_pois"], "other")
    assert set(rows) == {"station", "station_lon", "station_lat", "prepared_with", *kinds}
    recorded = json.loads(rows["prepared_with"][0])["variables"]
    assert {name: settings["kind"] for name, settings in recorded.items()} == kinds
    assert list(rows.filter(like="poi_count").iloc[0]) == [0, 1, 0, 1]
    assert rows["land_use_mix"][0] == pytest.approx(0.5)


def test_the_output_is_styled_and_its_aliases_carry_units(tmp_path):
    roads = drawn(scene.street_grid())
    areas = run("builtenvironment", INPUT=catchments(), ROADS=roads)["OUTPUT"]
    lanes = {"LAYER": roads, "STATISTIC": "length", "NAME": "Cycle lanes"}
    path = run("addvariable", INPUT=areas, OUTPUT=tmp_path / "a.gpkg", **lanes)["OUTPUT"]
    output = QgsVectorLayer(path)
    assert output.renderer().classAttribute() == '"Cycle lanes"'
    assert output.fields().field("Cycle lanes").alias() == "Cycle lanes (km)"
    assert output.fields().field("road_density").alias() == "Road density (km per km²)"


def test_bad_input_names_its_cause(tmp_path):
    areas, near, far = catchments(), points([(0, 0)], text=["x"]), points([(90_000, 0)])
    elsewhere, grid = catchments([(90_000, 0)]), raster(tmp_path / "p.tif", np.ones((9, 9)))
    street = drawn([shapely.LineString([(0, 0), (9, 9)])])
    block = drawn([box(0, 0, 9, 9)], population=[1], floors=[1])
    unprojected = layer({"n": [1]}, [shapely.Point(400_000, 5_000_000)])
    for algorithm, parameters, cause in [
        ("builtenvironment", {"BUS_STOPS": far}, r"BUS_STOPS\) touches no catchment.*CRS"),
        ("builtenvironment", {"INPUT": elsewhere, "POPULATION_RASTER": grid}, "touches no.*CRS"),
        ("builtenvironment", {"INPUT": elsewhere, "ROADS": street}, "touches no.*CRS"),
        ("builtenvironment", {"INPUT": elsewhere, "POPULATION": block}, "touches no.*CRS"),
        ("builtenvironment", {"INPUT": elsewhere, "BUILDINGS": block}, "touches no.*CRS"),
        ("builtenvironment", {"BUS_STOPS": unprojected}, "do not fit its CRS"),
        ("builtenvironment", {"POPULATION": near}, "Choose the field in POPULATION_FIELD"),
        ("builtenvironment", {"POPULATION": near, "POPULATION_RASTER": grid}, "not in both"),
        ("builtenvironment", {"PRICES": near, "PRICE_FIELD": "cost"}, "has no field 'cost'"),
        ("builtenvironment", {"PRICES": near, "PRICE_FIELD": "text"}, "must hold numbers"),
        ("builtenvironment", {"ENTRANCES": near, "ENTRANCE_STATION": "text"}, "names no station"),
        ("builtenvironment", {"ROADS": near}, "has no lines"),
        ("builtenvironment", {"INPUT": points([(0, 0)], station=["A"])}, "Run 'Catchments'"),
        ("addvariable", {"LAYER": near, "STATISTIC": "sum"}, "needs a field"),
        ("addvariable", {"LAYER": near, "NAME": "Station"}, "another NAME"),
        ("addvariable", {"RASTER": grid}, "'sum' or 'mean'"),
        ("addvariable", {}, "either LAYER or RASTER"),
    ]:
        with pytest.raises(QgsProcessingException, match=cause):
            run(algorithm, **{"INPUT": areas, **parameters})


def test_a_layer_of_mixed_geometries_gives_each_statistic_what_it_can_use(tmp_path):
    log, square = Log(), box(0, 0, 100, 100)
    path, dot = shapely.LineString([(0, 0), (0, 500)]), shapely.Point(0, 0)
    shapes = [dot, path, square, shapely.GeometryCollection([dot, box(-100, 0, 0, 100)])]
    texts = shapely.to_geojson(scene.moved(shapes, scene.LOCAL, "EPSG:4326"))
    features = [{"type": "Feature", "geometry": json.loads(text)} for text in texts]
    mixed = tmp_path / "mixed.geojson"
    mixed.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    areas = catchments()
    assert added(areas, LAYER=mixed) == 4
    assert added(areas, LAYER=mixed, STATISTIC="area") == pytest.approx(0.02, rel=1e-4)
    assert added(areas, log, LAYER=mixed, STATISTIC="length") == pytest.approx(0.5, rel=1e-4)
    assert "3 features of another geometry type" in log.text


@pytest.mark.parametrize("seed", range(3))
def test_the_formulas_for_circles_agree_with_cutting(seed):
    random = np.random.default_rng(seed)
    blobs = shapely.buffer(shapely.points(random.uniform(-2000, 2000, (30, 2))), 700, quad_segs=2)
    zones = [*blobs[:15], *shapely.difference(blobs[15:], shapely.buffer(blobs[15:], -400))]
    zones += [box(0, 0, 50, 50), box(-40_000, -40_000, 40_000, 300)]
    streets = shapely.linestrings(random.uniform(-3000, 3000, (40, 3, 2)))
    layers = {
        "POPULATION": drawn(zones, population=random.uniform(0, 100, len(zones))),
        "ROADS": drawn(streets),
    }
    circles = catchments([(0, 0), *random.uniform(-1500, 1500, (5, 2)), (9000, 9000)])
    # Without its station's place, a catchment is a polygon like any other.
    polygons = drawn(scene.in_metres(circles), station=[*"ABCDEFG"], station_lon=0, station_lat=0)
    by_formula, by_cutting = (measured(areas, **layers) for areas in (circles, polygons))
    for name in ("population", "road_density"):
        np.testing.assert_allclose(by_formula[name].astype(float), by_cutting[name], rtol=1e-4)
        assert (by_formula[name][:6] != by_cutting[name][:6]).all()


def test_the_exclusive_share_of_pois_is_that_nearest_to_the_station():
    crs, origin = "EPSG:32648", np.array([500_000, 150_000])
    stations = shapely.points(origin + np.array([[0, 0], [1000, 0], [9000, 0]]))
    pois = shapely.points(origin + np.array([[-300, 0], [100, 0], [400, 0], [700, 0]]))
    areas = run("catchments", INPUT=layer({"name": list("abc")}, stations, crs))["OUTPUT"]
    result = run("builtenvironment", INPUT=areas, POIS=layer({"category": ["shop"] * 4}, pois, crs))
    np.testing.assert_allclose(
        frame(result["OUTPUT"])["exclusive_share_of_pois"], [3 / 4, 1 / 2, np.nan]
    )
