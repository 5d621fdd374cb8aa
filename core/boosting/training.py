"""Train, tune and validate one target, for pair models and station models alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from threadpoolctl import threadpool_limits

from ..progress import Progress
from .design import Design
from .fit import Fit
from .folds import FOLD_COUNT, random_folds, require_enough_stations, station_folds
from .learner import Learner
from .scores import accuracy, adjusted_r2
from .settings import SUZHOU, Recipe, Settings
from .tuning import Choice, final_choice, search_table, tune
from .validation import HeldOut, hold_out_rows, hold_out_stations, mean_scores

MOST_TREES_IN_A_REFIT = 300
GRAVITY = Settings("log", trees=0, depth=0, rate=0, leaves=0, ridge=0.02)
GRAVITY_RECIPE = Recipe("gravity", (GRAVITY,), (0,), resamples=0, follows_paper=True)


@dataclass(frozen=True)
class Validated:
    """A recipe's final fit on one target, and how it did on what it had not seen."""

    final: Fit
    fold_fits: list[Fit]
    """Five for each draw of the folds."""
    held_out: list[HeldOut]
    fitted: np.ndarray
    random: np.ndarray | None
    """Predictions under random folds of the pairs; None for a station model."""
    search: pd.DataFrame

    def score_rows(self, learner: Learner, model: str, rows: np.ndarray) -> list[dict[str, Any]]:
        """Lines for the scores table. `rows` are those that fit and random scores cover."""
        fit = accuracy(learner.observed[rows], self.fitted[rows])
        fit["adj_r2"] = adjusted_r2(fit["r2"], rows.sum(), len(learner.design.features))
        scores = {"fit": fit}
        if self.random is not None:
            scores["random"] = accuracy(learner.observed[rows], self.random[rows])
        scores["new_station"] = mean_scores(self.held_out)
        return [
            {"target": learner.target, "model": model, "validation": validation, **values}
            for validation, values in scores.items()
        ]


def draw_folds(
    design: Design, known: np.ndarray, source: str, seed: int, repeats: int, blocked: bool = False
) -> list[np.ndarray]:
    """For each draw, each station's fold, or -1 where its ridership is unknown."""
    recorded = np.unique(design.ends[known])
    require_enough_stations(len(recorded), source)
    draws = np.full((repeats, len(design.stations)), -1)
    for repeat, folds in enumerate(draws):
        folds[recorded] = station_folds(design.lonlat[recorded], seed + 7919 * repeat, blocked)
    return list(draws)


def validate(learner: Learner, draws: Sequence[np.ndarray], progress: Progress) -> Validated:
    """Tune the learner's recipe, fit it, and test it on these draws of the station folds."""
    # Sums in another order would give other bits, so BLAS gets one thread on every machine.
    with threadpool_limits(1, "blas"):
        if learner.recipe.name == SUZHOU.name:
            return _validate_by_bayesian_search(learner, draws[0], progress)
        return _validate_by_grid(learner, draws, progress)


def refit_on_resamples(learner: Learner, settings: Settings, progress: Progress) -> list[Fit]:
    """Fits on bootstrap samples of the stations, which are the evidence; pairs are not."""
    if settings.trees > MOST_TREES_IN_A_REFIT:
        # Fewer, longer steps give much the same curves from a far smaller file.
        rate = settings.rate * settings.trees / MOST_TREES_IN_A_REFIT
        settings = replace(settings, trees=MOST_TREES_IN_A_REFIT, rate=rate)
    recorded = np.unique(learner.design.ends[learner.trainable])
    generator = np.random.default_rng(learner.seed)
    samples = [
        np.bincount(
            generator.choice(recorded, len(recorded)), minlength=len(learner.design.stations)
        )
        for _ in range(learner.recipe.resamples)
    ]
    with threadpool_limits(1, "blas"):
        return progress.map(lambda counts: learner.fit(settings, counts), samples)


def _validate_by_grid(
    learner: Learner, draws: Sequence[np.ndarray], progress: Progress
) -> Validated:
    tunings = [tune(learner, folds, part) for folds, part in progress.part(0, 0.75).each(draws)]
    choice = final_choice(learner, tunings)
    search = search_table(learner, tunings)
    if learner.design.pairs is None and learner.recipe.follows_paper:
        search["fitted"] = _fitted_r2_of_grid(learner, progress.without_bar())
    # Tuning has seen every pair, so the random folds get the untuned settings.
    final, fitted, random = _fit_all_and_random_folds(
        learner, choice, lambda _: learner.recipe.candidates[0], progress.part(0.75, 1)
    )
    held_out = [
        hold_out_stations(learner, folds, tuning.fold_fits, tuning.fold_choices)
        for folds, tuning in zip(draws, tunings, strict=True)
    ]
    fold_fits = [fit for tuning in tunings for fit in tuning.fold_fits]
    return Validated(final, fold_fits, held_out, fitted, random, search)


def _validate_by_bayesian_search(
    learner: Learner, folds: np.ndarray, progress: Progress
) -> Validated:
    from .bayesian import search

    inner_folds = random_folds(len(learner.design), learner.seed + 1)

    def search_within(rows: np.ndarray) -> Settings:
        """A shorter search that sees these rows only."""
        inner = np.where(rows, inner_folds, -1)
        return search(learner, inner, progress.without_bar(), candidates=3, rounds=1).best

    def fit_without(fold: int) -> Fit:
        return learner.fit(search_within(~learner.design.touching(folds == fold)), folds != fold)

    whole = search(learner, random_folds(len(learner.design), learner.seed), progress.part(0, 0.3))
    fits = progress.part(0.3, 0.6).map(fit_without, range(FOLD_COUNT))
    final, fitted, random = _fit_all_and_random_folds(
        learner, Choice(whole.best), search_within, progress.part(0.6, 1)
    )
    held_out = hold_out_stations(learner, folds, fits, [Choice(fit.settings) for fit in fits])
    return Validated(final, fits, [held_out], fitted, random, whole.table)


def _fit_all_and_random_folds(
    learner: Learner,
    choice: Choice,
    settings_within: Callable[[np.ndarray], Settings],
    progress: Progress,
) -> tuple[Fit, np.ndarray, np.ndarray | None]:
    """The final fit, its predictions, and for a pair model those under random folds."""
    folds = random_folds(len(learner.design), learner.seed)

    def fit_without(fold: int | None) -> Fit:
        if fold is None:
            return replace(learner.fit(choice.settings), uplift=choice.uplift)
        return learner.fit(settings_within(folds != fold), rows=folds != fold)

    random_rounds = range(0 if learner.design.pairs is None else FOLD_COUNT)
    final, *fits = progress.map(fit_without, [None, *random_rounds])
    random = hold_out_rows(learner, folds, fits) if fits else None
    return final, final.predict(learner.design.matrix), random


def _fitted_r2_of_grid(learner: Learner, progress: Progress) -> list[float]:
    matrix, observed = learner.design.matrix[learner.known], learner.observed[learner.known]
    return [
        r2_score(observed, predicted)
        for fit in progress.map(learner.fit, learner.recipe.candidates)
        for predicted in fit.predict_staged(matrix, learner.recipe.tree_counts)
    ]
