"""What may befall a run, on a small city of the user's own layers and with a station model."""

import json
import sys
import threading

import shapely
from qgis import utils
from qgis.core import QgsApplication
from qgis.PyQt.QtWidgets import QDialog, QDockWidget

from ridershed.core.demo.tables import demo_tables
from ridershed.core.dependencies.packages import PACKAGES
from ridershed.tests import support

CITY = demo_tables(stations=40)


def add_stations(desktop, count=40):
    rows = CITY.stations[["name", "population", "poi_office"]]
    rows = rows.assign(am_in=rows["name"].map(CITY.flows.groupby("origin")["am"].sum()))
    points = shapely.points(CITY.stations[["station_lon", "station_lat"]].to_numpy())
    return desktop.project.addMapLayer(support.layer(rows[:count], points[:count]))


def start_afresh(desktop):
    desktop.project.clear()
    desktop.widget("start.FOLDER").setFilePath(str(desktop.folder / "study" / "results"))


def begin_long_training(desktop):
    desktop.turn_to("model")
    desktop.choose("model.TRAINER", "trainod")
    desktop.choose_layer("model.INPUT", add_stations(desktop))
    desktop.choose_layer("model.FLOWS", desktop.project.addMapLayer(support.layer(CITY.flows)))
    desktop.begin()
    desktop.wait(lambda: desktop.panel.bar.value() > 0)
    assert desktop.panel.run


def files(desktop):
    results = desktop.folder / "study" / "results"
    found = (path for path in results.rglob("*") if not path.name.endswith(("-wal", "-shm")))
    return {path: path.is_file() and path.stat().st_size for path in found}


def the_panel_opens_without_its_packages(desktop):
    present = {package.module: sys.modules.get(package.module) for package in PACKAGES}
    names = [name for name in sys.modules if name.partition(".")[0] in present]
    loaded = {name: sys.modules.pop(name) for name in names}
    sys.modules.update(dict.fromkeys(present))
    try:
        desktop.open_panel()
        for page in reversed(desktop.panel.pages):
            desktop.turn_to(page.name)
        desktop.click(desktop.panel.run_button)
        (dialog,) = [d for d in desktop.panel.findChildren(QDialog) if d.isVisible()]
        assert "pandas" in dialog.status.text()
        assert desktop.panel.run is None
        dialog.reject()
    finally:
        for name in present:
            del sys.modules[name]
        sys.modules.update(loaded)


def unmatched_names_stop_an_import_and_are_listed(desktop):
    counts = desktop.folder / "counts.csv"
    first, second = CITY.stations["name"][:2]
    counts.write_text(f"origin,destination,hour,trips\n{first},{second},8,5\n{first},Xq,8,9\n")
    page = desktop.turn_to("flows")
    desktop.widget("flows.INPUT").setFilePath(str(counts))
    desktop.choose_layer("flows.STATIONS", add_stations(desktop))
    desktop.widget("flows.DAY_COUNT").setValue(1)
    desktop.settle()
    assert page.form["IMPORTER"] == "importflows"
    desktop.begin()
    desktop.settle()
    assert "Xq" in page.problem.text()
    assert page.form.rows["MAX_UNMATCHED"].label in page.problem.text()
    assert page.result() is None
    (table,) = [layer for layer in desktop.project.mapLayers().values() if not layer.isSpatial()]
    assert "Xq" in support.frame(table).to_numpy()
    desktop.photograph("8-unmatched")


def links_come_from_drawn_lines_or_a_table(desktop):
    start_afresh(desktop)
    page, names = desktop.turn_to("stations"), list(CITY.stations["name"][:4])
    corners = [(0, 0), (0.02, 0), (0.04, 0), (0.06, 0)]
    stations = support.layer({"name": names}, shapely.points(corners))
    track = support.layer({"line": ["A"]}, [shapely.LineString(corners)])
    star = support.layer({"from_station": names[:1] * 3, "to_station": names[1:], "line": [*"ABC"]})
    desktop.project.addMapLayers([stations, track, star])
    desktop.choose_layer("stations.INPUT", stations)
    desktop.choose("stations.RAIL", "lines")
    desktop.choose_layer("stations.LINES", track)
    desktop.run()
    circles = support.frame(page.layer("variables.gpkg"))
    assert list(circles["degree"]) == [1, 2, 2, 1]
    desktop.choose("stations.RAIL", "links")
    desktop.choose_layer("stations.LINKS", star)
    desktop.choose("stations.METHOD", "walk")
    desktop.choose_layer("stations.ROADS", track)
    desktop.run()
    walks = support.frame(page.layer("variables.gpkg"))
    assert list(walks["degree"]) == [3, 1, 1, 1]
    assert all(walks["area_km2"] < circles["area_km2"] / 4)


def a_layer_removed_mid_run_is_still_measured(desktop):
    start_afresh(desktop)
    page, stations = desktop.turn_to("stations"), add_stations(desktop, 38)
    add_stations(desktop)
    desktop.choose_layer("stations.INPUT", stations)
    desktop.choose("stations.RAIL", "no_rail")
    stations.startEditing()
    stations.changeAttributeValue(1, stations.fields().indexOf("population"), 123)
    desktop.begin()
    stations.rollBack()
    desktop.project.removeMapLayer(stations)
    desktop.settle()
    measured = support.frame(page.layer("variables.gpkg"))
    assert len(measured) == 38
    assert measured["population"][0] == 123
    assert page.form["INPUT"] is None, "the picker moved on to another layer"
    assert page.outdated.isVisible()


