from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingOutputString

from ...core.errors import listing
from ...core.language import tr
from .. import parameters
from ..algorithm import Definition
from ..study import StudyStep

if TYPE_CHECKING:
    from ..job import Job

NUMBERS = (1, 2, 3)


class ChooseTargets(StudyStep):
    group_id = "spatial"
    icon_name = "stationstudy"

    def displayName(self) -> str:
        return tr("Choose the targets")

    def manual(self) -> list[str]:
        return [
            tr("Names up to three ridership fields one by one, for steps that take one target."),
            tr("A step that is linked to a target which does not exist is skipped."),
        ]

    def flags(self) -> Qgis.ProcessingAlgorithmFlags:
        prune = Qgis.ProcessingAlgorithmFlag.PruneModelBranchesBasedOnAlgorithmResults
        return super().flags() | prune

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.text(
                "TARGETS",
                tr("Targets"),
                tr("Such as pm_in;pm_out. If blank, the first period's entries, exits and total."),
            ),
            QgsProcessingOutputString("ALL", tr("Targets")),
            *(
                QgsProcessingOutputString(f"TARGET_{number}", tr("Target {number}", number=number))
                for number in NUMBERS
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.boosting.station_training import ridership_targets

        stations = job.stations(job.layer("INPUT", geometry=False), located=False)
        targets = ridership_targets(stations, job.names("TARGETS"), job.progress)
        job.outputs.value("ALL", ";".join(targets))
        for number, target in zip(NUMBERS, targets, strict=False):
            job.outputs.value(f"TARGET_{number}", target)
        if others := targets[len(NUMBERS) :]:
            job.progress.warn(
                tr(
                    "Only three targets get local coefficients. Run the spatial regression for "
                    "these: {fields}.",
                    fields=listing(others),
                )
            )
