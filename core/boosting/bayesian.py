"""The Suzhou paper's search: Bayesian optimisation of R² over random folds of the pairs."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from skopt import Optimizer
from skopt.acquisition import gaussian_ei
from skopt.space import Integer, Real
from skopt.utils import cook_estimator

from ..progress import Progress
from .folds import FOLD_COUNT
from .learner import Learner
from .settings import Settings, full_trees

OPENING = ((6, 0.02), (4, 0.02), (8, 0.02), (6, 0.01))
"""Depth and rate of the first candidates, which span the space."""
HOPELESS = 0.015
"""A candidate whose R² is this far behind the leader's gets no further folds."""


@dataclass(frozen=True)
class Search:
    best: Settings
    table: pd.DataFrame
    """Each candidate at its best number of trees, with the folds that it was tested on."""


def search(
    learner: Learner, folds: np.ndarray, progress: Progress, candidates: int = 6, rounds: int = 5
) -> Search:
    """Search the rows whose fold is not negative, testing on the first `rounds` folds.

    One fit scores every number of trees, so the optimiser proposes depth and rate only. Each
    proposal is scored on one fold, and only those near the leader go on to the others.
    """
    scores: dict[Settings, list[np.ndarray]] = {}

    def score(job: tuple[Settings, int]) -> np.ndarray:
        settings, fold = job
        fit = learner.fit(settings, rows=(folds >= 0) & (folds != fold))
        rows = learner.trainable & (folds == fold)
        staged = fit.predict_staged(learner.design.matrix[rows], learner.recipe.tree_counts)
        if rows.sum() < 2:
            return np.zeros(len(staged))
        observed = np.broadcast_to(learner.observed[rows], staged.shape)
        return r2_score(observed.T, staged.T, multioutput="raw_values")

    def run(jobs: list[tuple[Settings, int]], part: Progress) -> None:
        for (settings, _), result in zip(jobs, part.map(score, jobs), strict=True):
            scores.setdefault(settings, []).append(result)

    def standing(among: list[Settings]) -> dict[Settings, float]:
        return {settings: np.mean(scores[settings], axis=0).max() for settings in among}

    opening = [full_trees(1000, depth, rate) for depth, rate in OPENING[:candidates]]
    run([(settings, 0) for settings in opening], progress.part(0, 0.25))
    while len(scores) < candidates:
        proposals = _propose(standing(list(scores)), learner, min(2, candidates - len(scores)))
        run([(settings, 0) for settings in proposals], progress.part(0.25, 0.4))

    contenders = list(scores)
    later_folds = np.array_split(np.arange(1, min(rounds, FOLD_COUNT)), 2)
    for (next_folds, part), most in zip(
        progress.part(0.4, 1).each(later_folds), (3, 2), strict=True
    ):
        r2 = standing(contenders)
        leaders = sorted(contenders, key=r2.__getitem__, reverse=True)[:most]
        contenders = [settings for settings in leaders if r2[settings] > r2[leaders[0]] - HOPELESS]
        run([(settings, fold) for settings in contenders for fold in next_folds.tolist()], part)

    def at_best_count(settings: Settings) -> Settings:
        stage = np.mean(scores[settings], axis=0).argmax()
        return replace(settings, trees=learner.recipe.tree_counts[stage])

    r2 = standing(list(scores))
    table = pd.DataFrame(
        {
            "trees": at_best_count(settings).trees,
            "depth": settings.depth,
            "rate": settings.rate,
            "held_out": r2[settings],
            "folds": len(scores[settings]),
        }
        for settings in scores
    )
    return Search(at_best_count(max(contenders, key=r2.__getitem__)), table)


def _propose(tried: dict[Settings, float], learner: Learner, count: int) -> list[Settings]:
    """The untried candidates with the highest expected improvement under a Gaussian process."""
    space = [Integer(4, 8), Real(0.01, 0.02)]
    # The default "GP" estimator fails on recent scikit-learn; one that is cooked first works.
    process = cook_estimator("GP", space=space, random_state=learner.seed)
    optimizer = Optimizer(
        space,
        process,
        n_initial_points=1,
        acq_func="EI",
        acq_optimizer="sampling",
        acq_optimizer_kwargs={"n_points": 10},
        random_state=learner.seed,
    )
    untried = [settings for settings in learner.recipe.candidates if settings not in tried]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a handful of points cannot fix every kernel parameter
        optimizer.tell([[s.depth, s.rate] for s in tried], [-r2 for r2 in tried.values()])
        points = optimizer.space.transform([[s.depth, s.rate] for s in untried])
        promise = gaussian_ei(points, optimizer.models[-1], y_opt=min(optimizer.yi), xi=0)
    return [untried[index] for index in np.argsort(-promise, kind="stable")[:count]]
