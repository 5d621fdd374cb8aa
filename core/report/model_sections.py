"""The parts of a report that describe a boosted model: its accuracy, data and settings."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from .. import labels
from ..boosting.model import Model
from ..boosting.settings import Settings
from ..language import tr
from .accuracy_charts import headline_measure, held_out_chart, scores_chart
from .document import Report, number
from .wording import model_title, percent, validation_title

WEAK_SCORE = 0.2


def model_subtitle(model: Model) -> str:
    stations = max(int(t.held_out_totals["station"].nunique()) for t in model.targets.values())
    if model.of_pairs:
        return tr("Flows between {count} stations", count=stations)
    return tr("Ridership of {count} stations", count=stations)


def accuracy_findings(model: Model) -> Iterator[str]:
    measure = headline_measure(model)
    for target in model.targets:
        score = model.score(target)
        values = {"target": labels.title(target), "score": percent(max(score[measure], 0))}
        if not score[measure] > WEAK_SCORE:
            yield tr(
                "{target}: the model explains little of the trips of stations that it has not "
                "seen ({score}). Do not forecast with it.",
                **values,
            )
        elif measure == "r2":
            yield tr(
                "{target}: the model explains {score} of the variance at unseen stations.", **values
            )
        else:
            gravity = model.score(target, "gravity")
            yield tr(
                "{target}: for a station that the model has not seen, the predicted total is "
                "typically {error} off, and it explains {score} of the variation in trips. "
                "A gravity model is {gravity_error} off and explains {gravity_score}.",
                error=percent(score["station_error"]),
                gravity_error=percent(gravity["station_error"]),
                gravity_score=percent(max(gravity[measure], 0)),
                **values,
            )


def add_accuracy(report: Report, model: Model) -> None:
    report.heading(tr("How well the model predicts"))
    report.paragraph(
        tr(
            "The score that counts is the one for unseen stations: a fifth of the stations is "
            "hidden in turn, with all their trips, and predicted from the rest. The other scores "
            "mostly show how well a model remembers its stations."
        )
    )
    report.figure(scores_chart(model), tr("The model beside a gravity baseline."), "scores")
    report.figure(
        held_out_chart(model),
        tr("Each station's total, predicted while it was hidden. The line is a perfect forecast."),
        "held_out",
    )
    scores = model.scores
    named = pd.DataFrame(
        {
            tr("Target"): scores["target"].map(labels.title),
            tr("Model"): scores["model"].map(model_title),
            tr("Validation"): scores["validation"].map(validation_title),
            **{
                name.upper().replace("2", "²"): scores[name]
                for name in ("r2", "d2", "cpc", "mae", "rmse")
            },
            tr("Median station error (%)"): 100 * scores["station_error"],
            tr("Inside the 80% interval (%)"): 100 * scores["coverage80"],
        }
    )
    report.table(named.dropna(axis=1, how="all"), tr("All scores"), folded=True)


def add_search(report: Report, model: Model) -> None:
    report.heading(tr("Settings tried"))
    headers = {
        "trees": tr("Trees"),
        "depth": tr("Depth"),
        "rate": tr("Learning rate"),
        "held_out": tr("Held-out score"),
        "fitted": tr("Fitted R²"),
    }
    if model.preset == "shenzhen":
        _add_sensitivity_tables(report, model, headers)
        return
    for target, trained in model.targets.items():
        report.table(trained.search.rename(columns=headers), labels.title(target), folded=True)


def _add_sensitivity_tables(report: Report, model: Model, headers: dict[str, str]) -> None:
    grid = next(iter(model.targets.values())).search
    table = grid[["rate", "depth"]].rename(columns=headers)
    for target, trained in model.targets.items():
        name = labels.title(target)
        table[tr("{target}: held-out R²", target=name)] = trained.search["held_out"]
        table[tr("{target}: fitted R²", target=name)] = trained.search["fitted"]
    for trees, rows in table.groupby(grid["trees"]):
        report.table(rows, tr("{count} trees", count=trees))


def add_description(report: Report, model: Model) -> None:
    report.heading(tr("The data"))
    design = model.design
    columns = {
        **{
            name: pd.Series(t.observed[model.training_rows(name)])
            for name, t in model.targets.items()
        },
        **dict(design.stations.items()),
        **({} if design.pairs is None else dict(design.pairs.items())),
    }
    table = pd.DataFrame(
        {
            tr("Variable"): labels.label(name),
            tr("Values"): column.count(),
            tr("Missing"): column.isna().sum(),
            tr("Mean"): column.mean(),
            tr("SD"): column.std(),
            tr("Minimum"): column.min(),
            tr("Median"): column.median(),
            tr("Maximum"): column.max(),
        }
        for name, column in columns.items()
    )
    report.table(table)


def model_settings(model: Model) -> dict[str, object]:
    settings: dict[str, object] = {
        tr("Preset"): model.preset,
        tr("Engine"): model.engine,
        tr("Random seed"): str(model.seed),
        tr("Spatially blocked folds"): model.blocked_folds,
    }
    if radius := model.preparation.catchment.get("radius"):
        settings[tr("Catchment radius (m)")] = radius
    for target, trained in model.targets.items():
        settings[labels.title(target)] = _settings_text(trained.final.settings)
        if dropped := int(
            (trained.observed < model.smallest_flow).sum() * (model.smallest_flow > 0)
        ):
            name = tr("{target}: pairs left out for a flow under 3", target=labels.title(target))
            settings[name] = dropped
    return settings


def _settings_text(settings: Settings) -> str:
    text = (
        tr("{trees} trees of depth {depth}, learning rate {rate}, Poisson loss")
        if settings.link == "log"
        else tr("{trees} trees of depth {depth}, learning rate {rate}, squared error")
    )
    return text.format(trees=settings.trees, depth=settings.depth, rate=number(settings.rate, 1))


def training_report(model: Model) -> Report:
    report = Report(tr("Ridership model"), model_subtitle(model))
    report.heading(tr("Findings"))
    report.findings(accuracy_findings(model))
    report.cautions(model.cautions)
    add_accuracy(report, model)
    add_search(report, model)
    add_description(report, model)
    report.settings(model_settings(model), model.versions)
    return report
