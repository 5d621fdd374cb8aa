"""Which two variables act together, and the surface of their joint effect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.ndimage import binary_dilation

from ..boosting.design import Design, Feature
from ..boosting.model import Model
from ..errors import RidershedError, listing
from ..language import tr
from .dependence import Dependence

MOST_FEATURES = 14
RANKING_CELLS = 10
SURFACE_CELLS = 24


@dataclass(frozen=True)
class Surface:
    features: tuple[Feature, Feature]
    grids: tuple[np.ndarray, np.ndarray]
    effect: np.ndarray
    """Relative to the typical flow, like a curve; NaN where no station is near."""
    points: np.ndarray
    """The combinations of the two values that occur."""


def rank_interactions(
    model: Model, target: str, dependence: Dependence, importance: pd.DataFrame
) -> pd.DataFrame:
    """Pairs of leading features by the size of their interaction, in units of the raw score.

    The size is the root mean square, where rows are, of the doubly centred joint dependence:
    the numerator of Friedman's H. Of the travel variables, which go together, one takes part.
    """
    ranked = importance.sort_values("shap", ascending=False, kind="stable")
    ranked = ranked[(ranked["side"] != "pair") | ~ranked["side"].duplicated()]
    matrix = model.design.matrix[model.training_rows(target)]
    quantiles = (np.arange(RANKING_CELLS) + 0.5) / RANKING_CELLS
    leading = [index for index in ranked.index if np.isfinite(matrix[:, index]).any()]
    grids = {i: np.nanquantile(matrix[:, i], quantiles) for i in leading[:MOST_FEATURES]}
    cells = {i: _nearest(grid, matrix[:, i]) for i, grid in grids.items()}
    rows = []
    for a, b in combinations(grids, 2):
        joint = dependence.interaction((a, b), (grids[a], grids[b]))
        joint = joint - joint.mean(axis=0) - joint.mean(axis=1, keepdims=True) + joint.mean()
        strength = np.sqrt(np.mean(joint[cells[a], cells[b]] ** 2))
        rows.append((target, *model.design.features[a], *model.design.features[b], strength))
    columns = ["target", "variable", "side", "other_variable", "other_side", "strength"]
    table = pd.DataFrame(rows, columns=columns).astype({"strength": float})
    return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


def joint_surface(
    model: Model, target: str, dependence: Dependence, features: Sequence[Feature]
) -> Surface:
    a, b = (model.design.features.index(feature) for feature in features)
    points = model.design.matrix[:, [a, b]][model.training_rows(target)]
    points = pd.DataFrame(points).dropna().drop_duplicates().to_numpy()
    points = points if len(points) else np.zeros((1, 2))
    first, second = (np.linspace(*shown_range(values), SURFACE_CELLS) for values in points.T)
    points = points[(points <= [first[-1], second[-1]]).all(axis=1)]
    occupied = np.zeros((SURFACE_CELLS, SURFACE_CELLS), dtype=bool)
    occupied[_nearest(first, points[:, 0]), _nearest(second, points[:, 1])] = True
    raw = dependence.surface((a, b), (first, second)) - dependence.mean
    effect = model.targets[target].final.passengers(raw)
    effect[~binary_dilation(occupied, np.ones((3, 3), dtype=bool))] = np.nan
    return Surface((features[0], features[1]), (first, second), effect, points)


def shown_range(values: np.ndarray) -> tuple[float, float]:
    """The values' range, less a thin upper tail that would squeeze the rest into a corner."""
    low, usual, high = np.quantile(values, [0, 0.95, 1])
    high = min(high, usual + 0.3 * (usual - low)) if usual > low else high
    return low, high if high > low else low + 1


def named_features(design: Design, names: Sequence[str]) -> list[Feature]:
    """Two features from names such as `population` or `poi_office@destination`."""
    known = {f"{f.variable}@{f.side}".casefold(): f for f in design.features}
    known |= {f.variable.casefold(): f for f in reversed(design.features)}
    features = [known[name.casefold()] for name in names if name.casefold() in known]
    if len(names) != 2 or len(set(features)) != 2:
        raise RidershedError(
            tr(
                "The surface needs two different variables of the model, such as 'a;b' or "
                "'a@origin;b@destination'. The model has: {fields}.",
                fields=listing(dict.fromkeys(f.variable for f in design.features), 40),
            )
        )
    return features


def _nearest(grid: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.searchsorted((grid[1:] + grid[:-1]) / 2, values)