def a_rerun_replaces_the_layers_and_keeps_the_files(desktop):
    page = desktop.page("stations")
    earlier, earlier_files = page.layer("variables.gpkg").id(), files(desktop)
    desktop.choose_layer("stations.INPUT", add_stations(desktop, 39))
    desktop.run()
    assert desktop.project.mapLayer(earlier) is None
    assert desktop.page("model").form["INPUT"].featureCount() == 39
    assert earlier_files.items() < files(desktop).items()


def a_station_model_is_explained_and_forecasts(desktop):
    desktop.turn_to("model")
    desktop.choose("model.TRAINER", "trainstations")
    desktop.tick("model.VARIABLES", "population")
    desktop.tick("model.VARIABLES", "poi_office")
    desktop.run()
    desktop.click(desktop.panel.next_button)
    desktop.finish()
    explorer = desktop.page("results").explorer
    assert "population@station" in explorer.importance.paper.picture.bars
    desktop.page("stations").form["INPUT"].selectByIds([3])
    desktop.settle()
    assert explorer.boxes["STATION"].currentData() == CITY.stations["name"][2]
    desktop.photograph("8-station-model")
    page = desktop.turn_to("forecast")
    desktop.choose_layer("forecast.INPUT", add_stations(desktop))
    desktop.run()
    new = support.frame(page.layer("ridership.gpkg")).query("is_new")
    assert list(new["name"]) == [CITY.stations["name"][39]]
    assert page.chart.paper.picture
    desktop.photograph("8-station-forecast")


def a_file_that_is_no_model_leaves_the_results(desktop):
    page, before = desktop.turn_to("results"), files(desktop)
    desktop.widget("results.MODEL").setFilePath(str(desktop.folder / "counts.csv"))
    desktop.begin()
    desktop.settle()
    assert "counts.csv" in page.problem.text()
    assert "Traceback" not in page.problem.text()
    assert page.explorer.curve.isVisible()
    assert files(desktop) == before


def an_unwritable_results_folder_is_named(desktop):
    folder = desktop.widget("start.FOLDER")
    usual, page = folder.filePath(), desktop.turn_to("stations")
    folder.setFilePath(str(desktop.folder / "counts.csv" / "results"))
    desktop.click(desktop.panel.run_button)
    assert "counts.csv" in page.problem.text()
    folder.setFilePath(usual)


def cancelling_keeps_the_earlier_result(desktop):
    page, before = desktop.page("model"), files(desktop)
    earlier = page.result()
    begin_long_training(desktop)
    desktop.click(desktop.panel.cancel_button)
    desktop.settle()
    assert page.result() is earlier
    assert page.layer("scores.gpkg").isValid()
    assert not page.problem.text()
    assert files(desktop) == before
    assert desktop.panel.run_button.isVisible()


def closing_the_project_mid_run_leaves_the_next_one_empty(desktop):
    before = files(desktop)
    begin_long_training(desktop)
    desktop.project.clear()
    desktop.settle()
    assert not desktop.project.count()
    assert not desktop.project.isDirty()
    assert not any(page.result() for page in desktop.panel.pages)
    assert files(desktop) == before


def a_newer_study_is_refused_and_left_alone(desktop):
    path, newer = str(desktop.folder / "newer.qgs"), json.dumps({"format_version": 99})
    desktop.project.writeEntry("ridershed", "study", newer)
    desktop.project.write(path)
    desktop.project.read(path)
    assert desktop.panel.refusal.isVisible()
    assert not desktop.panel.run_button.isEnabled()
    desktop.project.write(path)
    assert desktop.project.readEntry("ridershed", "study")[0] == newer


def unloading_mid_run_removes_everything(desktop):
    start_afresh(desktop)
    before, title = files(desktop), desktop.plugin.actions[0].text()
    begin_long_training(desktop)
    assert utils.unloadPlugin("ridershed")
    desktop.wait(lambda: not QgsApplication.taskManager().countActiveTasks())
    desktop.delete_deferred()
    assert desktop.window.findChild(QDockWidget, "RidershedPanel") is None
    assert title not in [action.text() for action in desktop.iface.pluginToolBar().actions()]
    assert "&Ridershed" not in [action.text() for action in desktop.iface.pluginMenu().actions()]
    assert QgsApplication.processingRegistry().providerById("ridershed") is None
    assert not [thread for thread in threading.enumerate() if "ridershed" in thread.name]
    assert files(desktop) == before
    next(iter(desktop.project.mapLayers().values())).selectByIds([1])
    desktop.project.addMapLayer(support.layer({"a": [1]}))


def the_plugin_loads_again_with_its_choices(desktop):
    assert utils.loadPlugin("ridershed")
    assert utils.startPlugin("ridershed")
    desktop.pause(50)
    desktop.open_panel()
    assert desktop.page("model").form["FLOWS"].featureCount() == len(CITY.flows)


SCENARIOS = [
    the_panel_opens_without_its_packages,
    unmatched_names_stop_an_import_and_are_listed,
    links_come_from_drawn_lines_or_a_table,
    a_layer_removed_mid_run_is_still_measured,
    a_rerun_replaces_the_layers_and_keeps_the_files,
    a_station_model_is_explained_and_forecasts,
    a_file_that_is_no_model_leaves_the_results,
    an_unwritable_results_folder_is_named,
    cancelling_keeps_the_earlier_result,
    closing_the_project_mid_run_leaves_the_next_one_empty,
    a_newer_study_is_refused_and_left_alone,
    unloading_mid_run_removes_everything,
    the_plugin_loads_again_with_its_choices,
]
