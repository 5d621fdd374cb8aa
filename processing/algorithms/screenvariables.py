from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputString

from ...core.language import tr
from .. import parameters, spatial_inputs
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class ScreenVariables(Algorithm):
    group_id = "spatial"

    def displayName(self) -> str:
        return tr("Screen variables")

    def manual(self) -> list[str]:
        return [
            tr(
                "Finds the variables that a regression can tell apart, and tests whether each "
                "clusters in space. Run it before a spatial regression; boosting needs no screen."
            ),
            tr(
                "Variables that are empty at many stations, or the same at nearly all, go first. "
                "Of any two with a Pearson correlation beyond 0.8, the one that has more in common "
                "with the others goes, but population stays. Last, the variable with the highest "
                "variance inflation factor (VIF) goes until none is over 10. No rule looks "
                "at ridership."
            ),
            tr(
                "Moran's I is tested under randomisation, two-sided. In a model, connect 'Kept "
                "variables' to the next step's variables."
            ),
        ]

    def definitions(self) -> list[Definition]:
        rules = [
            parameters.fields(
                "PREFERRED",
                tr("Prefer to keep"),
                tr(
                    "These win against a variable that they are correlated with. If blank, "
                    "population and jobs do."
                ),
            ),
            parameters.number(
                "MAX_VIF",
                tr("Highest VIF"),
                tr("Give a very large number to screen by correlation alone."),
                10,
                minimum=1,
            ),
            parameters.number(
                "MAX_MISSING",
                tr("Limit on stations with a gap (%)"),
                tr(
                    "A regression loses every station that lacks a value. The emptiest variables "
                    "are dropped until it would lose no more than this."
                ),
                10,
                maximum=100,
            ),
            parameters.fields(
                "TARGETS",
                tr("Targets"),
                tr(
                    "Fields to be explained later, which must not be kept as variables. Needed "
                    "only for ridership fields that Ridershed did not name."
                ),
            ),
            parameters.station_id(),
        ]
        return [
            parameters.stations(),
            parameters.variables(),
            parameters.number(
                "MAX_CORRELATION",
                tr("Highest correlation"),
                tr("One of any two variables with a stronger correlation is dropped."),
                0.8,
                maximum=1,
            ),
            *map(parameters.advanced, rules),
            *spatial_inputs.weighting_definitions(),
            spatial_inputs.distance_definition(),
            parameters.sink(
                "OUTPUT",
                tr("Screened variables"),
                tr("One row a variable: whether it is kept and why, its VIF and Moran's I."),
            ),
            parameters.report(),
            QgsProcessingOutputString("KEPT", tr("Kept variables")),
        ]

    def execute(self, job: Job) -> None:
        from ...core.report.screening import screening_report
        from ...core.spatial.screening import Rules, screen

        sites = spatial_inputs.read_sites(job, job.layer("INPUT"), job.choice("DISTANCE"))
        rules = Rules(
            job.number("MAX_CORRELATION"),
            job.number("MAX_VIF"),
            job.number("MAX_MISSING") / 100,
            tuple(job.names("PREFERRED")),
        )
        weighting = spatial_inputs.read_weighting(job)
        screening = screen(
            sites, job.names("VARIABLES"), job.names("TARGETS"), rules, weighting, job.progress
        )
        job.outputs.layer("OUTPUT", screening.table)
        job.outputs.value("KEPT", ";".join(screening.kept))
        job.outputs.report(lambda: screening_report(screening, job.progress.warnings))
