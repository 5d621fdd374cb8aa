"""What all pages share: the last result on top, and the choices below it."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from qgis.core import QgsMapLayer
from qgis.gui import QgsScrollArea
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QBoxLayout, QFrame, QWidget

from ...core.dependencies import packages
from ...core.errors import RidershedError, listing
from ...core.language import tr
from .. import result_layers
from ..background import Background
from ..form import Form
from ..look import Section, Text, column
from ..steps import Step
from ..study import Result, Study


@dataclass(frozen=True)
class Desk:
    """What a page works with."""

    iface: Any
    study: Study
    background: Background


class Page(QgsScrollArea):
    name: ClassVar[str]
    icon: ClassVar[str]
    shown_files: ClassVar[tuple[str, ...]] = ()
    """The results that a run puts on the map."""

    def __init__(self, desk: Desk, title: str, heading: str, purpose: str, action: str) -> None:
        super().__init__()
        self.desk, self.study, self.title, self.action = desk, desk.study, title, action
        self.form = Form(desk.study, self.name)
        self.problem, self.outdated = Text(role="error"), Text(role="caution")
        self.summary, self.cautions = Text(role="done"), Text(role="caution")
        self._purpose = Text(purpose)
        self._cautions_box = Section(tr("Cautions ({count})", count=0), folded=True)
        self._cautions_box.body.addWidget(self.cautions)
        self._cautions_box.hide()
        self._presented: Result | None = None

        content = QWidget()
        layout = column(content, spacing=8)
        layout.setContentsMargins(8, 8, 8, 8)
        self.outcome, self.body = column(spacing=8), column(spacing=8)
        top = Text(heading, scale=1.25, bold=True), self._purpose, self.problem, self.outdated
        for widget in (*top, self.summary):
            layout.addWidget(widget)
        layout.addLayout(self.outcome)
        layout.addWidget(self._cautions_box)
        layout.addLayout(self.body)
        layout.addStretch()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def steps(self) -> list[Step]:
        raise NotImplementedError

    def layer_titles(self) -> dict[str, str]:
        """The files to add to the project, from the top of the legend down."""
        return {}

    def kept_inputs(self) -> dict[str, Path]:
        return {}

    def hidden_rows(self) -> set[str]:
        return set()

    def hand_on(self, folder: Path, layers: dict[str, QgsMapLayer]) -> None:
        """Choose the new results as the inputs of later pages."""

    def read(self, result: Result) -> Any:
        """Whatever `present` needs. This runs in the background, and touches no widget."""
        return result

    def present(self, content: Any) -> None:
        """Show what `read` gave."""

    def clear(self) -> None:
        """Show no result."""
        self.summary.say()

    def is_ready(self) -> bool:
        """Whether to run. A page may ask the user first."""
        self.require_choices()
        return True

    def salvage(self, folder: Path) -> bool:
        """Whether a failed run left something that the user needs."""
        return False

    def choices(self) -> dict[str, Any]:
        """Everything that the result depends on."""
        return self.form.stored()

    def section(self, title: str, folded: bool = False) -> QBoxLayout:
        section = Section(title, folded)
        self.body.addWidget(section)
        return section.body

    def require_choices(self) -> None:
        if missing := self.form.missing():
            raise RidershedError(
                tr(
                    "First choose these on the {page} page: {inputs}.",
                    page=self.title,
                    inputs=listing(missing),
                )
            )

    def basis(self) -> str:
        """A digest of the choices, which stays the same when the project's folder moves."""
        text = json.dumps(self.choices(), sort_keys=True, default=_portable)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def result(self) -> Result | None:
        return self.study.result(self.name)

    def is_done(self) -> bool:
        result = self.result()
        return result is not None and result.basis == self.basis()

    def layer(self, file: str) -> Any:
        """The project's layer of one of the result's files, if it is still there."""
        result = self.result()
        return self.study.project.mapLayer(result.layers.get(file, "")) if result else None

    def refresh(self) -> None:
        self.form.refresh()
        self.form.hide_only(self.hidden_rows())
        result = self.result()
        notice = tr("The choices have changed since this result was made. Run the step again.")
        self.outdated.say(notice if result and not self.is_done() else "")
        if result is not self._presented and not (result and packages.missing()):
            self._present(result)

    def deliver(self, result: Result) -> None:
        """Put a new result in the place of the last one."""
        project, earlier = self.study.project, self.study.results.get(self.name)
        layers = result_layers.add_results(project, result.folder, self.layer_titles())
        result.layers.update({name: layer.id() for name, layer in layers.items()})
        if shown := [layers[name] for name in self.shown_files if name in layers]:
            result_layers.show_only(project, shown)
        self.hand_on(result.folder, layers)
        self.study.record(self.name, result)
        replaced = earlier.layers.values() if earlier else []
        result_layers.remove_layers(project, [i for i in replaced if not self.study.is_chosen(i)])

    def offer(self, page: str, key: str, layer: QgsMapLayer | None, *outdone: QgsMapLayer) -> None:
        """Choose a layer on another page, unless the user has chosen one of their own there."""
        project = self.study.project
        chosen = project.mapLayer(self.study.choice(page, key) or "")
        if chosen is None or chosen in outdone or result_layers.is_result(project, chosen):
            self.study.choose(page, **{key: "" if layer is None else layer.id()})

    def complain(self, message: str) -> None:
        self.problem.say(message, self.form.glossary(message))
        self.verticalScrollBar().setValue(0)

    def _present(self, result: Result | None) -> None:
        self._presented = result
        self.desk.background.withdraw(self)
        self.clear()
        self._purpose.setVisible(result is None or self.name == "start")
        self.cautions.say(*(result.warnings if result else []))
        self._cautions_box.setVisible(bool(result and result.warnings))
        if result:
            self._cautions_box.setTitle(tr("Cautions ({count})", count=len(result.warnings)))
            self.verticalScrollBar().setValue(0)
            background = self.desk.background
            background.request(self, lambda: self.read(result), self.present, self.complain)


def _portable(path: Path) -> str:
    """A model is known by its run's folder, since every run gives it the same name."""
    return f"{path.parent.name}/{path.name}" if path.suffix == ".ridershed" else path.name
