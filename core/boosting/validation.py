"""Predictions for what a fit never saw, and their scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .fit import Fit
from .intervals import interval, interval_scores
from .learner import Learner
from .scores import accuracy, station_errors
from .tuning import Choice

SCORED_LEVEL = 80


@dataclass(frozen=True)
class HeldOut:
    """One draw of the station folds."""

    predicted: np.ndarray
    """Each row's prediction while the station on each side (first axis) was held out."""
    totals: pd.DataFrame
    """`side`, `station`, `observed` and `predicted` for each held-out station."""
    scores: dict[str, float]


def hold_out_stations(
    learner: Learner, folds: np.ndarray, fits: Sequence[Fit], choices: Sequence[Choice]
) -> HeldOut:
    """Score each fold's fit on every row that touches the fold, pooled over the folds."""
    design = learner.design
    by_side = np.full(design.ends.T.shape, np.nan)
    observed, predicted, totals, bounds = [], [], [], []
    for fold, (fit, choice) in enumerate(zip(fits, choices, strict=True)):
        learner.progress.check()
        rows = np.flatnonzero(learner.known & design.touching(folds == fold))
        observed.append(learner.observed[rows])
        predicted.append(fit.predict(design.matrix[rows]) * fit.uplift)
        side, position = np.nonzero(folds[design.ends[rows].T] == fold)
        by_side[side, rows[position]] = predicted[-1][position]

        tested = (folds == fold) & (design.totals(np.ones(len(rows)), rows) > 0)
        side, station = np.nonzero(tested)
        sums = {
            "observed": design.totals(observed[-1], rows)[tested],
            "predicted": design.totals(predicted[-1], rows)[tested],
        }
        totals.append(pd.DataFrame({"side": side, "station": station, **sums}))
        if len(choice.errors):
            bounds.append(interval(sums["predicted"], choice.errors, SCORED_LEVEL))

    table = pd.concat(totals, ignore_index=True)
    actual = table["observed"].to_numpy()
    scores = accuracy(np.concatenate(observed), np.concatenate(predicted))
    scores |= station_errors(actual, table["predicted"].to_numpy())
    if len(bounds) == len(fits) and (actual >= 0).all():
        scores |= interval_scores(actual, np.hstack(bounds), SCORED_LEVEL)
    return HeldOut(by_side, table, scores)


def hold_out_rows(learner: Learner, folds: np.ndarray, fits: Sequence[Fit]) -> np.ndarray:
    """Each row's prediction by the fit that left out its random fold."""
    predicted = np.full(len(learner.design), np.nan)
    for fold, fit in enumerate(fits):
        learner.progress.check()
        predicted[folds == fold] = fit.predict(learner.design.matrix[folds == fold])
    return predicted


def mean_scores(draws: Sequence[HeldOut]) -> dict[str, float]:
    return pd.DataFrame([draw.scores for draw in draws]).mean().to_dict()
