"""The report that sets OLS, GWR, MGWR and boosting side by side."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .. import labels, palette
from ..language import tr
from ..spatial.comparison import Comparison
from .document import Report, number
from .theme import chart, new_figure

CLOSE_R2 = 0.03
"""Another draw of the folds moves a held-out R² by about this much."""
LOWEST_CHARTED_R2 = -0.5


def comparison_report(comparison: Comparison, warnings: Sequence[str]) -> Report:
    report = Report(
        tr("Model comparison"), tr("OLS, GWR, MGWR and boosting on the same stations and folds")
    )
    by_target = {name: _side_by_side(comparison.scores, name) for name in comparison.held_out}
    report.findings(
        sentence for name, scores in by_target.items() for sentence in _findings(name, scores)
    )
    report.cautions(warnings)
    report.paragraph(
        tr(
            "The fit shows how closely a model follows the stations that it learnt from, and "
            "flatters the flexible ones. The held-out score is for stations that it never saw, "
            "with bandwidths and tuning chosen without them: choose a model by that."
        )
    )
    for name, scores in by_target.items():
        report.heading(labels.label(name))
        report.figure(
            r2_chart(scores), tr("R² is 1 for a perfect model, and 0 for one that gives the mean.")
        )
        report.table(
            _table(scores),
            tr(
                "Boosting's adjusted R² is nominal: it counts variables, not what the trees really "
                "use. AICc is for the standardised target; lower is better, and boosting has none."
            ),
        )
        report.figure(
            held_out_chart(comparison.held_out[name], name),
            tr("Each station's prediction while it was held out. On the line, it is exact."),
        )
    contest = comparison.contest
    report.settings(
        {
            tr("Variables of the regressions"): "; ".join(comparison.regression_variables),
            tr("Variables of boosting"): "; ".join(comparison.boosting_variables),
            tr("Kernel"): contest.regression.kernel,
            tr("Adaptive bandwidth"): contest.regression.adaptive,
            tr("Preset"): contest.preset,
            tr("Engine"): comparison.engine,
            tr("Spatially blocked folds"): contest.blocked_folds,
            tr("Draws of the five folds"): comparison.draws,
            tr("Random seed"): contest.seed,
        }
    )
    return report


def model_title(model: str) -> str:
    return tr("Boosting") if model == "boosted" else model.upper()


@chart
def r2_chart(scores: pd.DataFrame) -> Figure:
    figure = new_figure(2.5)
    axes = figure.subplots()
    rows = np.arange(len(scores))
    series = [
        ("r2_fit", tr("Fit"), palette.FAINT, -0.19),
        ("r2", tr("Held out"), palette.BLUE, 0.19),
    ]
    for column, label, colour, shift in series:
        lengths = scores[column].clip(lower=LOWEST_CHARTED_R2).fillna(0)
        bars = axes.barh(rows + shift, lengths, 0.36, color=colour, label=label)
        axes.bar_label(bars, scores[column].map(_two_places), padding=3, fontsize=8)
    axes.axvline(0, color=palette.MUTED, lw=0.8)
    axes.set_yticks(rows, map(model_title, scores.index))
    lowest = max(scores.r2.min(), LOWEST_CHARTED_R2)
    axes.set(xlabel="R²", xlim=(lowest - 0.09 if lowest < 0 else 0, 1.06))
    axes.invert_yaxis()
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@chart
def held_out_chart(held_out: pd.DataFrame, target: str) -> Figure:
    models = held_out.columns.drop("observed")
    figure = new_figure(2.8)
    panels = figure.subplots(1, len(models), sharex=True, sharey=True, squeeze=False)[0]
    low, high = min(held_out.min(axis=None), 0), held_out.max(axis=None)
    limits = low - 0.03 * (high - low), high + 0.03 * (high - low)
    for axes, model in zip(panels, models, strict=True):
        axes.axline((0, 0), slope=1, color=palette.MUTED, lw=0.8)
        axes.scatter(held_out.observed, held_out[model], 9, palette.BLUE, alpha=0.6, linewidths=0)
        axes.set(title=model_title(model), aspect="equal", xlim=limits, ylim=limits)
        axes.set_xlabel(tr("Observed"))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(3))
            axis.set_major_formatter(lambda value, _: number(value, 2))
    panels[0].set_ylabel(tr("Predicted"))
    figure.supxlabel(labels.label(target), fontsize=8, color=palette.MUTED)
    return figure


def _side_by_side(scores: pd.DataFrame, target: str) -> pd.DataFrame:
    """One row a model: its held-out scores, and those of its fit with the suffix `_fit`."""
    own = scores[scores.target == target].set_index("model")
    return own[own.validation == "new_station"].join(own[own.validation == "fit"], rsuffix="_fit")


def _two_places(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.2f}".replace("-", "−")


def _findings(target: str, scores: pd.DataFrame) -> Iterator[str]:
    ranked = scores.r2.dropna().sort_values(ascending=False)
    best, closest_fit = ranked.index[0], scores.r2_fit.idxmax()
    if ranked.iloc[0] <= 0:
        yield tr(
            "{target}: no model predicts a new station better than the mean does.",
            target=labels.title(target),
        )
        return
    sentences = [
        tr(
            "{target}: {model} predicts new stations best, with a held-out R² of {r2}.",
            target=labels.title(target),
            model=model_title(best),
            r2=_two_places(ranked.iloc[0]),
        )
    ]
    if close := [model_title(m) for m in ranked.index[1:] if ranked[m] > ranked[best] - CLOSE_R2]:
        sentences.append(tr("Too close to call: {models}.", models=", ".join(close)))
    if closest_fit != best:
        sentences.append(
            tr(
                "{model} has the closest fit (R² {fit}), but scores {r2} held out.",
                model=model_title(closest_fit),
                fit=_two_places(scores.r2_fit[closest_fit]),
                r2=_two_places(scores.r2[closest_fit]),
            )
        )
    yield " ".join(sentences)


def _table(scores: pd.DataFrame) -> pd.DataFrame:
    adjusted = scores.adj_r2_fit.map(number)
    adjusted["boosted"] = tr("{value} (nominal)", value=adjusted["boosted"])
    return pd.DataFrame(
        {
            tr("Model"): scores.index.map(model_title),
            tr("Stations"): scores.n,
            tr("Fit R²"): scores.r2_fit,
            tr("Adjusted R²"): adjusted,
            "AICc": scores.aicc_fit,
            tr("Held-out R²"): scores.r2,
            tr("Held-out MAE"): scores.mae,
            tr("Held-out RMSE"): scores.rmse,
            tr("Median error (%)"): (100 * scores.station_error).round(),
        }
    )
