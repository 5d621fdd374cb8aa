"""Everything that explains a model, for all its targets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..boosting.design import Feature
from ..boosting.model import Model
from ..labels import title
from ..language import tr
from ..progress import Progress
from .curves import effect_curves
from .dependence import Dependence
from .effects import station_effects
from .importance import importance_table
from .interactions import Surface, joint_surface, named_features, rank_interactions
from .shapley import shap_values

DRAWN_ROWS = 1200
"""Charts of single rows draw this many; every figure and table uses them all."""


@dataclass(frozen=True)
class Explanation:
    """The first five are enough for the charts of importance, curves and stations."""

    model: Model
    importance: pd.DataFrame
    curves: pd.DataFrame
    thresholds: pd.DataFrame
    effects: pd.DataFrame
    """One row a station, in the model's order."""
    interactions: pd.DataFrame = field(default_factory=pd.DataFrame)
    surfaces: dict[str, Surface] = field(default_factory=dict)
    drawn: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    """For each target, the feature values and SHAP values of some rows."""
    shap: pd.DataFrame = field(default_factory=pd.DataFrame)

    def curve(self, target: str, feature: Feature) -> pd.DataFrame:
        return _rows_of(self.curves, target, feature)

    def thresholds_of(self, target: str, feature: Feature) -> pd.DataFrame:
        return _rows_of(self.thresholds, target, feature)

    def evidence(self, target: str, feature: Feature) -> np.ndarray:
        return self.model.design.evidence(feature, self.model.training_rows(target))

    def drivers(self, target: str) -> list[Feature]:
        """The station features that held-out stations confirm, strongest first."""
        table = self.importance[self.importance["target"] == target]
        table = table[table["confirmed"].astype(bool)]
        ranked = table.sort_values("permutation", ascending=False, kind="stable")
        return [Feature(*row) for row in ranked[["variable", "side"]].to_numpy()]

    def leading_variables(self, measure: str = "permutation") -> list[str]:
        """The station variables by their importance over all sides and targets."""
        table = self.importance[self.importance["side"] != "pair"]
        totals = (
            table.groupby("variable", sort=False)[[measure, "gain"]].sum().set_axis([0, 1], axis=1)
        )
        return list(totals.sort_values([0, 1], ascending=False, kind="stable").index)


def explain_model(
    model: Model, progress: Progress, surface: Sequence[str] = (), keep_shap: bool = False
) -> Explanation:
    chosen = named_features(model.design, surface) if surface else None
    parts = [
        _explain_target(model, target, chosen, keep_shap, part)
        for target, part in progress.each(list(model.targets))
    ]

    def stacked(name: str) -> pd.DataFrame:
        return pd.concat([getattr(part, name) for part in parts], ignore_index=True)

    stations = model.design.stations.rename_axis("station", axis=0)
    named = stations.drop(columns="station", errors="ignore").reset_index()
    return Explanation(
        model,
        stacked("importance"),
        stacked("curves"),
        stacked("thresholds"),
        pd.concat([named, *(part.effects for part in parts)], axis=1),
        stacked("interactions"),
        {target: found for part in parts for target, found in part.surfaces.items()},
        {target: rows for part in parts for target, rows in part.drawn.items()},
        stacked("shap"),
    )


def _explain_target(
    model: Model, target: str, chosen: list[Feature] | None, keep_shap: bool, progress: Progress
) -> Explanation:
    progress.info(tr("Explaining: {target}", target=title(target)))
    fit, rows = model.targets[target].final, model.training_rows(target)
    matrix = model.design.matrix[rows]
    shap = shap_values(fit, matrix, progress.part(0, 0.3))
    importance = importance_table(model, target, shap, progress.part(0.3, 0.55))
    dependence = Dependence(fit, matrix, progress.part(0.55, 0.6))
    confirmed = importance["confirmed"].to_numpy()
    curves, thresholds = effect_curves(model, target, dependence, confirmed, progress.part(0.6, 1))
    interactions = rank_interactions(model, target, dependence, importance)
    if chosen is None and len(interactions):
        strongest = interactions.iloc[0].tolist()
        chosen = [Feature(*strongest[1:3]), Feature(*strongest[3:5])]
    drawn = np.random.default_rng(model.seed).permutation(len(matrix))[:DRAWN_ROWS]
    return Explanation(
        model,
        importance,
        curves,
        thresholds,
        station_effects(model.design, target, rows, shap),
        interactions,
        {target: joint_surface(model, target, dependence, chosen)} if chosen else {},
        {target: (matrix[drawn], shap[drawn])},
        _shap_table(model, target, shap, dependence.mean) if keep_shap else pd.DataFrame(),
    )


def _shap_table(model: Model, target: str, shap: np.ndarray, base: float) -> pd.DataFrame:
    design, rows = model.design, model.training_rows(target)
    ends = design.stations.index.to_numpy(object)[design.ends[rows]]
    raw = model.targets[target].final.raw(design.matrix[rows])
    names = [
        f"shap_{side}_{name}" if model.of_pairs else f"shap_{name}"
        for name, side in design.features
    ]
    table = pd.DataFrame(ends, columns=design.sides).assign(target=target, base=base, raw_score=raw)
    return pd.concat([table, pd.DataFrame(shap, columns=names)], axis=1)


def _rows_of(table: pd.DataFrame, target: str, feature: Feature) -> pd.DataFrame:
    own = (table["variable"] == feature.variable) & (table["side"] == feature.side)
    return table[own & (table["target"] == target)]
