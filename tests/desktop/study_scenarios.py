"""One study of the demo city, from an empty project. Each scenario goes on from the one before."""

import shutil
from pathlib import Path

import pytest
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices

from ridershed.tests.desktop.driver import NARROW
from ridershed.tests.support import frame


class Browser(QObject):
    opened = ()

    @pyqtSlot(QUrl)
    def open(self, address):
        self.opened += (Path(address.toLocalFile()),)


def the_toolbar_opens_an_empty_panel(desktop):
    assert desktop.panel is None
    assert not desktop.project.count()
    desktop.open_panel()
    assert desktop.panel.width() == NARROW
    desktop.photograph("0-start")
    stations = desktop.turn_to("stations")
    desktop.click(desktop.panel.run_button)
    assert desktop.panel.run is None
    assert stations.form.rows["LIST"].label in stations.problem.text()
    desktop.photograph("0-stations-empty")


def the_demo_fills_in_every_page(desktop):
    desktop.turn_to("start")
    desktop.run()
    assert not desktop.page("flows").form.missing()
    assert not desktop.page("stations").form.missing()
    assert desktop.widget("forecast.INPUT").currentLayer().featureCount() == 84
    assert desktop.canvas.mapSettings().destinationCrs().authid() == "EPSG:32624"
    desktop.photograph("1-demo")


def flows_are_previewed_and_imported(desktop):
    desktop.click(desktop.panel.next_button)
    page, origin = desktop.panel.page, desktop.widget("flows.ORIGIN")
    trips = page.form["INPUT"]
    desktop.widget("flows.INPUT").setFilePath(str(trips.with_name("taps.csv")))
    desktop.settle()
    assert page.form["IMPORTER"] == "importtaps"
    assert not origin.isVisible()
    desktop.widget("flows.INPUT").setFilePath(str(trips))
    desktop.settle()
    assert "Entry Station" in origin.currentText()
    assert page.table.horizontalHeaderItem(1).text() == "Entry Station"
    desktop.choose("flows.DESTINATION", "Exit Station")
    desktop.photograph("2-flows-before")
    desktop.run()
    with trips.open() as rows:
        assert f"{sum(1 for _ in rows) - 1:,}" in page.summary.text()
    desktop.photograph("2-flows")


def stations_are_measured(desktop):
    desktop.click(desktop.panel.next_button)
    desktop.run()
    measured = frame(desktop.widget("model.INPUT").currentLayer())
    assert len(measured) == 80
    assert {"am_in", "degree", "poi_office", "population_density", "house_price"} <= set(measured)
    desktop.photograph("3-stations")


def a_model_is_trained(desktop):
    desktop.click(desktop.panel.next_button)
    desktop.tick("model.TARGETS", "am")
    desktop.begin()
    desktop.wait(lambda: desktop.panel.bar.value() > 10)
    desktop.photograph("4-model-running")
    desktop.finish()
    page = desktop.panel.page
    assert set(frame(page.layer("scores.gpkg"))["target"]) == {"am"}
    assert page.scores.paper.picture
    desktop.photograph("4-model")


def a_bar_shows_its_curve_and_maps_its_effect(desktop):
    desktop.click(desktop.panel.next_button)
    desktop.finish()
    page = desktop.panel.page
    explorer, layer = page.explorer, page.layer("effects.gpkg")
    desktop.photograph("5-results")
    earlier = explorer.curve.paper.picture.image
    desktop.click_bar(explorer.importance.paper, "poi_commercial@destination")
    desktop.settle()
    assert explorer.boxes["VARIABLE"].currentData() == "poi_commercial"
    assert explorer.curve.paper.picture.image != earlier
    assert "effect_am_destination_poi_commercial" in layer.renderer().classAttribute()
    assert layer in desktop.canvas.layers()
    desktop.photograph("5-results-curve")


