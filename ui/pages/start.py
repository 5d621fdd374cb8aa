"""The first page: what the panel does, where results go, and the demo city."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsMapLayer
from qgis.PyQt.QtCore import QStandardPaths
from qgis.PyQt.QtGui import QColor, QIcon
from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QMessageBox

from ...core.language import tr
from ...processing import parameters
from ...processing.algorithm import icon_path
from .. import result_layers
from ..look import Text, column
from ..steps import Made, Step
from ..study import Result
from .page import Desk, Page

CITY = Made("city")


class StartPage(Page):
    name, icon = "start", "ridershed"

    def __init__(self, desk: Desk) -> None:
        purpose = tr(
            "Find what around a station drives its trips, and how many trips a new station "
            "would bring."
        )
        super().__init__(desk, tr("Start"), "Ridershed", purpose, tr("Load the demo city"))
        for icon, title, text in [
            ("importtrips", tr("Flows"), tr("Count trips from fare records.")),
            ("catchments", tr("Stations"), tr("Measure what lies around each station.")),
            ("trainod", tr("Model"), tr("Learn how the two go together.")),
            ("explain", tr("Results"), tr("See the drivers and their thresholds.")),
            ("predict", tr("Forecast"), tr("Try a plan for new stations or land use.")),
        ]:
            self.body.addLayout(_outline_row(icon, title, text))
        self.body.addSpacing(6)
        advice = tr(
            "New here? The demo city fills in every page, so you only follow the blue "
            "button. For your own city, add its layers to the project and press Next."
        )
        self.body.addWidget(Text(advice))
        help = tr("Each run writes a new folder in here, so no result is ever overwritten.")
        folder = parameters.folder_output("FOLDER", tr("Results folder"), help, optional=True)
        files = self.section(tr("Files"))
        self.form.add(files, folder)
        files.addWidget(Text(help))

    def results_folder(self) -> Path:
        """The chosen folder; or one beside the project; or, before it is saved, in Documents."""
        project = self.study.project
        documents = QStandardPaths.StandardLocation.DocumentsLocation
        home = Path(project.homePath() or QStandardPaths.writableLocation(documents))
        usual = f"{project.baseName()} results" if project.baseName() else "Ridershed results"
        return home / (self.form["FOLDER"] or usual)

    def refresh(self) -> None:
        super().refresh()
        entry = self.form.rows["FOLDER"].control.widget.lineEdit()
        entry.setPlaceholderText(str(self.results_folder()))

    def choices(self) -> dict[str, Any]:
        return {}

    def is_ready(self) -> bool:
        if not set(self.study.choices) - {self.name}:
            return True
        question = tr("Replace the choices on every page with the demo's? No file is deleted.")
        return QMessageBox.question(self, "Ridershed", question) == QMessageBox.StandardButton.Yes

    def steps(self) -> list[Step]:
        return [Step("demodata", {"OUTPUT": CITY})]

    def deliver(self, result: Result) -> None:
        from ...processing.demo.folder import GEOPACKAGE, TRIPS
        from ...processing.demo.project import add_demo_layers

        project = self.study.project
        if earlier := self.study.results.get(self.name):
            result_layers.remove_layers(project, earlier.layers.values())
        result_layers.show_only(project, [])
        is_alone = not project.count()
        layers = add_demo_layers(result.folder / CITY / GEOPACKAGE, project)
        self._show_city(layers["buildings"], is_alone)
        result.layers.update({name: layer.id() for name, layer in layers.items()})
        choices = _demo_choices(result.layers, result.folder / CITY / TRIPS)
        self.study.restart({self.name: self.study.choices.get(self.name, {}), **choices})
        self.study.record(self.name, result)

    def _show_city(self, town: QgsMapLayer, is_alone: bool) -> None:
        from ...processing.demo.project import UTM_ZONE
        from ...processing.demo.styles import LAND

        project, canvas = self.study.project, self.desk.iface.mapCanvas()
        # QGIS sets the view by the first layer: now, rather than later and over ours.
        self.desk.iface.layerTreeCanvasBridge().setCanvasLayers()
        if is_alone:
            project.setCrs(QgsCoordinateReferenceSystem(UTM_ZONE), adjustEllipsoid=True)
            project.setBackgroundColor(QColor(LAND))
        view = canvas.mapSettings().layerExtentToOutputExtent(town, town.extent())
        canvas.setExtent(view.scaled(1.06))
        canvas.refresh()

    def present(self, content: Any) -> None:
        self.summary.say(tr("The demo city is loaded, and every page is filled in. Press Next."))


def _outline_row(icon: str, title: str, text: str) -> QHBoxLayout:
    picture, words, row = QLabel(), column(spacing=0), QHBoxLayout()
    picture.setPixmap(QIcon(icon_path(icon)).pixmap(28))
    words.addWidget(Text(title, bold=True))
    words.addWidget(Text(text))
    row.addWidget(picture)
    row.addLayout(words, 1)
    return row


def _demo_choices(ids: dict[str, str], trips: Path) -> dict[str, dict[str, Any]]:
    planned = {"INPUT": "stations", "LIST": "lines"}
    planned |= {name.upper(): name for name in ("entrances", "pois", "population")}
    others = ("buildings", "roads", "bus_stops", "bus_routes", "bike_docks", "prices")
    return {
        "flows": {"INPUT": trips, "STATIONS": ids["stations"], "STATION_ID": "name"},
        "stations": {
            **{key: ids[name] for key, name in planned.items()},
            **{name.upper(): ids[name] for name in others},
            "STATION_ID": "name",
            "LINES": ids["line_shapes"],
            "LINE": "line",
            "LIST_LINE": "line",
            "ORDER": "sequence",
            "STATION": "station",
            "POI_CATEGORY": "category",
            "POPULATION_FIELD": "residents",
            "FLOORS_FIELD": "floors",
            "ROUTE_FIELD": "route",
            "PRICE_FIELD": "price",
            "ENTRANCE_STATION": "station",
        },
        "forecast": {key: ids[f"plan_{name}"] for key, name in planned.items()},
    }
