from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import model_parameters, parameters, spatial_inputs
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class CompareModels(Algorithm):
    group_id = "spatial"

    def displayName(self) -> str:
        return tr("Compare models")

    def manual(self) -> list[str]:
        return [
            tr(
                "Scores OLS, GWR, MGWR and boosting on the same stations, to show which predicts "
                "a new station best."
            ),
            tr(
                "Each model is fitted to all stations, for R², adjusted R² and AICc. It is then "
                "fitted five times without a fifth of them, and scored on those. All models share "
                "these folds, and choose their scaling, bandwidths and tuning inside each."
            ),
            tr(
                "If no variables are named, boosting uses all of them and the regressions those "
                "that pass 'Screen variables'. A station that the regressions cannot use is left "
                "out of every model."
            ),
        ]

    def definitions(self) -> list[Definition]:
        options = [
            parameters.fields(
                "REGRESSION_VARIABLES",
                tr("Variables of the regressions"),
                tr("Other variables for OLS, GWR and MGWR, such as those that a screen kept."),
            ),
            *spatial_inputs.kernel_definitions(),
            parameters.flag(
                "SPATIAL_FOLDS",
                tr("Spatially blocked folds"),
                tr(
                    "Hold out whole sectors of the city: a harder test, like a line to a new "
                    "district."
                ),
            ),
            parameters.station_id(),
        ]
        return [
            parameters.stations(),
            parameters.fields(
                "TARGETS",
                tr("Targets"),
                tr("The ridership fields. If blank, the first period's entries, exits and total."),
            ),
            parameters.variables(),
            *model_parameters.training_options(
                ["recommended", "shenzhen"], tr("How boosting is trained, as for a station model.")
            ),
            *map(parameters.advanced, options),
            parameters.sink(
                "SCORES", tr("Scores"), tr("One row for each target, model and validation.")
            ),
            parameters.report(),
        ]

    def execute(self, job: Job) -> None:
        from ...core.report.comparison import comparison_report
        from ...core.spatial.comparison import Contest, compare
        from ...core.spatial.settings import Settings

        contest = Contest(
            Settings(kernel=job.choice("KERNEL"), adaptive=job.flag("ADAPTIVE")),
            job.choice("PRESET"),
            job.choice("ENGINE"),
            job.integer("SEED"),
            job.flag("SPATIAL_FOLDS"),
        )
        sites = spatial_inputs.read_sites(job, job.layer("INPUT"))
        fields = map(job.names, ("TARGETS", "VARIABLES", "REGRESSION_VARIABLES"))
        targets, variables, regression_variables = fields
        comparison = compare(sites, targets, variables, regression_variables, contest, job.progress)
        job.outputs.layer("SCORES", comparison.scores)
        job.outputs.report(lambda: comparison_report(comparison, job.progress.warnings))
