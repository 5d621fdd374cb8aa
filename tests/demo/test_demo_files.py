"""What `demodata` writes, and what the plugin's own algorithms make of it."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProject,
)
from qgis.PyQt.QtCore import QEventLoop

from ridershed.core.demo import fares, planted
from ridershed.core.demo.tables import demo_tables
from ridershed.core.geodesy import distance_matrix
from ridershed.tests.support import Log, frame, run, shapes

PAIR = ["origin", "destination"]
FLOWS = ["am", "midday", "pm", "all_day"]
POI_CLASSES = "residential commercial industrial public_service office scenic transport"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "démo city"
    run("demodata", OUTPUT=path)
    return path


@pytest.fixture(scope="module")
def city(folder):
    return lambda name: f"{folder / 'demo_city.gpkg'}|layername={name}"


@pytest.fixture(scope="module")
def truth():
    return demo_tables()


@pytest.fixture(scope="module")
def trips(folder):
    times = ["Entry Time", "Exit Time"]
    return pd.read_csv(folder / "trips.csv", parse_dates=times, date_format="ISO8601")


@pytest.fixture
def copy(folder, tmp_path):
    """An earlier demo, without its largest file."""
    return shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("trips.csv"))


def rail_network(city, prefix=""):
    order = {"LINE": "line", "ORDER": "sequence", "STATION": "station"}
    links = run("linksfromsequence", INPUT=city(f"{prefix}lines"), **order)["OUTPUT"]
    return run("network", INPUT=city(f"{prefix}stations"), LINKS=links)


def built_environment(city, prefix=""):
    areas = run("catchments", INPUT=city(f"{prefix}stations"), RADIUS=planted.RADIUS)["OUTPUT"]
    result = run(
        "builtenvironment",
        INPUT=areas,
        POIS=city(f"{prefix}pois"),
        POI_CATEGORY="category",
        POPULATION=city(f"{prefix}population"),
        POPULATION_FIELD="residents",
        BUILDINGS=city("buildings"),
        FLOORS_FIELD="floors",
        ROADS=city("roads"),
        BUS_STOPS=city("bus_stops"),
        BUS_ROUTES=city("bus_routes"),
        ROUTE_FIELD="route",
        BIKE_DOCKS=city("bike_docks"),
        ENTRANCES=city(f"{prefix}entrances"),
        ENTRANCE_STATION="station",
        PRICES=city("prices"),
        PRICE_FIELD="price",
    )
    return frame(result["OUTPUT"]).set_index("name")


@pytest.fixture(scope="module")
def measured(city):
    return built_environment(city)


def test_network_gives_back_the_planted_pairs(city, truth):
    result = rail_network(city)
    pairs = frame(result["PAIRS"]).set_index(PAIR).sort_index()
    expected = truth.pairs.set_index(PAIR).sort_index()
    assert list(pairs.index) == list(expected.index)
    assert pairs[expected.columns].to_numpy() == pytest.approx(expected.to_numpy(dtype=float))
    assert (frame(result["OUTPUT"])["lines"] > 1).sum() >= 6


def test_builtenvironment_gives_back_the_planted_variables(measured, truth):
    expected = truth.stations.set_index("name").loc[measured.index]
    assert set(expected.columns) - set(measured.columns) == {
        *("degree", "closeness", "closeness_km", "betweenness", "lines", "mean_minutes")
    }
    for kind in POI_CLASSES.split():
        # One POI on the circle's edge is 0.5 per km².
        assert list(measured[f"poi_{kind}"]) == pytest.approx(
            list(expected[f"poi_{kind}"]), abs=1.1
        )
    for column in ("population", "population_density", "land_use_mix"):
        assert list(measured[column]) == pytest.approx(list(expected[column]), rel=0.01)
    for column in ("bike_docks", "entrances"):
        assert list(measured[column]) == list(expected[column])
    step = planted.THRESHOLD_VARIABLE
    assert list(measured[step] > planted.THRESHOLD) == list(expected[step] > planted.THRESHOLD)


def test_estimated_street_variables_are_of_the_measured_size(measured, truth):
    streets = ["floor_area_ratio", "road_density", "intersection_density"]
    for column in [*streets, "bus_stops", "bus_routes", "house_price"]:
        assert measured[column].notna().all()
        assert truth.stations[column].mean() == pytest.approx(measured[column].mean(), rel=0.3)


def test_importtrips_gives_back_the_planted_flows(folder, city, truth, trips):
    result = run("importtrips", INPUT=folder / "trips.csv", STATIONS=city("stations"))
    expected = truth.flows.set_index(PAIR)
    flows = frame(result["OUTPUT"]).set_index(PAIR).reindex(expected.index, fill_value=0)
    assert flows[FLOWS].to_numpy() == pytest.approx(expected[FLOWS].to_numpy())
    assert result["ROWS_READ"] == len(trips)
    assert result["TRIPS_KEPT"] == round(expected["all_day"].sum() * 10)


def test_importtaps_pairs_the_first_mondays_trips(folder, city, trips):
    result = run("importtaps", INPUT=folder / "taps.csv", STATIONS=city("stations"))
    on_monday = trips["Entry Time"].dt.date == fares.FIRST_MONDAY
    assert result["TRIPS_KEPT"] == (on_monday & ~faults(trips).any(axis=1)).sum()


def faults(trips):
    def plain(names):
        return names.str.strip().str.lower().str.removesuffix(" station")

    hours = (trips["Exit Time"] - trips["Entry Time"]).dt.total_seconds() / 3600
    found = {
        "missing_exit": trips["Exit Station"].isna() & trips["Exit Time"].isna(),
        "same_station": plain(trips["Entry Station"]) == plain(trips["Exit Station"]),
        "reversed": hours < 0,
        "too_long": hours > 3.5,
        "stray_date": trips["Entry Time"].dt.year != fares.FIRST_MONDAY.year,
    }
    return pd.DataFrame(found)


def test_the_records_hold_each_kind_of_dirt(trips):
    dirt = faults(trips)
    clean = trips[~dirt.any(axis=1)]
    assert 900_000 < len(trips) < 1_200_000
    assert (dirt.sum() / len(clean)).to_dict() == pytest.approx(fares.DIRT, rel=0.01)
    assert clean["Entry Time"].dt.date.nunique() == 14
    assert clean["Entry Station"].nunique() > 4 * 80


def test_the_plan_adds_stations_and_rezones(city, measured):
    stations = frame(city("plan_stations"))
    assert stations["status"].value_counts().to_dict() == {
        "existing": 80,
        "extension": 3,
        "infill": 1,
    }
    assert list(stations["name"][:80]) == list(measured.index)
    assert len(frame(rail_network(city, "plan_")["PAIRS"]).dropna()) == 84 * 83

    lonlat = shapely.get_coordinates(shapes(city("plan_stations")))
    to_existing = distance_matrix(lonlat[80:], lonlat[:80]).min(axis=1)
    assert to_existing[2] > 2000
    assert 500 < to_existing[3] < 2 * planted.RADIUS

    planned = built_environment(city, "plan_")
    assert (planned["population"][80:] > 3000).all()
    growth = planned["population"][:80] - measured["population"]
    assert growth.min() > -1e-6
    assert growth.max() > 10_000
    assert 1 <= (growth > 1).sum() <= 6


def test_the_map_makes_sense(city):
    water = shapely.union_all(shapes(city("water")))
    shapely.prepare(water)
    for name in ("plan_stations", "entrances", "buildings", "bus_stops", "bike_docks"):
        assert not shapely.intersects(water, shapes(city(name))).any(), name
    stations, roads = shapes(city("stations")), shapely.STRtree(shapes(city("roads")))
    metre = 1e-5
    assert shapely.distance(stations, shapely.union_all(shapes(city("line_shapes")))).max() < metre
    assert roads.query_nearest(stations, return_distance=True)[1].max() < 100 * metre
    assert roads.query_nearest(shapes(city("bus_stops")), return_distance=True)[1].max() < metre
    buildings = shapes(city("buildings"))
    assert shapely.is_valid(buildings).all()
    assert len(np.unique(roads.query(buildings, "intersects")[0])) < 0.001 * len(buildings)


def test_the_project_opens_from_wherever_the_folder_is(copy):
    project = QgsProject()
    assert project.read(str(copy / "demo_city.qgz"))
    layers = list(project.mapLayers().values())
    with closing(sqlite3.connect(copy / "demo_city.gpkg")) as database:
        stored = {name for (name,) in database.execute("SELECT table_name FROM gpkg_contents")}
    expected = {f"{copy / 'demo_city.gpkg'}|layername={name}" for name in stored}
    assert {layer.source() for layer in layers} == expected
    assert all(layer.isValid() and layer.featureCount() for layer in layers)
    assert project.mapLayersByName("Stations")[0].labelsEnabled()
    assert 20_000 < project.viewSettings().defaultViewExtent().width() < 40_000
    project.clear()


def test_a_second_run_in_the_background_replaces_only_its_own_files(folder, copy):
    (copy / "notes.txt").write_text("mine")
    (copy / "taps.csv").unlink()
    assert len(frame(f"{copy / 'demo_city.gpkg'}|layername=stations")) == 80
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("ridershed:demodata")
    context, log, loop, outcomes = QgsProcessingContext(), Log(), QEventLoop(), []
    task = QgsProcessingAlgRunnerTask(algorithm, {"OUTPUT": str(copy)}, context, log)
    task.executed.connect(lambda succeeded, _: (outcomes.append(succeeded), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert outcomes == [True]
    assert (copy / "notes.txt").read_text() == "mine"
    for name in ("demo_city.gpkg", "trips.csv", "taps.csv"):
        is_the_same = (copy / name).read_bytes() == (folder / name).read_bytes()
        assert is_the_same, name


@pytest.mark.parametrize("name", ["trips.csv", "README.txt", "demo_city.gpkg", "demo_city.qgz"])
def test_a_users_own_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(QgsProcessingException, match=f"did not make.*{name}"):
        run("demodata", OUTPUT=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_an_edited_demo_is_kept(copy, journal):
    with closing(sqlite3.connect(copy / "demo_city.gpkg")) as database:
        database.execute(f"PRAGMA journal_mode={journal}")
        database.execute("DELETE FROM lines WHERE sequence = 1")
        database.commit()
        with pytest.raises(QgsProcessingException, match=r"demo_city\.gpkg"):
            run("demodata", OUTPUT=copy)


def test_a_cancelled_run_writes_nothing(tmp_path):
    log = Log()
    log.progressChanged.connect(lambda percent: percent > 5 and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("demodata", log, OUTPUT=tmp_path / "demo")
    assert not list(tmp_path.iterdir())
