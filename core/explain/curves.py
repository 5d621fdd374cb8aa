"""Each feature's effect curve, with a band from refits on resampled stations."""

from __future__ import annotations

from dataclasses import asdict, fields

import numpy as np
import pandas as pd

from ..boosting.fit import Fit
from ..boosting.model import Model
from ..progress import Progress
from .dependence import Dependence, accumulated_local_effects
from .thresholds import INTERVAL, Threshold, find_thresholds

GRID_SIZE = 80
BAND_ROWS = 1500
"""The background of a refit's curve: its sampling error is far below the band's width."""
ALE_ROWS = 10_000
ALE_INTERVALS = 25
THRESHOLD_COLUMNS = {
    **dict.fromkeys(["target", "variable", "side"], "object"),
    **{field.name: field.type for field in fields(Threshold)},
}


def value_grid(values: np.ndarray, size: int = GRID_SIZE) -> np.ndarray:
    """Values that occur, evenly spaced by rank."""
    if not len(values):
        return np.zeros(1)
    return np.unique(np.quantile(values, np.linspace(0, 1, size), method="inverted_cdf"))


def effect_curves(
    model: Model, target: str, dependence: Dependence, confirmed: np.ndarray, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The curves, and the thresholds of those station variables that `confirmed` marks.

    `dependence` is the mean raw score. `effect`, its band and `ale` are relative to the typical
    flow: multipliers under the log link, and otherwise passengers.
    """
    design, trained, rows = model.design, model.targets[target], model.training_rows(target)
    evidence = [design.evidence(feature, rows) for feature in design.features]
    grids = [value_grid(values) for values in evidence]
    shuffled = np.random.default_rng(model.seed).permutation(np.flatnonzero(rows))
    sample = design.matrix[shuffled[: trained.final.affordable_rows(ALE_ROWS)]]

    def centred_curves(fit: Fit) -> list[np.ndarray]:
        refit = Dependence(fit, sample[:BAND_ROWS], progress.without_bar())
        return [refit.curve(index, grid) - refit.mean for index, grid in enumerate(grids)]

    def local_effects(index: int) -> np.ndarray:
        edges = value_grid(evidence[index], ALE_INTERVALS + 1)
        effects = accumulated_local_effects(trained.final, sample, index, edges)
        return np.interp(grids[index], edges, effects)

    resampled = progress.part(0, 0.7).map(centred_curves, trained.resamples)
    ales = progress.part(0.7, 1).map(local_effects, range(len(grids)))
    shown = trained.final.passengers
    curves, thresholds = [], []
    for index, (feature, grid) in enumerate(zip(design.features, grids, strict=True)):
        name = {"target": target, **feature._asdict()}
        raw = dependence.curve(index, grid)
        refits = np.array([refit[index] for refit in resampled])
        low, high = shown(np.quantile(refits, INTERVAL, axis=0))
        effect, ale = shown(raw - dependence.mean), shown(ales[index])
        columns = {"dependence": raw, "effect": effect, "low": low, "high": high, "ale": ale}
        curves.append(pd.DataFrame({**name, "value": grid, **columns}))
        if confirmed[index]:
            found = find_thresholds(grid, evidence[index], raw, refits)
            thresholds += [{**name, **asdict(threshold)} for threshold in found]

    scale = "multiplier" if model.is_multiplicative(target) else "passengers"
    table = pd.DataFrame(thresholds, columns=list(THRESHOLD_COLUMNS)).astype(THRESHOLD_COLUMNS)
    table = table.assign(difference=shown(table["difference"].to_numpy()), scale=scale)
    return pd.concat(curves, ignore_index=True).assign(scale=scale), table
