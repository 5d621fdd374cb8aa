"""OLS, GWR, MGWR and boosting, scored on the same stations and the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..boosting import inputs
from ..boosting.folds import FOLD_COUNT
from ..boosting.learner import Learner
from ..boosting.scores import accuracy, scores_table, station_errors
from ..boosting.station_training import RECIPES, ridership_targets, station_learner
from ..boosting.training import draw_folds, validate
from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from .collinearity import redundant_variables
from .regression import regress, require_size
from .sample import Sample, Sites, read_sample
from .screening import Rules, variables_to_drop
from .settings import Settings

METHODS = ("ols", "gwr", "mgwr")

Row = dict[str, Any]


@dataclass(frozen=True)
class Contest:
    """How the models are set up."""

    regression: Settings
    preset: str = "recommended"
    engine: str = "auto"
    seed: int = 0
    blocked_folds: bool = False


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame
    held_out: dict[str, pd.DataFrame]
    """For each target, `observed` and each model's predictions on the first draw of the folds."""
    regression_variables: list[str]
    boosting_variables: list[str]
    contest: Contest
    engine: str
    draws: int


def compare(
    sites: Sites,
    targets: Sequence[str],
    variables: Sequence[str],
    regression_variables: Sequence[str],
    contest: Contest,
    progress: Progress,
) -> Comparison:
    """With no variables named, boosting gets all of them and the regressions the screened ones."""
    located = np.flatnonzero(sites.places.located)
    ids = pd.Index(np.arange(len(sites)).astype(str), dtype=object)
    stations = Stations(sites.name, sites.rows, sites.id_field, ids, sites.places.coordinates)
    stations = stations.take(located)
    names = ridership_targets(stations, targets, progress)
    values = sites.variables(variables, names, progress)
    chosen = list(regression_variables or variables) or _screened(values, progress)
    progress.info(tr("Variables of the regressions: {fields}.", fields=", ".join(chosen)))
    warnings_only = replace(progress, on_info=Progress().on_info)
    samples = [read_sample(sites, name, chosen, warnings_only) for name in names]
    require_size(max(map(len, samples)), len(chosen) + 1, "mgwr")

    design = inputs.plain_design(stations, variables, names, warnings_only)
    if not RECIPES[contest.preset].follows_paper:
        design = inputs.with_spacing(design, stations)
    rows: list[Row] = []
    held_out = {}
    for sample, step in progress.each(samples):
        observed = pd.Series(sample.y, sample.variables.index).reindex(located).to_numpy()
        learner = station_learner(
            design, sample.target, observed, contest.preset, contest.engine, contest.seed, step
        )
        scores, held_out[sample.target] = _score_all(sample, learner, contest, sites.name, step)
        rows += scores
    return Comparison(
        scores_table(rows),
        held_out,
        list(samples[0].variables.columns),
        list(design.stations.columns),
        contest,
        learner.engine,
        learner.recipe.repeats,
    )


def held_out_predictions(
    sample: Sample, folds: np.ndarray, settings: Settings, progress: Progress
) -> np.ndarray:
    """Each station's prediction by a model whose scaling and bandwidths never saw its fold."""
    predicted = np.empty(len(sample))
    for fold, step in progress.each(range(FOLD_COUNT)):
        rows = np.flatnonzero(folds == fold)
        training, tested = sample.take(np.flatnonzero(folds != fold)), sample.take(rows)
        training = training.without(list(redundant_variables(training.variables)))
        predicted[rows] = _predict(training, tested, settings, step)
        unreached = rows[np.isnan(predicted[rows])]
        if len(unreached):
            progress.warn(
                tr(
                    "{method} has too few stations within its bandwidth to predict at {stations}, "
                    "so OLS stands in there.",
                    method=settings.method.upper(),
                    stations=listing(sample.stations[unreached]),
                )
            )
            ols = replace(settings, method="ols")
            predicted[unreached] = _predict(training, sample.take(unreached), ols, step)
    return predicted


def _predict(
    training: Sample, tested: Sample, settings: Settings, progress: Progress
) -> np.ndarray:
    regression = regress(training, settings, progress)
    return regression.predict(tested.variables, tested.places, progress.without_bar())[0]


def _screened(values: pd.DataFrame, progress: Progress) -> list[str]:
    dropped = variables_to_drop(values, Rules())
    for name, reason in dropped.items():
        progress.info(
            tr("Left out of the regressions: '{variable}'. {reason}", variable=name, reason=reason)
        )
    return [name for name in values.columns if name not in dropped]


def _score_all(
    sample: Sample, learner: Learner, contest: Contest, source: str, progress: Progress
) -> tuple[list[Row], pd.DataFrame]:
    known, repeats = learner.known, learner.recipe.repeats
    draws = draw_folds(learner.design, known, source, contest.seed, repeats, contest.blocked_folds)
    rows: list[Row] = []
    held_out = {"observed": sample.y}
    for method, step in progress.part(0, 0.6).each(METHODS):
        settings = replace(contest.regression, method=method)
        try:
            rows.append(_fit_row(sample, settings, step.without_bar()))
            predictions = [
                held_out_predictions(sample, folds[known], settings, part)
                for folds, part in step.each(draws)
            ]
        except RidershedError as error:
            progress.warn(
                tr(
                    "{method} could not be scored on '{target}'. {cause}",
                    method=method.upper(),
                    target=sample.target,
                    cause=error,
                )
            )
            rows.append({**_key(sample, method, "new_station"), "n": 0})
            continue
        scores = pd.DataFrame(_held_out_scores(sample.y, predictions)).mean()
        rows.append({**_key(sample, method, "new_station"), **scores})
        held_out[method] = predictions[0]

    boosted = validate(learner, draws, progress.part(0.6, 1))
    held_out["boosted"] = boosted.held_out[0].predicted[0][known]
    return rows + boosted.score_rows(learner, "boosted", known), pd.DataFrame(held_out)


def _key(sample: Sample, method: str, validation: str) -> Row:
    return {"target": sample.target, "model": method, "validation": validation}


def _fit_row(sample: Sample, settings: Settings, progress: Progress) -> Row:
    regression = regress(sample, settings, progress)
    return {
        **_key(sample, settings.method, "fit"),
        **accuracy(sample.y, regression.fitted),
        "adj_r2": regression.fit.adjusted_r2,
        "aicc": regression.fit.aicc,
    }


def _held_out_scores(observed: np.ndarray, predictions: list[np.ndarray]) -> Iterator[Row]:
    for predicted in predictions:
        yield accuracy(observed, predicted) | station_errors(observed, predicted)
