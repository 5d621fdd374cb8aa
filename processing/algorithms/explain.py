from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import model_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class Explain(Algorithm):
    group_id = "models"

    def displayName(self) -> str:
        return tr("Explain a model")

    def manual(self) -> list[str]:
        return [
            tr("Finds what drives trips in a trained model, and at which thresholds."),
            tr(
                "Importance is measured by gain, by exact SHAP values on every row, and by "
                "swapping a variable among held-out stations. The findings follow the last, on "
                "which a variable that only identifies stations scores nothing."
            ),
            tr(
                "Curves are exact partial dependence, with accumulated local effects beside it and "
                "a band from refits on resampled stations. A threshold is reported only if it "
                "recurs in at least 80% of those refits."
            ),
        ]

    def definitions(self) -> list[Definition]:
        def table(name: str, label: str, help: str) -> Definition:
            return parameters.sink(name, label, help, optional=True)

        surface = parameters.text(
            "SURFACE",
            tr("Variables of the 3-D surface"),
            tr(
                "Two variables, such as 'population@origin;poi_office@destination'. If blank, the "
                "two that interact most."
            ),
        )
        chart_format = parameters.choice(
            "CHART_FORMAT",
            tr("Chart format"),
            tr("The exported charts' file type."),
            ["png", "svg", "pdf"],
        )
        extras = [
            table("INTERACTIONS", tr("Interactions"), tr("Pairs of variables, strongest first.")),
            table("SHAP", tr("SHAP values"), tr("Every row's contributions to its raw score.")),
            parameters.folder_output(
                "CHARTS",
                tr("Charts"),
                tr("A folder to save the report's charts in."),
                optional=True,
            ),
        ]
        return [
            model_parameters.model_input(),
            parameters.advanced(surface),
            parameters.advanced(chart_format),
            table("IMPORTANCE", tr("Importance"), tr("Percentages by target, variable and side.")),
            table(
                "CURVES", tr("Curves"), tr("Each variable's effect at each value, with its band.")
            ),
            table(
                "THRESHOLDS", tr("Thresholds"), tr("Where effects jump, start, level off or turn.")
            ),
            parameters.sink(
                "OUTPUT",
                tr("Station effects"),
                tr("The stations with each variable's contribution and their strongest driver."),
                parameters.POINTS,
                optional=True,
            ),
            parameters.report(),
            *map(model_parameters.on_request, extras),
        ]

    def execute(self, job: Job) -> None:
        from ...core.boosting.model_file import read_model
        from ...core.explain.explanation import explain_model
        from ...core.report.findings import thresholds_with_sentences
        from ..model_outputs import station_points
        from ..styles.effects import effect_styles

        outputs, model = job.outputs, read_model(job.path("MODEL"))
        explanation = explain_model(
            model, job.progress.part(0, 0.5), job.names("SURFACE"), outputs.wanted("SHAP")
        )
        outputs.layer("IMPORTANCE", explanation.importance)
        outputs.layer("CURVES", explanation.curves)
        outputs.layer("THRESHOLDS", thresholds_with_sentences(explanation))
        outputs.layer("INTERACTIONS", explanation.interactions)
        outputs.layer("SHAP", explanation.shap)
        stations = station_points(explanation.effects, model.design.lonlat)
        outputs.layer("OUTPUT", stations, effect_styles(explanation))
        if outputs.wanted("REPORT") or outputs.wanted("CHARTS"):
            from ...core.report.explanation_report import explanation_report

            report = explanation_report(explanation, job.progress.part(0.5, 0.9))
            outputs.report(lambda: report)
            if outputs.wanted("CHARTS"):
                files = report.figure_files(job.choice("CHART_FORMAT"), job.progress.part(0.9, 1))
                outputs.folder("CHARTS", files)
