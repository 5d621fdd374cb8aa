from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingContext, QgsProcessingFeedback, QgsProcessingOutputFile

from ...core.language import tr
from .. import parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class DemoData(Algorithm):
    group_id = "start"

    def displayName(self) -> str:
        return tr("Create the demo city")

    def manual(self) -> list[str]:
        return [
            tr(
                "Makes a synthetic city on which to try every tool: a metro of 80 stations, the "
                "map layers around it, two weeks of raw fare records, a plan to forecast and a "
                "styled QGIS project."
            ),
            tr(
                "Trips are drawn from a gravity model with known effects, so you can see whether "
                "a study finds them. The folder's README.txt lists them."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.seed(),
            parameters.folder_output(
                "OUTPUT",
                tr("Demo folder"),
                tr("An earlier demo in it is replaced, unless you changed it. No other file is."),
            ),
            QgsProcessingOutputFile("PROJECT", tr("QGIS project")),
        ]

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        # Settled once, because QGIS names a new temporary folder each time that it is asked.
        folder = self.parameterAsFileOutput(parameters, "OUTPUT", context).strip()
        return super().processAlgorithm({**parameters, "OUTPUT": folder}, context, feedback)

    def execute(self, job: Job) -> None:
        from ..demo.folder import PROJECT, demo_files

        folder = Path(job.text("OUTPUT"))
        job.outputs.folder("OUTPUT", demo_files(folder, job.integer("SEED"), job.progress))
        job.outputs.value("PROJECT", str(folder / PROJECT))
        job.progress.info(tr("Open {path} to see the city.", path=folder / PROJECT))
