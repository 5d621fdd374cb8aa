"""SHAP values by station: what each variable adds to the trips from it and to it."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..boosting.design import Design, Feature


def effect_column(target: str, feature: Feature) -> str:
    return f"effect_{_place(target, feature.side)}_{feature.variable}"


def driver_column(target: str, side: str) -> str:
    return f"driver_{_place(target, side)}"


def driver_effect_column(target: str, side: str) -> str:
    return f"effect_{_place(target, side)}"


def station_means(design: Design, rows: np.ndarray, shap: np.ndarray) -> dict[str, pd.DataFrame]:
    """For each side, every station's mean contribution of its own variables over these rows."""
    means = {}
    for side, end in zip(design.sides, design.ends[rows].T, strict=True):
        own = [index for index, feature in enumerate(design.features) if feature.side == side]
        table = pd.DataFrame(shap[:, own], columns=design.stations.columns).groupby(end).mean()
        means[side] = table.reindex(range(len(design.stations)))
    return means


def station_effects(
    design: Design, target: str, rows: np.ndarray, shap: np.ndarray
) -> pd.DataFrame:
    """One column for each variable and side, after the strongest one's name and contribution."""
    columns = {}
    for side, means in station_means(design, rows, shap).items():
        strongest = means.abs().fillna(0).to_numpy().argmax(axis=1)
        effect = means.to_numpy()[np.arange(len(means)), strongest]
        names = means.columns.to_numpy(object)[strongest]
        columns[driver_column(target, side)] = np.where(np.abs(effect) > 0, names, None)
        columns[driver_effect_column(target, side)] = effect
        columns |= {effect_column(target, Feature(name, side)): means[name] for name in means}
    return pd.DataFrame(columns)


def _place(target: str, side: str) -> str:
    return target if side == "station" else f"{target}_{side}"
