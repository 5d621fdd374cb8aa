"""Three measures of how much a model leans on each feature."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..boosting.design import Design
from ..boosting.fit import Fit
from ..boosting.model import Model
from ..boosting.scores import row_losses
from ..boosting.trees import LEAF
from ..progress import Progress

SHUFFLES = 6
MOST_ROWS_A_FOLD = 3000
CONFIRMING_T = 2.5
"""Standard errors by which shuffling must hurt the held-out stations for a finding to stand."""
SMALLEST_PERCENTAGE = 1.0


def importance_table(
    model: Model, target: str, shap: np.ndarray, progress: Progress
) -> pd.DataFrame:
    """Each feature's percentage by gain, by mean absolute SHAP and by held-out permutation."""
    harm, evidence = permutation_harm(model, target, progress)
    # Only stations can be swapped; a journey's time, distance and transfers belong together.
    unswapped = np.full(len(model.design.features) - len(harm), np.nan)
    share = np.append(_percentages(np.maximum(harm, 0)), unswapped)
    evidence = np.append(evidence, unswapped)
    table = pd.DataFrame(model.design.features).assign(
        gain=_percentages(gains(model, target)),
        shap=_percentages(np.abs(shap).mean(axis=0)),
        permutation=share,
        permutation_t=evidence,
        confirmed=(evidence > CONFIRMING_T) & (share > SMALLEST_PERCENTAGE),
    )
    table.insert(0, "target", target)
    return table


def gains(model: Model, target: str) -> np.ndarray:
    """The training loss that each feature removed, in the trees and in any linear term."""
    fit, rows = model.targets[target].final, model.training_rows(target)
    splits = fit.trees.feature != LEAF
    in_trees = np.bincount(fit.trees.feature[splits], fit.trees.gain[splits], len(fit.linear_gain))
    if fit.linear is None or not in_trees.any():
        return in_trees + fit.linear_gain
    # A split's gain is that of a whole step, so it is scaled to the loss that really went.
    matrix, observed = model.design.matrix[rows], model.targets[target].observed[rows]
    before, after = (
        row_losses(observed, predicted, fit.settings.link).sum()
        for predicted in fit.predict_staged(matrix, [0, len(fit.trees)])
    )
    return fit.linear_gain + in_trees * max(before - after, 0) / in_trees.sum()


def permutation_harm(
    model: Model, target: str, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """How much held-out loss rises when stations swap a feature, and its t-value over stations.

    A variable that only identifies stations tells nothing about unseen ones, so it scores nothing.
    """
    trained, design = model.targets[target], model.design

    def harm_in_fold(numbered: tuple[int, Fit]) -> tuple[np.ndarray, np.ndarray]:
        generator = np.random.default_rng([model.seed, numbered[0]])
        return _harm_in_fold(design, trained.observed, numbered[1], generator, progress)

    folds = progress.map(harm_in_fold, list(enumerate(trained.folds)))
    harm, loss = (np.sum(part, axis=0) for part in zip(*folds, strict=True))
    # Against each station's own loss, so that a few busy stations cannot decide the test.
    tested = loss > 0
    typical = np.nanmedian(np.where(tested, loss, np.nan), axis=1, keepdims=True)
    relative = np.where(tested, harm / (loss + typical), np.nan)
    error = np.nanstd(relative, axis=1, ddof=1) / np.sqrt(tested.sum(axis=1))
    return harm.sum(axis=1), np.nanmean(relative, axis=1) / np.where(error > 0, error, np.inf)


def _harm_in_fold(
    design: Design,
    observed: np.ndarray,
    fit: Fit,
    generator: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """For each feature and station: the rise in loss, and the mean loss before and after."""
    count = len(design.stations)
    harm, loss = np.zeros((2, len(design.sides) * design.stations.shape[1], count))
    for side, end in zip(design.sides, design.ends.T, strict=True):
        rows = np.flatnonzero(~np.isnan(observed) & (fit.stations[end] == 0))
        if not len(rows):
            continue
        sampled = generator.permutation(rows)[: fit.affordable_rows(MOST_ROWS_A_FOLD)]
        weight, rows = len(rows) / len(sampled), sampled
        matrix, station = design.matrix[rows], end[rows]
        raw = fit.raw(matrix) + np.log(fit.uplift)
        before = row_losses(observed[rows], fit.passengers(raw), fit.settings.link)
        swaps = _rows_of_other_stations(station, generator)
        for index, feature in enumerate(design.features):
            if feature.side != side:
                continue
            progress.check()
            column = matrix[:, index]
            own, *others = fit.shift(matrix, index, np.vstack([column, column[swaps]]))
            predicted = fit.passengers(raw - own + np.array(others))
            after = row_losses(observed[rows], predicted, fit.settings.link).mean(axis=0)
            harm[index] += weight * np.bincount(station, after - before, count)
            loss[index] += weight * np.bincount(station, (after + before) / 2, count)
    return harm, loss


def _rows_of_other_stations(station: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """For each shuffle and row, a row of another station: the same one for a station's rows."""
    _, first_row, own = np.unique(station, return_index=True, return_inverse=True)
    order = generator.permutation(len(first_row))
    # Rows of a station model are few, so each station can try many others.
    shuffles = SHUFFLES * 3 if len(first_row) == len(station) else SHUFFLES
    steps = np.arange(1, max(min(shuffles + 1, len(order)), 2))[:, None]
    return first_row[order[(np.argsort(order)[own] + steps) % len(order)]]


def _percentages(values: np.ndarray) -> np.ndarray:
    return 100 * values / (values.sum() or 1)
