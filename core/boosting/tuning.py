"""Choose settings for new stations. Each fold's choice is made without that fold's ridership."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ..progress import Progress
from .fit import Fit
from .folds import FOLD_COUNT
from .intervals import log_errors
from .learner import Learner
from .scores import row_losses
from .settings import Settings

UPLIFT_RANGE = (0.8, 1.5)


@dataclass(frozen=True)
class Choice:
    settings: Settings
    uplift: float = 1.0
    errors: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Log errors in the totals of the stations that the choice was tested on."""


@dataclass(frozen=True)
class Trial:
    """One candidate tested on one fold, at each number of trees (first axis of the arrays)."""

    candidate: int
    hidden: int | None
    """A further fold that was neither learnt from nor tested on."""
    losses: np.ndarray
    observed_totals: np.ndarray
    predicted_totals: np.ndarray


@dataclass(frozen=True)
class Tuning:
    """All the trials on one draw of the folds, and the fit that each fold's own trials chose."""

    trials: list[Trial]
    fold_choices: list[Choice]
    fold_fits: list[Fit]


def tune(learner: Learner, folds: np.ndarray, progress: Progress) -> Tuning:
    """Nested validation. A fit without folds a and b tunes for both, so 10 do the work of 20."""
    left_outs = [*combinations(range(FOLD_COUNT), 1), *combinations(range(FOLD_COUNT), 2)]
    jobs = [(c, left_out) for left_out in left_outs for c in range(len(learner.recipe.candidates))]

    def attempt(job: tuple[int, tuple[int, ...]]) -> tuple[Fit, list[Trial]]:
        candidate, left_out = job
        fit = learner.fit(learner.recipe.candidates[candidate], ~np.isin(folds, left_out))
        views = [(left_out[0], None)] if len(left_out) == 1 else [left_out, left_out[::-1]]
        return fit, [_trial(learner, fit, candidate, folds, *view) for view in views]

    attempts = dict(zip(jobs, progress.map(attempt, jobs), strict=True))
    trials = [trial for _, own in attempts.values() for trial in own]
    choices, fits = [], []
    for fold in range(FOLD_COUNT):
        candidate, choice = _best(learner, [trial for trial in trials if trial.hidden == fold])
        fit = attempts[candidate, (fold,)][0]
        trees = fit.trees.first(choice.settings.trees)
        choices.append(choice)
        fits.append(replace(fit, settings=choice.settings, trees=trees, uplift=choice.uplift))
    return Tuning(trials, choices, fits)


def final_choice(learner: Learner, tunings: Sequence[Tuning]) -> Choice:
    return _best(learner, _whole_trials(tunings))[1]


def search_table(learner: Learner, tunings: Sequence[Tuning]) -> pd.DataFrame:
    """Every candidate's cross-validated share of the loss explained: R², or D² for counts."""
    recipe = learner.recipe
    observed = learner.observed[learner.known]
    # A pair is tested once for each fold that it touches.
    tested = sum(
        row_losses(observed, np.full(len(observed), observed.mean()), recipe.link)
        @ learner.design.touching(fit.stations == 0)[learner.known]
        for tuning in tunings
        for fit in tuning.fold_fits
    )
    explained = 1 - _summed_losses(learner, _whole_trials(tunings)) / tested
    return pd.DataFrame(
        {"trees": count, "depth": settings.depth, "rate": settings.rate, "held_out": score}
        for settings, scores in zip(recipe.candidates, explained, strict=True)
        for count, score in zip(recipe.tree_counts, scores, strict=True)
    )


def _whole_trials(tunings: Sequence[Tuning]) -> list[Trial]:
    return [trial for tuning in tunings for trial in tuning.trials if trial.hidden is None]


def _trial(
    learner: Learner, fit: Fit, candidate: int, folds: np.ndarray, tested: int, hidden: int | None
) -> Trial:
    design, stations = learner.design, folds == tested
    rows = learner.known & design.touching(stations) & ~design.touching(folds == hidden)
    observed = learner.observed[rows]
    staged = fit.predict_staged(design.matrix[rows], learner.recipe.tree_counts)
    stations = stations & (design.totals(np.ones(len(observed)), rows) > 0)
    return Trial(
        candidate,
        hidden,
        row_losses(observed, staged, fit.settings.link).sum(axis=1),
        design.totals(observed, rows)[stations],
        np.array([design.totals(predicted, rows)[stations] for predicted in staged]),
    )


def _summed_losses(learner: Learner, trials: list[Trial]) -> np.ndarray:
    losses = np.zeros((len(learner.recipe.candidates), len(learner.recipe.tree_counts)))
    for trial in trials:
        losses[trial.candidate] += trial.losses
    return losses


def _best(learner: Learner, trials: list[Trial]) -> tuple[int, Choice]:
    recipe, losses = learner.recipe, _summed_losses(learner, trials)
    candidate, stage = map(int, np.unravel_index(losses.argmin(), losses.shape))
    own = [trial for trial in trials if trial.candidate == candidate]
    observed = np.concatenate([trial.observed_totals for trial in own])
    predicted = np.concatenate([trial.predicted_totals[stage] for trial in own])
    uplift = 1.0
    if recipe.link == "log" and not recipe.follows_paper:
        uplift = float(np.clip(observed.sum() / predicted.sum(), *UPLIFT_RANGE))
    settings = replace(recipe.candidates[candidate], trees=recipe.tree_counts[stage])
    return candidate, Choice(settings, uplift, log_errors(observed, predicted * uplift))
