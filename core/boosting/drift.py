"""Keep changes that alter nobody's journey or surroundings from moving a forecast."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..geodesy import distance_matrix
from ..preparation import Preparation
from . import spacing
from .design import Design
from .diversion import Overlap

WHOLE_NETWORK = ("closeness", "closeness_km", "mean_minutes", "betweenness")
"""Every station's value shifts when stations are added anywhere."""
POSITIONAL = (*WHOLE_NETWORK, "degree", "lines", *spacing.VARIABLES)
"""An existing station's gains and losses come through travel times and diversion instead."""


def without_drift(
    design: Design, earlier: Design, position: np.ndarray, overlap: Overlap, prepared: Preparation
) -> Design:
    """The design as the model should see it. `position` finds each station in the earlier one."""
    new, existing = overlap.new, overlap.existing
    if not len(existing):
        return design
    values = design.stations.copy()
    before = earlier.stations.iloc[position[existing]].set_axis(values.index[existing])
    anchor = distance_matrix(design.lonlat[new], design.lonlat[existing]).argmin(axis=1)
    for name in values.columns.intersection(WHOLE_NETWORK):
        column = values[name].to_numpy(copy=True)
        ratios = (before[name] / column[existing]).where(
            lambda ratio: np.isfinite(ratio) & (ratio > 0)
        )
        # A line's last station lies between no others, so it cannot anchor betweenness.
        rescaling = ratios.iloc[anchor].fillna(ratios.median()).fillna(1).to_numpy()
        column[new] *= ratios.fillna(1).median() if name == "betweenness" else rescaling
        values[name] = column
    if prepared.catchment.get("exclusive"):
        values.iloc[existing] = _uncut(design.stations, before, overlap, prepared)
    frozen = values.columns.intersection(POSITIONAL)
    values.loc[before.index, frozen] = before[frozen]
    return replace(design, stations=values)


def _uncut(
    values: pd.DataFrame, before: pd.DataFrame, overlap: Overlap, prepared: Preparation
) -> pd.DataFrame:
    """Existing stations' variables with the ground that new stations took put back.

    Diversion already counts that ground. A total is taken as unchanged while the new stations'
    own totals can account for its fall; only what they cannot is read as a change of land use.
    """
    restored = values.iloc[overlap.existing].copy()
    cut = overlap.ceded.any(axis=0)
    kept_area = (1 - overlap.ceded.sum(axis=0)).clip(min=1e-3)
    area_taken = overlap.ceded / np.where(overlap.taken > 0, overlap.taken, 1)
    for name in values.columns:
        kind = prepared.variables.get(name, {}).get("kind")
        uncut = before[name].to_numpy()
        if kind in ("total", "density"):
            of_new = values[name].iloc[overlap.new].fillna(0).to_numpy()
            least = restored[name].to_numpy() * (kept_area if kind == "density" else 1)
            most = least + of_new @ (area_taken if kind == "density" else overlap.ceded > 0)
            uncut = np.where(np.isnan(least), uncut, np.clip(uncut, least, most))
        restored[name] = np.where(cut, uncut, restored[name])
    return restored
