"""The page that explains a model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.PyQt.QtCore import Qt

from ...core.language import tr
from .. import steps
from ..explorer import Explorer
from ..study import Result
from .page import Desk, Page

if TYPE_CHECKING:
    from ...core.explain.explanation import Explanation


class ResultsPage(Page):
    name, icon = "results", "explain"
    shown_files = (steps.EFFECTS,)

    def __init__(self, desk: Desk) -> None:
        purpose = tr("Explain the model that you have just trained, or any saved model.")
        super().__init__(desk, tr("Results"), tr("What drives ridership"), purpose, tr("Explain"))
        self.explorer = Explorer(desk.iface, desk.study, desk.background, self.effects_layer)
        self.explorer.wants_in_view.connect(lambda part: self.ensureWidgetVisible(part, 0, 0))
        # A bar that came and went would change the width, and have every chart drawn twice.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.outcome.addWidget(self.explorer)
        self.form.add_from(self.section(tr("Saved model")), "explain", ["MODEL"])

    def effects_layer(self) -> object:
        return self.layer(steps.EFFECTS)

    def steps(self) -> list[steps.Step]:
        return steps.explaining(self.form.values())

    def kept_inputs(self) -> dict[str, Path]:
        return {steps.MODEL: self.form["MODEL"]}

    def layer_titles(self) -> dict[str, str]:
        return {steps.EFFECTS: tr("Station effects"), steps.THRESHOLDS: tr("Thresholds")}

    def read(self, result: Result) -> tuple[Explanation, dict[str, list[str]]]:
        from .. import saved

        explanation, findings = saved.explanation(result.folder), saved.findings.driver_findings
        targets = explanation.model.targets
        return explanation, {target: list(findings(explanation, target)) for target in targets}

    def present(self, content: tuple[Explanation, dict[str, list[str]]]) -> None:
        self.explorer.open(*content)

    def clear(self) -> None:
        self.explorer.clear()
