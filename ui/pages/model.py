"""The page that trains a model, and says how far to trust it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsMapLayer

from ...core.language import tr
from ...processing import parameters
from .. import steps
from ..chart_view import ChartView
from ..form import inputs_of
from ..study import Result
from .page import Desk, Page

if TYPE_CHECKING:
    from ...core.boosting.model import Model

OWN_ROWS = {
    "trainod": {"FLOWS", "TARGETS", "PAIRS", "PRESET"},
    "trainstations": {"STATION_TARGETS", "STATION_PRESET"},
}


class ModelPage(Page):
    name, icon = "model", "trainod"

    def __init__(self, desk: Desk) -> None:
        purpose = tr(
            "Boosted trees learn the trips from the variables, and are tested on stations hidden "
            "from them. The earlier pages fill in these layers."
        )
        super().__init__(desk, tr("Model"), tr("Train a model"), purpose, tr("Train"))
        self.scores = ChartView(tr("How well the model predicts"), desk.background)
        self.held_out = ChartView(tr("Unseen stations"), desk.background)
        self.outcome.addWidget(self.scores)

        form, choices = self.form, self.section(tr("Training"))
        form.add(choices, parameters.choice("TRAINER", tr("Predict"), "", list(OWN_ROWS)))
        keys = ["INPUT", "STATION_ID", "VARIABLES", "FLOWS", "TARGETS", "PAIRS", "PRESET"]
        form.add_from(choices, "trainod", keys)
        for key in ("TARGETS", "PRESET"):
            form.add(choices, inputs_of("trainstations")[key], f"STATION_{key}")
        more = self.section(tr("More options"), folded=True)
        self._inputs = {name: {*inputs_of(name), *own} for name, own in OWN_ROWS.items()}
        self._inputs["trainstations"] -= OWN_ROWS["trainod"]
        for name in OWN_ROWS:
            form.add_rest(more, name)
        self.body.addWidget(self.held_out)

    def hidden_rows(self) -> set[str]:
        return set(self.form.rows) - self._inputs[self.form["TRAINER"]] - {"TRAINER"}

    def steps(self) -> list[steps.Step]:
        return steps.training(self.form.values())

    def layer_titles(self) -> dict[str, str]:
        return {steps.HELD_OUT: tr("Held-out predictions"), steps.SCORES: tr("Scores")}

    def hand_on(self, folder: Path, layers: dict[str, QgsMapLayer]) -> None:
        for page in ("results", "forecast"):
            self.study.choose(page, MODEL=folder / steps.MODEL)

    def read(self, result: Result) -> Model:
        from .. import saved

        return saved.model(result.folder)

    def present(self, content: Model) -> None:
        from ..saved import accuracy_charts, accuracy_findings

        self.summary.say(*accuracy_findings(content))
        self.scores.present("scores", accuracy_charts.scores_chart, content)
        self.held_out.present("held_out", accuracy_charts.held_out_chart, content)

    def clear(self) -> None:
        super().clear()
        self.scores.clear()
        self.held_out.clear()