def a_station_on_the_map_is_explained(desktop):
    page = desktop.page("results")
    explorer, layer = page.explorer, page.layer("effects.gpkg")
    station = max(layer.getFeatures(), key=lambda feature: feature["poi_office"])
    desktop.click(explorer.select_button)
    desktop.click_map(layer, station)
    desktop.settle()
    assert explorer.boxes["STATION"].currentData() == station["station"]
    assert explorer.station.paper.picture
    desktop.photograph("5-results-station")
    desktop.resize(720)
    desktop.settle()
    page.verticalScrollBar().setValue(0)
    assert explorer.curve.x() > explorer.importance.x()
    desktop.photograph("5-results-wide")
    desktop.resize(NARROW)


def charts_export_and_the_report_opens(desktop):
    for suffix, mark in {"png": b"PNG", "svg": b"<svg", "pdf": b"%PDF"}.items():
        path = desktop.folder / f"curve.{suffix}"
        desktop.page("results").explorer.curve.export(path)
        desktop.settle()
        assert mark in path.read_bytes()[:400]
    browser = Browser()
    QDesktopServices.setUrlHandler("file", browser, "open")
    desktop.click(desktop.panel.report_button)
    QDesktopServices.unsetUrlHandler("file")
    assert "<html" in browser.opened[0].read_text("utf-8")


def the_plan_is_forecast(desktop):
    desktop.click(desktop.panel.next_button)
    desktop.photograph("6-forecast-before")
    desktop.run()
    page = desktop.panel.page
    stations = frame(page.layer("ridership.gpkg"))
    new = set(stations["name"][stations["is_new"]])
    assert new == set(stations["name"][stations["status"] != "existing"])
    flows = frame(QgsVectorLayer(str(page.result().folder / "flows.gpkg")))
    gross = flows["all_day"][flows["origin"].isin(new) | flows["destination"].isin(new)].sum()
    shown = {name: float(text.text().replace(",", "")) for name, text in page.figures.items()}
    assert shown["gross"] == pytest.approx(gross, rel=0.005)
    assert shown["net"] == pytest.approx(stations["all_day_total_change"].sum() / 2, rel=0.005)
    assert 0 < shown["diverted"] < shown["gross"]
    assert new <= set(frame(page.layer("link_loads.gpkg"))["from_station"])
    assert page.chart.paper.picture
    desktop.photograph("6-forecast")


def no_page_is_wider_than_a_narrow_dock(desktop):
    for page in desktop.panel.pages:
        desktop.turn_to(page.name)
        desktop.pause(20)
        assert page.widget().width() <= page.viewport().width() <= NARROW, page.name


def the_study_survives_saving_moving_and_reopening(desktop):
    panel = desktop.panel
    radius, net = desktop.widget("stations.RADIUS"), desktop.page("forecast").figures["net"]
    before = net.text()
    radius.setValue(650)
    assert desktop.project.write(str(desktop.folder / "study" / "city.qgz"))
    desktop.project.clear()
    assert radius.value() == 800
    assert not any(page.result() for page in panel.pages)
    net.setText("")

    shutil.move(desktop.folder / "study", desktop.folder / "moved")
    assert desktop.project.read(str(desktop.folder / "moved" / "city.qgz"))
    desktop.settle()
    assert not desktop.project.isDirty()
    assert radius.value() == 650
    assert panel.start.results_folder() == desktop.folder / "moved" / "results"
    assert desktop.page("flows").form["DESTINATION"] == "Exit Station"
    assert desktop.page("model").form["TARGETS"] == ["am"]
    assert desktop.page("results").explorer.boxes["VARIABLE"].currentData() == "poi_commercial"
    assert net.text() == before
    assert [page.name for page in panel.pages if not page.is_done()] == ["stations", "forecast"]
    desktop.photograph("7-reopened")
    radius.setValue(800)
    assert all(page.is_done() for page in panel.pages)


SCENARIOS = [
    the_toolbar_opens_an_empty_panel,
    the_demo_fills_in_every_page,
    flows_are_previewed_and_imported,
    stations_are_measured,
    a_model_is_trained,
    a_bar_shows_its_curve_and_maps_its_effect,
    a_station_on_the_map_is_explained,
    charts_export_and_the_report_opens,
    the_plan_is_forecast,
    no_page_is_wider_than_a_narrow_dock,
    the_study_survives_saving_moving_and_reopening,
]
