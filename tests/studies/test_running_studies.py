"""Whole studies on the demo city, for one period, in each of the ways that QGIS runs them."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
)
from qgis.PyQt.QtCore import QEventLoop

from ridershed.processing.study import MODELS, registered
from ridershed.tests.support import Log, frame, run
from ridershed.tools.model_files import value

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def station_study(city, today):
    """From stations that have their ridership already, and with a variable twice over."""
    stations = run("importtaps", INPUT=city / "taps.csv", STATIONS=today["STATIONS"])["RIDERSHIP"]
    return run(
        "stationstudy",
        **today | {"STATIONS": stations},
        TARGETS="am_in",
        VARIABLES="population;population_density;poi_office;poi_commercial",
        model=city / "stations.ridershed",
    )


@pytest.fixture(scope="module")
def forecast(plan):
    return run("scenario", **plan)


def test_the_flow_study_does_what_its_steps_do_one_by_one(flow_study, today):
    links = run("linksfromsequence", INPUT=today["LINKS"])["OUTPUT"]
    network = run("network", INPUT=today["STATIONS"], LINKS=links)
    circles = run("catchments", INPUT=network["OUTPUT"])["OUTPUT"]
    land = {name: today[name] for name in ("POIS", "POPULATION")}
    expected = frame(run("builtenvironment", INPUT=circles, **land)["OUTPUT"])
    pd.testing.assert_frame_equal(frame(flow_study["catchments"])[expected.columns], expected)
    pd.testing.assert_frame_equal(frame(flow_study["pairs"]), frame(network["PAIRS"]))
    scores = frame(flow_study["scores"]).set_index(["target", "model", "validation"])
    assert scores.loc[("am", "boosted", "new_station"), "d2"] > 0.7
    assert "population_density" in set(frame(flow_study["importance"])["variable"])


def test_a_table_of_flows_can_stand_for_the_fare_files(flow_study, today):
    flows = flow_study["observed_flows"]
    with pytest.raises(QgsProcessingException, match=r"Train a flow model.*'pm'.* am, all_day"):
        run("odstudy", **today, FLOWS=flows, TARGETS="pm")
    pd.testing.assert_frame_equal(frame(run("anyflows", FLOWS=flows)["OUTPUT"]), frame(flows))


def test_the_screen_feeds_the_regressions_only(station_study):
    twins = {"population", "population_density"}
    coefficients = {
        name.removeprefix("b_") for name in frame(station_study["mgwr_1"]).filter(regex="^b_")
    }
    assert len(twins & coefficients) == 1
    assert twins <= set(frame(station_study["importance"])["variable"])
    assert {"ols", "gwr", "mgwr", "boosted"} <= set(frame(station_study["comparison"])["model"])
    assert "mgwr_2" not in station_study


def test_a_plan_is_forecast_and_loaded_on_its_links(forecast):
    assert 0 < forecast["diverted_trips"] < forecast["gross_trips"]
    assert len(frame(forecast["ridership"])) == 84
    assert len(frame(forecast["link_loads"])) == 2 * 90


def test_an_unchanged_plan_changes_nothing(plan, today):
    assert run("scenario", **plan | today)["net_trips"] == pytest.approx(0, abs=1e-6)


def test_the_no_build_case_takes_from_the_plan_what_it_is_not_given(plan, today, forecast):
    network = {"BASELINE": today["STATIONS"], "BASELINE_LINKS": today["LINKS"]}
    land = {"BASELINE_POIS": today["POIS"], "BASELINE_POPULATION": today["POPULATION"]}
    as_today = run("scenario", **plan, **network, **land)
    assert as_today["net_trips"] == pytest.approx(forecast["net_trips"])
    assert 0 < run("scenario", **plan, **network)["net_trips"] < forecast["net_trips"] - 1


def test_filters_on_layers_hold_in_the_no_build_case(plan, today):
    some = QgsProcessingFeatureSourceDefinition(today["POIS"], filterExpression="fid % 2 = 0")
    existing = QgsProcessingFeatureSourceDefinition(
        plan["STATIONS"], filterExpression="status = 'existing'"
    )
    result = run("scenario", **plan | today | {"POIS": some}, BASELINE=existing)
    assert result["net_trips"] == pytest.approx(0, abs=1e-6)


def test_a_station_model_is_forecast_without_link_loads(station_study, planned):
    result = run("scenario", **planned, MODEL=station_study["model"])
    assert len(frame(result["ridership"])) == 84
    assert "link_loads" not in result


def test_a_steps_own_message_reaches_the_user(plan):
    with pytest.raises(QgsProcessingException, match=r"radius") as error:
        run("scenario", **plan, RADIUS=500)
    assert "Traceback" not in str(error.value)


def test_roads_shape_the_catchments_only_for_walking(plan, tmp_path):
    roads = {"ROADS": plan["LINKS"].replace("=plan_lines", "=roads")}
    circles = frame(run("scenario", log := Log(), **plan, **roads)["catchments"])
    assert "only by the method 'walk'" not in log.text
    with pytest.raises(QgsProcessingException, match="prepared differently"):
        run("scenario", **plan, **roads, METHOD="walk", catchments=tmp_path / "walks.gpkg")
    assert (frame(tmp_path / "walks.gpkg")["area_km2"] < circles["area_km2"]).all()


def test_mistakes_are_refused_before_any_step(city, today, tmp_path):
    with pytest.raises(QgsProcessingException, match="either fare files"):
        run("odstudy", **today)
    copy = shutil.copy(city / "demo_city.gpkg", tmp_path)
    inputs = today | {"POIS": f"{copy}|layername=pois", "INPUT": city / "trips.csv"}
    with pytest.raises(QgsProcessingException, match="scores would overwrite the input"):
        run("odstudy", log := Log(), **inputs, scores=copy)
    assert not log.lines


def test_a_no_build_layer_that_cannot_be_read_is_not_taken_for_a_blank(plan):
    inputs = plan | {"BASELINE": "absent.gpkg"}
    with pytest.raises(QgsProcessingException, match=r"BASELINE.*absent"):
        registered("scenario").run(inputs, QgsProcessingContext(), Log(), catchExceptions=False)


def test_a_study_can_be_cancelled(plan, tmp_path):
    log = Log()
    log.progressChanged.connect(lambda percent: percent > 10 and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("scenario", log, **plan, report=tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_it_runs_twice_inside_another_model_which_gives_choices_by_index(plan, today, forecast):
    outer = QgsProcessingModelAlgorithm("outer")
    for name, inputs in [("forecast", plan), ("network", plan | today)]:
        step = QgsProcessingModelChildAlgorithm("ridershed:scenario")
        step.setChildId(name)
        for parameter, given in (inputs | {"METHOD": 0, "POI_MEASURE": 0}).items():
            step.addParameterSources(parameter, [value(given)])
        outer.addChildAlgorithm(step)
    results, _ = outer.run({}, QgsProcessingContext(), Log(), catchExceptions=False)
    net = {name: step["net_trips"] for name, step in results["CHILD_RESULTS"].items()}
    assert net == pytest.approx({"forecast": forecast["net_trips"], "network": 0}, abs=1e-6)


def test_two_runs_in_one_context_each_load_their_own_layer(plan, today):
    project, context = QgsProject(), QgsProcessingContext()
    output = {"ridership": QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)}
    for inputs in (plan, plan | today):
        registered("scenario").run(inputs | output, context, Log(), catchExceptions=False)
    to_load = context.layersToLoadOnCompletion()
    assert sorted(context.getMapLayer(layer).featureCount() for layer in to_load) == [80, 84]
    assert all(details.postProcessor().style for details in to_load.values())


def test_it_runs_in_the_background_and_its_layers_arrive_styled(plan):
    from processing.gui.Postprocessing import handleAlgorithmResults

    project, context, log, loop = QgsProject(), QgsProcessingContext(), Log(), QEventLoop()
    context.setProject(project)
    outputs = {"link_loads": QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)}
    task = QgsProcessingAlgRunnerTask(registered("scenario"), plan | outputs, context, log)
    task.executed.connect(loop.quit)
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert handleAlgorithmResults(registered("scenario"), context, log)
    [loads] = project.mapLayers().values()
    assert (loads.name(), loads.featureCount()) == ("Link loads", 180)
    assert loads.attributeAliases()["am"]


@pytest.mark.parametrize("algorithm", ["ridershed:scenario", str(MODELS / "scenario.model3")])
def test_qgis_process_runs_the_study_and_its_file(algorithm, plan, forecast, tmp_path):
    outputs = {name: tmp_path / f"{name}.gpkg" for name in ("link_loads", "catchments")}
    outputs["forecast"] = tmp_path / "forecast.xlsx"
    arguments = [f"{name}={given}" for name, given in (plan | outputs).items()]
    command = ["qgis_process", "run", algorithm, "--json", "--", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    loads = frame(json.loads(done.stdout)["results"]["link_loads"])
    assert list(loads["am"]) == pytest.approx(list(frame(forecast["link_loads"])["am"]))


def test_qgis_process_gives_help_for_a_study():
    command = ["qgis_process", "help", "ridershed:odstudy"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert registered("odstudy").parameterDefinition("RADIUS").help() in text
    assert "observed_flows" in text
