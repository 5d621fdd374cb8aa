"""The report of an explained model, for a reader who will look at its first page only."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from .. import labels
from ..boosting.design import Feature
from ..explain.explanation import Explanation
from ..language import tr
from ..progress import Progress
from . import effect_charts, findings, importance_charts, model_sections
from .document import Report
from .wording import feature_title

CHARTED_VARIABLES = 6
TARGETS_ABREAST = 3


def explanation_report(explanation: Explanation, progress: Progress) -> Report:
    model = explanation.model
    report = Report(tr("What drives ridership"), model_sections.model_subtitle(model))
    _add_findings(report, explanation)
    _add_importance(report, explanation, progress.part(0, 0.15))
    _add_curves(report, explanation, progress.part(0.15, 0.6))
    for target, part in progress.part(0.6, 0.95).each(list(model.targets)):
        _add_target(report, explanation, target, part)
    model_sections.add_accuracy(report, model)
    model_sections.add_description(report, model)
    report.settings(model_sections.model_settings(model), model.versions)
    return report


def _add_findings(report: Report, explanation: Explanation) -> None:
    model = explanation.model
    report.heading(tr("Findings"))
    report.paragraph(
        tr(
            "These are associations, not proof of cause. Each compares a high value of a variable "
            "with a low one while the others stay the same, and each holds on stations that the "
            "model had not seen."
        )
    )
    for sentence in findings.journey_finding(explanation):
        report.paragraph(sentence)
    for target in model.targets:
        report.subheading(labels.title(target))
        report.findings(findings.driver_findings(explanation, target))
    report.subheading(tr("Thresholds"))
    sentences = [
        findings.threshold_sentence(row) for row in findings.leading_thresholds(explanation)
    ]
    report.findings(sentences or [tr("No threshold recurs when the stations are resampled.")])
    report.subheading(tr("How far to trust this"))
    report.findings(
        [*model_sections.accuracy_findings(model), *findings.unconfirmed_finding(explanation)]
    )
    report.cautions(model.cautions)


def _abreast(explanation: Explanation) -> Iterator[list[str]]:
    targets = list(explanation.model.targets)
    return (targets[at : at + TARGETS_ABREAST] for at in range(0, len(targets), TARGETS_ABREAST))


def _add_importance(report: Report, explanation: Explanation, progress: Progress) -> None:
    report.heading(tr("Which variables matter"))
    captions = {
        "permutation": tr(
            "How much the error on unseen stations grows when they swap a variable. Pale bars "
            "could be chance. The findings follow this chart."
        ),
        "gain": tr("How much of the training error each variable removed."),
        "shap": tr("How far each variable moves the predictions, on average."),
    }
    for measure, part in progress.each(list(captions)):
        for targets in _abreast(explanation):
            part.check()
            figure = importance_charts.importance_chart(explanation, targets, measure)
            report.figure(figure, captions[measure], f"importance_{measure}")
    if explanation.model.of_pairs:
        caption = tr("The origin against the destination, by each measure.")
        report.figure(importance_charts.sides_chart(explanation), caption, "sides")


def _add_curves(report: Report, explanation: Explanation, progress: Progress) -> None:
    model = explanation.model
    report.heading(tr("How trips change with each variable"))
    report.paragraph(
        tr(
            "Each line is the mean prediction with the variable set to that value. The band comes "
            "from refits on resampled stations, and each tick on the axis is a station. Where the "
            "dashed line of accumulated local effects departs from it, the variable is correlated "
            "with others, and the dashed line is the safer guide. The few highest values may be "
            "off the chart; the table of curves has them all."
        )
    )
    # The papers rank by gain. Whatever a finding names is charted too.
    measure = "permutation" if model.preset == "recommended" else "gain"
    variables = [
        *explanation.leading_variables(measure)[:CHARTED_VARIABLES],
        *(f.variable for t in model.targets for f in findings.named_drivers(explanation, t)),
        *(found.variable for found in findings.leading_thresholds(explanation)),
    ]
    for variable, part in progress.each(list(dict.fromkeys(variables))):
        report.subheading(labels.title(variable))
        for targets in _abreast(explanation):
            part.check()
            figure = effect_charts.curve_chart(explanation, variable, targets)
            caption = tr("Partial dependence: {variable}.", variable=labels.label(variable))
            report.figure(figure, caption, f"curve_{variable}")
    if len(explanation.thresholds):
        sentences = map(findings.threshold_sentence, explanation.thresholds.itertuples())
        report.table(pd.DataFrame({tr("Threshold"): sentences}), tr("All thresholds"), folded=True)


def _add_target(report: Report, explanation: Explanation, target: str, progress: Progress) -> None:
    report.heading(tr("In detail: {target}", target=labels.title(target)))
    caption = tr("SHAP values: each dot is what one variable adds to one prediction.")
    report.figure(importance_charts.beeswarm_chart(explanation, target), caption, f"shap_{target}")
    if drivers := explanation.drivers(target):
        progress.check()
        figure = effect_charts.shap_dependence_chart(explanation, target, drivers[:3])
        caption = tr("SHAP values against the strongest variables' own values.")
        report.figure(figure, caption, f"shap_dependence_{target}")
        progress.check()
        mapped = findings.named_drivers(explanation, target)
        caption = tr("Where these variables raise trips (red) and lower them (blue).")
        report.figure(
            effect_charts.effect_maps(explanation, target, mapped), caption, f"map_{target}"
        )
    if target in explanation.surfaces:
        progress.check()
        caption = tr("The joint effect of two variables. No station lies in the grey areas.")
        report.figure(
            effect_charts.surface_chart(explanation, target), caption, f"surface_{target}"
        )
        ranked = explanation.interactions[explanation.interactions["target"] == target].head(10)
        table = pd.DataFrame(
            {
                tr("Variable"): feature_title(Feature(row.variable, row.side)),
                tr("Acts together with"): feature_title(
                    Feature(row.other_variable, row.other_side)
                ),
                tr("Strength"): row.strength,
            }
            for row in ranked.itertuples()
        )
        report.table(table, tr("The strongest interactions"), folded=True)
