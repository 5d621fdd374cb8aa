"""The dock panel: its pages, and the one run at a time that they share."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication, QgsProject
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtCore import QSize, QUrl
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from ..core.errors import RidershedError
from ..core.language import tr
from .background import Background
from .dependency_dialog import ensure_dependencies
from .look import STYLE_SHEET, Text, column, highlight
from .pages.flows import FlowsPage
from .pages.forecast import ForecastPage
from .pages.model import ModelPage
from .pages.page import Desk, Page
from .pages.results import ResultsPage
from .pages.start import StartPage
from .pages.stations import StationsPage
from .running import Run, new_folder
from .step_bar import StepButton
from .steps import REPORT
from .study import Result, Study

USUAL_WIDTH = 380


class Panel(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__("Ridershed", iface.mainWindow())
        self.setObjectName("RidershedPanel")
        self.study = Study(QgsProject.instance(), self)
        self.background = Background(self)
        self.run: Run | None = None
        self._running: tuple[Page, str] | None = None
        """The page that waits for the run, and the basis of its result."""

        desk = Desk(iface, self.study, self.background)
        self.start, self.results = StartPage(desk), ResultsPage(desk)
        stations = StationsPage(desk)
        middle = [FlowsPage(desk), stations, ModelPage(desk)]
        self.pages: list[Page] = [self.start, *middle, self.results, ForecastPage(desk, stations)]
        self.step_buttons = [StepButton(page.title, page.icon) for page in self.pages]
        self.stack, self.refusal = QStackedWidget(), Text(role="error")
        self.status, self.bar = Text(), QProgressBar(textVisible=False, maximumHeight=8)
        self.run_button, self.cancel_button = QPushButton(), QPushButton(tr("Cancel"))
        self.report_button, self.next_button = QPushButton(tr("Report")), QPushButton(tr("Next"))
        self.folder_button = QToolButton(toolTip=tr("Open the folder of this result and its log"))
        self._lay_out()
        self._connect()
        self.refresh()
        self.turn_to(0)

    @property
    def page(self) -> Page:
        return self.pages[self.stack.currentIndex()]

    def sizeHint(self) -> QSize:
        return QSize(USUAL_WIDTH, super().sizeHint().height())

    def turn_to(self, index: int) -> None:
        self.stack.setCurrentIndex(index)
        self.step_buttons[index].setChecked(True)
        self._update_buttons()

    def refresh(self) -> None:
        self.refusal.say(self.study.refusal)
        self.stack.setEnabled(not self.study.refusal)
        for page, button in zip(self.pages, self.step_buttons, strict=True):
            page.refresh()
            button.tick(page is not self.start and page.is_done())
        self._update_buttons()

    def start_run(self, page: Page) -> None:
        if self.run or not ensure_dependencies(self, lambda: self.start_run(page)):
            return
        # A number that is still being typed counts, and so do packages installed since.
        self.run_button.setFocus()
        self.refresh()
        page.problem.say()
        try:
            if not page.is_ready():
                return
            self.run = self._prepare(page)
        except RidershedError as error:
            page.complain(str(error))
            return
        self._running = page, page.basis()
        self.run.progressChanged.connect(self._show_progress)
        self.run.step_started.connect(self._show_step)
        self.run.taskCompleted.connect(self._finish)
        self.run.taskTerminated.connect(self._finish)
        self.bar.setValue(0)
        self._show_step(page.action)
        self._update_buttons()
        QgsApplication.taskManager().addTask(self.run)

    def cancel(self) -> None:
        if self.run:
            self.status.say(tr("Cancelling…"))
            self.run.cancel()

    def shut_down(self) -> None:
        """Stop all work and let go of QGIS, as the plugin unloads."""
        self.study.detach()
        self.results.explorer.detach()
        if run := self.run:
            self.run = self._running = None
            run.stop()
            run.release()
            run.discard()
        self.background.close()

    def _lay_out(self) -> None:
        steps, buttons, footer = QHBoxLayout(), QHBoxLayout(), column()
        steps.setSpacing(0)
        for page, button in zip(self.pages, self.step_buttons, strict=True):
            self.stack.addWidget(page)
            steps.addWidget(button, 1)
        self.folder_button.setIcon(QgsApplication.getThemeIcon("/mActionFileOpen.svg"))
        for button in (self.run_button, self.cancel_button):
            buttons.addWidget(button, 2)
        for button in (self.report_button, self.folder_button):
            buttons.addWidget(button)
        buttons.addWidget(self.next_button, 1)
        footer.setContentsMargins(8, 6, 8, 8)
        for widget in (self.refusal, self.status, self.bar):
            footer.addWidget(widget)
        footer.addLayout(buttons)
        content = QWidget()
        content.setStyleSheet(STYLE_SHEET)
        layout = column(content, spacing=0)
        layout.addLayout(steps)
        layout.addWidget(self.stack, 1)
        layout.addLayout(footer)
        self.setWidget(content)

    def _connect(self) -> None:
        for index, button in enumerate(self.step_buttons):
            button.clicked.connect(lambda _, index=index: self.turn_to(index))
        self.run_button.clicked.connect(lambda: self.start_run(self.page))
        self.cancel_button.clicked.connect(self.cancel)
        self.next_button.clicked.connect(self._go_on)
        self.report_button.clicked.connect(lambda: self._open(REPORT))
        self.folder_button.clicked.connect(lambda: self._open(""))
        self.study.changed.connect(self.refresh)
        self.study.closed.connect(self._abandon)

    def _prepare(self, page: Page) -> Run:
        folder = new_folder(self.start.results_folder(), page.name)
        try:
            return Run(page.action, page.steps(), folder, self.study.project, page.kept_inputs())
        except RidershedError:
            folder.rmdir()
            raise

    def _go_on(self) -> None:
        self.turn_to(self.stack.currentIndex() + 1)
        # Explaining takes no choice but the model, so there is nothing to wait for.
        if self.page is self.results and self.results.form["MODEL"] and not self.page.is_done():
            self.start_run(self.results)

    def _open(self, name: str) -> None:
        if result := self.page.result():
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(result.folder / name)))

    def _show_progress(self, percent: float) -> None:
        self.bar.setValue(round(percent))

    def _show_step(self, name: str) -> None:
        if self.run and not self.run.log.isCanceled():
            self.status.say(f"{name}…")

    def _abandon(self) -> None:
        """The project was closed, so a result would have nowhere to go."""
        self._running = None
        self.cancel()
        for page in self.pages:
            page.problem.say()

    def _finish(self) -> None:
        run, running, self.run, self._running = self.run, self._running, None, None
        if run is None:
            return
        run.release()
        self.status.say()
        if running is None or run.log.isCanceled():
            run.discard()
        elif run.error or run.status() != Run.TaskStatus.Complete:
            self._report_failure(running[0], run)
        else:
            page, basis = running
            warnings = list(dict.fromkeys(run.log.warnings))
            page.deliver(Result(run.folder, basis, run.values, warnings))
        self._update_buttons()

    def _report_failure(self, page: Page, run: Run) -> None:
        if not page.salvage(run.folder):
            run.discard()
        self.setUserVisible(True)
        self.turn_to(self.pages.index(page))
        page.complain(run.error)

    def _update_buttons(self) -> None:
        is_busy, result = self.run is not None, self.page.result()
        self.bar.setVisible(is_busy)
        self.cancel_button.setVisible(is_busy)
        self.run_button.setVisible(not is_busy)
        self.run_button.setEnabled(not self.study.refusal)
        self.run_button.setText(self.page.action)
        # The blue button is always the one to press next.
        highlight(self.run_button, not self.page.is_done())
        highlight(self.next_button, self.page.is_done() and not is_busy)
        self.report_button.setVisible(bool(result and (result.folder / REPORT).is_file()))
        self.folder_button.setVisible(result is not None)
        self.next_button.setVisible(self.page is not self.pages[-1])
