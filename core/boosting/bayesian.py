"""The Suzhou paper's search: Bayesian optimisation of R² over random folds of the pairs."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from itertools import product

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
from .settings import Recipe, Settings, full_trees

OPENING_DEPTHS = (8, 6, 4)
OPENING_RATE = 0.02
"""The first candidates span the depths."""
NEAR_THE_BEST = 0.002


@dataclass(frozen=True)
class Search:
    best: Settings
    table: pd.DataFrame
    """Each candidate at its best number of trees."""


def search(
    learner: Learner,
    folds: np.ndarray,
    progress: Progress,
    candidates: int = 6,
    rounds: int = FOLD_COUNT,
) -> Search:
    """Search the rows whose fold is not negative, testing on the first `rounds` folds.

    One fit scores every number of trees, so the optimiser proposes depth and rate only.
    """

    def score(job: tuple[Settings, int]) -> np.ndarray:
        settings, fold = job
        fit = learner.fit(settings, rows=(folds >= 0) & (folds != fold))
        rows = learner.trainable & (folds == fold)
        staged = fit.predict_staged(learner.design.matrix[rows], learner.recipe.tree_counts)
        if rows.sum() < 2:
            return np.zeros(len(staged))
        observed = np.broadcast_to(learner.observed[rows], staged.shape)
        return r2_score(observed.T, staged.T, multioutput="raw_values")

    r2: dict[Settings, np.ndarray] = {}
    batch = [full_trees(1000, depth, OPENING_RATE) for depth in OPENING_DEPTHS]
    while batch:
        part = progress.part(len(r2) / candidates, (len(r2) + len(batch)) / candidates)
        scores = part.map(score, list(product(batch, range(rounds))))
        r2 |= zip(batch, np.reshape(scores, (len(batch), rounds, -1)).mean(axis=1), strict=True)
        untried = _worth_trying(r2, learner.recipe) if len(r2) < candidates else []
        batch = [_propose({s: r2[s].max() for s in r2}, untried, learner.seed)] if untried else []

    counts = learner.recipe.tree_counts
    tried = {replace(s, trees=counts[r2[s].argmax()]): r2[s].max() for s in r2}
    table = pd.DataFrame(
        {"trees": settings.trees, "depth": settings.depth, "rate": settings.rate, "held_out": best}
        for settings, best in tried.items()
    )
    return Search(max(tried, key=tried.__getitem__), table)


def _worth_trying(r2: dict[Settings, np.ndarray], recipe: Recipe) -> list[Settings]:
    """A slower rate is much like fewer trees at the faster one, whose scores are known."""
    best = max(scores.max() for scores in r2.values())

    def could_win(settings: Settings) -> bool:
        faster = r2.get(replace(settings, rate=OPENING_RATE))
        if faster is None:
            return settings.rate == OPENING_RATE
        reach = np.array(recipe.tree_counts) * OPENING_RATE <= settings.trees * settings.rate
        return faster[reach].max() > best - NEAR_THE_BEST

    return [
        settings for settings in recipe.candidates if settings not in r2 and could_win(settings)
    ]


def _propose(tried: dict[Settings, float], untried: list[Settings], seed: int) -> Settings:
    """The untried candidate with the highest expected improvement under a Gaussian process."""
    space = [Integer(4, 8), Real(0.01, 0.02)]
    # The default "GP" estimator fails on recent scikit-learn; one that is cooked first works.
    process = cook_estimator("GP", space=space, random_state=seed)
    optimizer = Optimizer(
        space,
        process,
        n_initial_points=1,
        acq_func="EI",
        acq_optimizer="sampling",
        acq_optimizer_kwargs={"n_points": 10},
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a handful of points cannot fix every kernel parameter
        optimizer.tell([[s.depth, s.rate] for s in tried], [-r2 for r2 in tried.values()])
        points = optimizer.space.transform([[s.depth, s.rate] for s in untried])
        promise = gaussian_ei(points, optimizer.models[-1], y_opt=min(optimizer.yi), xi=0)
    return untried[promise.argmax()]
