"""The page that prepares a plan as the stations were prepared, and forecasts it."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QWidget

from ...core.language import tr
from .. import steps
from ..chart_view import ChartView
from ..controls import LayerControl
from ..form import inputs_of
from ..look import Text
from ..study import Result
from .page import Desk, Page
from .stations import StationsPage

if TYPE_CHECKING:
    from ..saved import Forecast


class ForecastPage(Page):
    name, icon = "forecast", "predict"
    shown_files = (steps.LOADS, steps.RIDERSHIP)

    def __init__(self, desk: Desk, today: StationsPage) -> None:
        purpose = tr(
            "Give the layers that the plan changes. Each holds the whole city as planned, with "
            "the same fields as today's, and is measured just as on the Stations page."
        )
        super().__init__(desk, tr("Forecast"), tr("Forecast a plan"), purpose, tr("Forecast"))
        self.today = today
        self.figures = {n: Text("–", "tile", 1.5, True) for n in ("gross", "diverted", "net")}
        self.tiles = self._tiles()
        self.chart = ChartView(tr("At new stations"), desk.background)
        self.unit, self.explained = Text(bold=True), Text()
        for widget in (self.unit, self.tiles, self.explained, self.chart):
            self.outcome.addWidget(widget)

        plan = self.section(tr("Plan"))
        layers = {"INPUT": inputs_of("network")["INPUT"]}
        layers["LIST"] = inputs_of("linksfromsequence")["INPUT"]
        for name in ("linksfromlines", "network", "builtenvironment"):
            for key, own in inputs_of(name).items():
                if own.type() in ("source", "raster") and key != "POI_TABLE":
                    layers.setdefault(key, own)
        for key, own in layers.items():
            self.form.add(plan, own, key, control=LayerControl(own, tr("As today")), optional=True)
        self._layer_keys = list(layers)
        self.form.add_from(self.section(tr("Saved model")), "predict", ["MODEL"])
        more = self.section(tr("More options"), folded=True)
        self.form.add_rest(more, "predict", but=["STATION_ID", "PAIRS"])

    def _tiles(self) -> QWidget:
        tiles = QWidget(visible=False)
        grid = QGridLayout(tiles)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(4)
        grid.setVerticalSpacing(0)
        titles = tr("Gross"), tr("Diverted"), tr("Net")
        for at, (figure, title) in enumerate(zip(self.figures.values(), titles, strict=True)):
            for row, text in enumerate((figure, Text(title, "tile"))):
                text.setAlignment(Qt.AlignmentFlag.AlignCenter)
                grid.addWidget(text, row, at)
            grid.setColumnStretch(at, 1)
        return tiles

    def hidden_rows(self) -> set[str]:
        """A plan can replace only the layers that today's city was measured with."""
        today = self.today.form.values()
        return {key for key in self._layer_keys if today[key] is None and key != "INPUT"}

    def choices(self) -> dict[str, Any]:
        return {"today": self.today.choices(), **super().choices()}

    def require_choices(self) -> None:
        self.today.require_choices()
        super().require_choices()

    def steps(self) -> list[steps.Step]:
        return steps.forecasting(self.today.form.values(), self.form.values())

    def layer_titles(self) -> dict[str, str]:
        return {
            steps.LOADS: tr("Link loads"),
            steps.RIDERSHIP: tr("Change in ridership"),
            steps.CHANGE: tr("Change in flows"),
            steps.SUMMARY: tr("Summary"),
        }

    def deliver(self, result: Result) -> None:
        named = result.values | {"STATION_ID": self.today.form["STATION_ID"]}
        super().deliver(replace(result, values=named))

    def read(self, result: Result) -> Forecast:
        from .. import saved

        return saved.forecast(result.folder, result.values["STATION_ID"])

    def present(self, content: Forecast) -> None:
        from ..saved import new_stations_chart, wording

        trips = {name: wording.rough(n) for name, n in content.trips.items() if math.isfinite(n)}
        for name, figure in self.figures.items():
            figure.setText(trips[name])
        self.unit.say(content.unit)
        self.tiles.show()
        meaning = tr(
            "Gross trips use a new station, and some are diverted from its neighbours. Net trips "
            "are the rest, and {other_change} from changes in land use and journey times.",
            **trips,
        )
        interval = tr("The 80% interval of the gross trips is {gross_low80} to {gross_high80}.")
        self.explained.say(meaning, interval.format(**trips) if "gross_low80" in trips else "")
        if content.stations["is_new"].any():
            self.chart.present("new_stations", new_stations_chart, content.stations, content.column)

    def clear(self) -> None:
        self.unit.say()
        self.tiles.hide()
        self.explained.say()
        self.chart.clear()
