"""Why a new station gets its forecast, and which existing stations are most like it."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..boosting.design import Design
from ..boosting.linear import logged
from ..boosting.model import Model
from ..progress import Progress
from .importance import gains
from .shapley import shap_values

SIMILAR_STATIONS = 3
JOURNEYS = "journeys"


def contributions(
    model: Model, target: str, design: Design, stations: np.ndarray, progress: Progress
) -> list[dict[str, pd.Series]]:
    """For each station and side: its variables' mean SHAP values, and that of its journeys."""
    rows = np.flatnonzero(design.touching(np.isin(np.arange(len(design.stations)), stations)))
    background = model.design.matrix[model.training_rows(target)]
    shap = shap_values(model.targets[target].final, background, progress, design.matrix[rows])
    sides = np.array([feature.side for feature in design.features])

    def of_side(station: int, side: str, end: np.ndarray) -> pd.Series:
        means = shap[end == station].mean(axis=0)
        own = pd.Series(means[sides == side], design.stations.columns)
        if "pair" in sides:
            own[JOURNEYS] = means[sides == "pair"].sum()
        return own

    ends = dict(zip(design.sides, design.ends[rows].T, strict=True))
    return [
        {side: of_side(station, side, end) for side, end in ends.items()} for station in stations
    ]


def similar_stations(model: Model, target: str, values: pd.DataFrame) -> np.ndarray:
    """For each row of values, the nearest trained stations, by the variables that matter."""
    known = model.design.stations
    weights = gains(model, target)[: known.shape[1] * len(model.design.sides)]
    weights = weights.reshape(-1, known.shape[1]).sum(axis=0)
    both = pd.DataFrame(logged(pd.concat([known, values]).to_numpy(float)))
    standard = ((both - both.mean()) / both.std()).fillna(0).to_numpy() * np.sqrt(weights)
    recorded = np.unique(model.design.ends[model.training_rows(target)])
    distances = cdist(standard[len(known) :], standard[recorded])
    return recorded[np.argsort(distances, axis=1, kind="stable")[:, :SIMILAR_STATIONS]]
