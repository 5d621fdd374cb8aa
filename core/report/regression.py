"""The report of a spatial regression."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from .. import labels
from ..errors import listing
from ..language import tr
from ..spatial.analysis import Analysis
from ..spatial.moran import Moran
from ..spatial.regression import Regression
from .document import Report, number
from .regression_charts import (
    bandwidth_label,
    coefficient_maps,
    coefficient_ranges,
    diagnostic_maps,
    term_title,
)
from .screening import p_text

CLEAR_AICC_GAIN = 3.0
MOST_VARIABLE_FINDINGS = 5


def regression_report(analysis: Analysis, warnings: Sequence[str]) -> Report:
    regression = analysis.regression
    report = Report(
        tr("Spatial regression"),
        tr(
            "{method} of {target} at {count} stations",
            method=regression.settings.method.upper(),
            target=labels.label(regression.sample.target),
            count=len(regression.sample),
        ),
    )
    report.findings([*_fit_findings(analysis), *_variable_findings(analysis)])
    report.cautions(warnings)
    report.heading(tr("Coefficients"))
    report.paragraph(
        tr(
            "These are associations, not causes. A standardised coefficient is the change in the "
            "target, in standard deviations, for one standard deviation more of the variable."
        )
    )
    if regression.near:
        _add_local_coefficients(report, analysis)
    else:
        _add_global_coefficients(report, analysis)
    report.heading(tr("Fit and residuals"))
    report.table(_fit_table(analysis))
    report.figure(
        diagnostic_maps(analysis),
        tr("Red stations are busier than the model expects, and blue ones quieter."),
    )
    if analysis.sensitivity is not None:
        report.heading(tr("Sensitivity"))
        report.table(
            analysis.sensitivity.rename(columns=_score_headers()),
            tr(
                "The same stations, with one choice changed at a time and bandwidths searched anew."
            ),
        )
    report.settings(_settings(analysis))
    return report


def _fit_findings(analysis: Analysis) -> Iterator[str]:
    regression, fit = analysis.regression, analysis.regression.fit
    method = regression.settings.method.upper()
    yield tr(
        "{method} fits {share} of the variation between stations (adjusted R² {adjusted}). That "
        "is not its accuracy at a new station, which 'Compare models' measures.",
        method=method,
        share=f"{fit.r2:.0%}",
        adjusted=f"{fit.adjusted_r2:.2f}",
    )
    gain = analysis.ols.fit.aicc - fit.aicc
    if regression.near and gain > CLEAR_AICC_GAIN:
        yield tr(
            "Letting coefficients vary in space improves on OLS: AICc is {gain} lower.",
            gain=f"{gain:.1f}",
        )
    elif regression.near:
        yield tr("By AICc, {method} is no clear gain on the simpler OLS.", method=method)
    if analysis.moran.p < regression.settings.alpha and analysis.moran.z > 0:
        yield tr(
            "The residuals cluster in space (Moran's I {i}), so something that varies across the "
            "city is missing, and the t-values are too hopeful.",
            i=f"{analysis.moran.i:.2f}",
        )
    elif np.isfinite(analysis.moran.p):
        yield tr(
            "The residuals do not cluster in space (Moran's I {i}).",
            i=f"{analysis.moran.i:.2f}".replace("-", "−"),
        )


def _variable_findings(analysis: Analysis) -> Iterator[str]:
    variables = analysis.summary.iloc[1:]
    ranked = analysis.summary.iloc[analysis.regression.ranking[:-1]]
    matters = ranked.share_positive + ranked.share_negative > 0
    for row in ranked[matters].head(MOST_VARIABLE_FINDINGS).itertuples():
        if 1 in (row.share_positive, row.share_negative):
            sentence = tr("{variable}: significant across the city (mean coefficient {mean}).")
        elif row.share_positive and row.share_negative:
            sentence = tr(
                "{variable}: a positive association at {positive} of stations, and a negative "
                "one at {negative} (mean coefficient {mean})."
            )
        elif row.share_positive:
            sentence = tr(
                "{variable}: a positive association at {positive} of stations "
                "(mean coefficient {mean})."
            )
        else:
            sentence = tr(
                "{variable}: a negative association at {negative} of stations "
                "(mean coefficient {mean})."
            )
        yield sentence.format(
            variable=labels.title(row.variable),
            positive=_share(row.share_positive),
            negative=_share(row.share_negative),
            mean=number(row.mean, 2),
        )
    if not matters.all():
        names = listing(ranked.variable[~matters].map(labels.title))
        yield tr("Significant at no station: {variables}.", variables=names)
    varying = variables.variable[variables.p_varies <= analysis.regression.settings.alpha]
    if len(varying):
        names = listing(varying.map(labels.title))
        yield tr("These vary in space by more than chance: {variables}.", variables=names)
    elif variables.p_varies.notna().any():
        yield tr("No variable's coefficient varies in space by more than chance.")


def _share(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def _add_local_coefficients(report: Report, analysis: Analysis) -> None:
    regression, summary = analysis.regression, analysis.summary
    report.figure(
        coefficient_ranges(regression),
        tr(
            "Each dot is a station, and the line their mean. Grey dots are not significant after "
            "correction for multiple testing."
        ),
    )
    table = {
        tr("Variable"): summary.variable.map(term_title),
        tr("Mean"): summary["mean"],
        tr("SD"): summary["sd"],
        tr("Min"): summary["min"],
        tr("Max"): summary["max"],
        bandwidth_label(regression): summary.bandwidth,
        tr("Critical t"): summary.critical_t,
        tr("Significant (%)"): (100 * (summary.share_positive + summary.share_negative)).round(),
        tr("Mean per unit"): summary.mean_per_unit,
    }
    if analysis.checks.permutations:
        table[tr("Varies in space, p")] = summary.p_varies.map(p_text)
    report.table(pd.DataFrame(table), _per_unit_note())
    report.figure(
        coefficient_maps(regression),
        tr(
            "Local coefficients: red where more of the variable goes with a higher target, blue "
            "with a lower one, and small grey dots where it is not significant. Each map has its "
            "own scale."
        ),
    )


def _add_global_coefficients(report: Report, analysis: Analysis) -> None:
    summary = analysis.summary
    report.figure(
        coefficient_ranges(analysis.regression),
        tr("Coefficients with their confidence intervals. Grey ones are not significant."),
    )
    table = {
        tr("Variable"): summary.variable.map(term_title),
        tr("Coefficient"): summary.ols.round(9),
        tr("Standard error"): summary.ols_se,
        "t": (summary.ols / summary.ols_se).round(2),
        "p": summary.ols_p.map(p_text),
        tr("Mean per unit"): summary.mean_per_unit,
    }
    report.table(pd.DataFrame(table), _per_unit_note())


def _per_unit_note() -> str:
    return tr(
        "'Mean per unit' is the change in the target for one more of the variable's own unit."
    )


def _score_headers() -> dict[str, str]:
    return {
        "change": tr("Change"),
        "variables": tr("Variables"),
        "r2": "R²",
        "adj_r2": tr("Adjusted R²"),
        "aicc": "AICc",
        "parameters": tr("Effective parameters"),
    }


def _fit_table(analysis: Analysis) -> pd.DataFrame:
    def row(regression: Regression, moran: Moran) -> dict[str, object]:
        return {
            tr("Model"): regression.settings.method.upper(),
            "r2": regression.fit.r2,
            "adj_r2": regression.fit.adjusted_r2,
            "aicc": regression.fit.aicc,
            "parameters": round(regression.fit.parameters, 1),
            tr("Moran's I of the residuals"): moran.i,
            "z": moran.z,
            "p": p_text(moran.p),
        }

    rows = [row(analysis.ols, analysis.ols_moran)]
    if analysis.regression.near:
        rows.append(row(analysis.regression, analysis.moran))
    return pd.DataFrame(rows).rename(columns=_score_headers())


def _settings(analysis: Analysis) -> dict[str, object]:
    settings, sample = analysis.regression.settings, analysis.regression.sample
    shown: dict[str, object] = {
        tr("Target"): sample.target,
        tr("Variables"): "; ".join(sample.variables.columns),
        tr("Standardise"): settings.standardize,
        tr("Significance level"): f"{settings.alpha:g}",
        tr("Distance"): "planar" if sample.places.planar else "ground",
        tr("Weights for Moran's I"): analysis.checks.weighting.description(sample.places),
    }
    if settings.method == "ols":
        return shown
    bandwidths = analysis.regression.fit.bandwidths[: 1 if settings.method == "gwr" else None]
    shown[tr("Kernel")] = settings.kernel
    shown[bandwidth_label(analysis.regression)] = ";".join(f"{width:.9g}" for width in bandwidths)
    if not settings.bandwidths:
        shown |= {tr("Criterion"): settings.criterion, tr("Bandwidth search"): settings.search}
        shown[tr("Smallest bandwidth")] = settings.min_bandwidth
    if not settings.bandwidths and settings.method == "mgwr":
        shown[tr("Score of change")] = f"{settings.convergence} < {settings.tolerance:g}"
        shown[tr("Starting values")] = settings.start
    if analysis.checks.permutations:
        shown[tr("Monte Carlo shuffles")] = analysis.checks.permutations
        shown[tr("Random seed")] = analysis.checks.seed
    return shown
