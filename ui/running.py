"""Run a page's steps in a task, on private copies of its layers and into a new folder."""

from __future__ import annotations

import itertools
import shutil
import threading
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsTask,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt, pyqtSignal

from ..core.errors import RidershedError
from ..core.language import tr
from .steps import Made, Step, algorithm

LOG = "log.txt"
SECONDS_TO_STOP = 60


def new_folder(parent: Path, page: str) -> Path:
    """A folder that no run has used, so that a run can harm no earlier result."""
    name = f"{page}-{datetime.now():%Y%m%d-%H%M%S}"
    names = itertools.chain([name], (f"{name}-{count}" for count in itertools.count(2)))
    try:
        folder = next(parent / name for name in names if not (parent / name).exists())
        folder.mkdir(parents=True)
    except OSError as error:
        raise RidershedError(
            tr(
                "The results folder {folder} cannot be written: {cause}. Choose another on the "
                "Start page.",
                folder=parent,
                cause=error.strerror,
            )
        ) from error
    return folder


def private_copy(layer: QgsMapLayer) -> QgsMapLayer:
    """The layer as it is now, which outlives its removal from the project."""
    if not layer.isValid():
        raise RidershedError(
            tr("The layer '{layer}' cannot be read. Repair its data source.", layer=layer.name())
        )
    if isinstance(layer, QgsVectorLayer):
        # Edits, joins and virtual layers or fields all lean on the project.
        is_stored = layer.fields().names() == layer.dataProvider().fields().names()
        if layer.isModified() or not is_stored or layer.providerType() == "virtual":
            return layer.materialize(QgsFeatureRequest())
    return layer.clone()


class _Log(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__(False)
        self.lines: list[str] = []
        self.warnings: list[str] = []

    def pushInfo(self, text: str) -> None:
        self.lines.append(text)

    def pushWarning(self, text: str) -> None:
        self.lines.append(text)
        self.warnings.append(text)


class Run(QgsTask):
    """When it ends, it was cancelled, or has an `error`, or has filled its folder."""

    step_started = pyqtSignal(str)

    def __init__(
        self,
        title: str,
        steps: Sequence[Step],
        folder: Path,
        project: QgsProject,
        kept: Mapping[str, Path],
    ) -> None:
        """`kept` names inputs to copy into the folder, since the results mean nothing without."""
        super().__init__(f"Ridershed: {title}", QgsTask.Flag.CanCancel | QgsTask.Flag.Silent)
        self.folder = folder
        self.error = ""
        self.values: dict[str, Any] = {}
        self.log = _Log()
        self.log.progressChanged.connect(self._advance, Qt.ConnectionType.DirectConnection)
        self._kept = kept
        self._transforms = project.transformContext()
        self._copies: dict[str, QgsMapLayer] = {}
        self._steps = [(algorithm(s.algorithm).create(), self._resolved(s), s) for s in steps]
        self._done = 0
        self._working = threading.Lock()

    def run(self) -> bool:
        with self._working:
            try:
                self._run_steps()
            except (QgsProcessingException, OSError) as error:
                self.error = str(error).strip()
        return not (self.error or self.log.isCanceled())

    def cancel(self) -> None:
        self.log.cancel()
        super().cancel()

    def stop(self) -> None:
        """Cancel, and wait until the plugin's code is no longer running."""
        self.cancel()
        if self._working.acquire(timeout=SECONDS_TO_STOP):
            self._working.release()

    def release(self) -> None:
        """Close the copies of the layers, on the thread that made them."""
        self._steps.clear()
        self._copies.clear()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _resolved(self, step: Step) -> dict[str, Any]:
        def resolved(value: Any) -> Any:
            if isinstance(value, QgsMapLayer):
                if value.id() not in self._copies:
                    self._copies[value.id()] = private_copy(value)
                return self._copies[value.id()]
            if isinstance(value, Made):
                return str(self.folder / value)
            return str(value) if isinstance(value, Path) else value

        return {name: resolved(value) for name, value in step.parameters.items()}

    def _run_steps(self) -> None:
        # One context keeps every step's layers alive to the end, as in a model.
        context = QgsProcessingContext()
        context.setTransformContext(self._transforms)
        context.setInvalidGeometryCheck(Qgis.InvalidGeometryCheck.NoCheck)
        for done, (runner, parameters, step) in enumerate(self._steps):
            if self.log.isCanceled():
                return
            self._done = done
            if step.is_needed(self.folder):
                self._run_step(runner, parameters, context)
        for name, source in self._kept.items():
            shutil.copyfile(source, self.folder / name)
        (self.folder / LOG).write_text("\n".join(self.log.lines).lstrip() + "\n", "utf-8")

    def _run_step(self, runner: Any, parameters: dict[str, Any], context: Any) -> None:
        self.step_started.emit(runner.displayName())
        self.log.lines.append(f"\n{runner.displayName()} ({runner.id()})")
        self.log.setProgress(0)
        is_valid, problem = runner.checkParameterValues(parameters, context)
        if not is_valid:
            raise QgsProcessingException(problem)
        results, succeeded = runner.run(parameters, context, self.log, catchExceptions=False)
        if not succeeded:
            raise QgsProcessingException(self.log.textLog())
        self.values |= {k: v for k, v in results.items() if isinstance(v, int | float)}

    def _advance(self, percent: float) -> None:
        self.setProgress((100 * self._done + percent) / len(self._steps))
