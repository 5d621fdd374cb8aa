"""The page that measures the rail network and what lies around each station."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer
from qgis.PyQt.QtWidgets import QPushButton

from ...core import labels
from ...core.errors import listing
from ...core.language import tr
from ...processing import parameters
from .. import steps
from ..form import inputs_of
from ..study import Result
from .page import Desk, Page

RAIL_ROWS = {
    "list": {"LIST"},
    "lines": {"LINES", "STATION_LINES", "TOLERANCE"},
    "links": {"LINKS"},
    "no_rail": set[str](),
}
SURROUNDINGS = (
    *("POIS", "POI_CATEGORY", "POI_SCHEME", "POI_TABLE", "POPULATION", "POPULATION_FIELD"),
    *("POPULATION_RASTER", "BUILDINGS", "FLOORS_FIELD", "ROADS", "BUS_STOPS", "BUS_ROUTES"),
    *("ROUTE_FIELD", "BIKE_DOCKS", "ENTRANCES", "ENTRANCE_STATION", "PRICES", "PRICE_FIELD"),
)
NOT_VARIABLES = {"fid", "station_lon", "station_lat"}


class StationsPage(Page):
    name, icon = "stations", "catchments"
    shown_files = (steps.VARIABLES,)

    def __init__(self, desk: Desk) -> None:
        purpose = tr(
            "Each layer of the surroundings adds variables that may explain ridership. Give "
            "those that you have."
        )
        super().__init__(desk, tr("Stations"), tr("Measure the stations"), purpose, tr("Measure"))
        form, rail = self.form, self.section(tr("Rail network"))
        form.add_from(rail, "network", ["INPUT", "STATION_ID"])
        help = tr("What tells which stations are joined by rail.")
        form.add(rail, parameters.choice("RAIL", tr("Links from"), help, list(RAIL_ROWS)))
        listed = inputs_of("linksfromsequence")
        form.add(rail, listed["INPUT"], "LIST")
        for name, key in (("LINE", "LIST_LINE"), ("ORDER", "ORDER"), ("STATION", "STATION")):
            form.add(rail, listed[name], key, layer_key="LIST")
        form.add_rest(rail, "linksfromlines")
        form.add_from(rail, "network", ["LINKS"])
        self.gtfs_button = QPushButton(steps.algorithm("importgtfs").displayName() + "…")
        self.gtfs_button.clicked.connect(self._open_gtfs_dialog)
        rail.addWidget(self.gtfs_button)
        form.add_from(self.section(tr("Catchments")), "catchments", ["RADIUS", "METHOD"])
        form.add_from(self.section(tr("Surroundings")), "builtenvironment", SURROUNDINGS)
        more = self.section(tr("More options"), folded=True)
        for name in ("catchments", "builtenvironment", "network"):
            form.add_rest(more, name)

    def hidden_rows(self) -> set[str]:
        form = self.form
        self.gtfs_button.setVisible(form["INPUT"] is None or form["RAIL"] == "links")
        hidden = set().union(*RAIL_ROWS.values()) - RAIL_ROWS[form["RAIL"]]
        if form["POIS"] is None:
            return hidden | {"POI_SCHEME", "POI_TABLE"}
        return hidden if form["POI_SCHEME"] == "table" else hidden | {"POI_TABLE"}

    def steps(self) -> list[steps.Step]:
        return steps.preparing(self.form.values())

    def layer_titles(self) -> dict[str, str]:
        return {
            steps.VARIABLES: tr("Catchments with variables"),
            steps.PAIRS: tr("Station pairs"),
            steps.UNCLASSIFIED: tr("Unclassified POI categories"),
        }

    def hand_on(self, folder: Path, layers: dict[str, QgsMapLayer]) -> None:
        measured = layers[steps.VARIABLES]
        self.offer("model", "INPUT", measured)
        self.offer("model", "PAIRS", layers.get(steps.PAIRS))
        if self.study.choice("model", "INPUT") == measured.id():
            self.study.choose("model", STATION_ID=self.form["STATION_ID"])

    def present(self, content: Result) -> None:
        measured, given = self.layer(steps.VARIABLES), self.form["INPUT"]
        if measured is None:
            return
        known = NOT_VARIABLES | set([] if given is None else given.fields().names())
        added = [f.name() for f in measured.fields() if f.isNumeric() and f.name() not in known]
        text = tr(
            "Measured for {count} stations: {variables}.",
            count=measured.featureCount(),
            variables=listing(map(labels.title, reversed(added)), 5),
        )
        self.summary.say(text)

    def _open_gtfs_dialog(self, *_: Any) -> None:
        import processing

        processing.execAlgorithmDialog("ridershed:importgtfs")  # type: ignore[attr-defined]
