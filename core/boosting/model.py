"""A trained model: all that explaining and forecasting need, for every target."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..labels import title
from ..language import tr
from ..preparation import Preparation
from ..progress import Progress
from ..versions import library_versions
from .design import Design
from .fit import Fit
from .learner import Learner, trainable_rows
from .scores import scores_table
from .training import GRAVITY_RECIPE, Validated, refit_on_resamples, validate


@dataclass(frozen=True)
class TargetModel:
    observed: np.ndarray
    final: Fit
    folds: list[Fit]
    resamples: list[Fit]
    held_out_totals: pd.DataFrame
    """`side`, `station`, `observed` and `predicted`: the errors that intervals are made from."""
    search: pd.DataFrame


@dataclass(frozen=True)
class Model:
    design: Design
    targets: dict[str, TargetModel]
    scores: pd.DataFrame
    preparation: Preparation
    preset: str
    engine: str
    seed: int
    smallest_flow: float
    blocked_folds: bool
    daily_factor: float | None
    """Observed trips a day over the sum of the targets, where the data tells."""
    cautions: list[str]
    versions: dict[str, str]

    @property
    def of_pairs(self) -> bool:
        return self.design.pairs is not None

    def training_rows(self, target: str) -> np.ndarray:
        return trainable_rows(self.targets[target].observed, self.smallest_flow)

    def is_multiplicative(self, target: str) -> bool:
        return self.targets[target].final.settings.link == "log"

    def score(self, target: str, model: str = "boosted", validation: str = "new_station") -> Any:
        """One line of the scores table."""
        return self.scores.set_index(["target", "model", "validation"]).loc[
            target, model, validation
        ]


def train_model(
    learners: Sequence[Learner],
    draws: Mapping[str, list[np.ndarray]],
    gravity_design: Design,
    preparation: Preparation,
    progress: Progress,
) -> tuple[Model, dict[str, Validated]]:
    """Train each learner's target beside the gravity baseline, on the same folds."""
    targets, validated, scores = {}, {}, []
    for learner, part in progress.each(learners):
        name = learner.target
        progress.info(tr("Training: {target}", target=title(name)))
        boosted = validated[name] = validate(learner, draws[name], part.part(0, 0.65))
        scores += boosted.score_rows(learner, "boosted", learner.trainable)
        if (learner.observed[learner.known] >= 0).all():
            gravity = replace(learner, design=gravity_design, recipe=GRAVITY_RECIPE)
            baseline = validate(gravity, draws[name], part.part(0.65, 0.7))
            scores += baseline.score_rows(gravity, "gravity", learner.trainable)
        resamples = refit_on_resamples(learner, boosted.final.settings, part.part(0.7, 1))
        totals = pd.concat([draw.totals for draw in boosted.held_out], ignore_index=True)
        targets[name] = TargetModel(
            learner.observed, boosted.final, boosted.fold_fits, resamples, totals, boosted.search
        )
    first = learners[0]
    model = Model(
        design=first.design,
        targets=targets,
        scores=scores_table(scores),
        preparation=preparation,
        preset=first.recipe.name,
        engine=first.engine,
        seed=first.seed,
        smallest_flow=first.recipe.smallest_flow,
        blocked_folds=False,
        daily_factor=None,
        cautions=list(progress.warnings),
        versions=library_versions(),
    )
    return model, validated
