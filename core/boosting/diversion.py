"""Trips that a new station takes from its neighbours rather than adds.

No model can learn this from one network, so it is counted: of a new station's trips, the share
that comes from ground which another station already served is that station's loss.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geodesy import distance_matrix
from .design import Design
from .spacing import SAMPLE_POINTS, nearest_within, own_ground


@dataclass(frozen=True)
class Overlap:
    """How the new stations (rows) cut into the existing ones' exclusive catchments (columns)."""

    new: np.ndarray
    existing: np.ndarray
    taken: np.ndarray
    """The share of the new station's ground that was the existing one's."""
    ceded: np.ndarray
    """The share of the existing station's ground that goes to the new one."""
    nearness: np.ndarray
    """1 on the same spot, falling to 0 at the catchment's radius."""

    @classmethod
    def of(cls, lonlat: np.ndarray, is_new: np.ndarray, radius: float) -> Overlap:
        new, existing = np.flatnonzero(is_new), np.flatnonzero(~is_new)
        points = np.zeros((len(new), len(existing)))
        own = np.full((len(new), 1), float(SAMPLE_POINTS))
        for row, station in enumerate(new.tolist() if len(existing) else []):
            ground = own_ground(lonlat, station, radius)
            former = nearest_within(ground, lonlat[station], lonlat[existing], radius)
            points[row], own[row] = (
                np.bincount(former + 1, minlength=len(existing) + 1)[1:],
                len(ground),
            )
        before = np.ones(len(existing))
        for column in np.flatnonzero(points.any(axis=0)).tolist():
            before[column] = len(own_ground(lonlat[existing], column, radius))
        nearness = (1 - distance_matrix(lonlat[new], lonlat[existing]) / radius).clip(min=0)
        ceded = points / np.maximum(before, points.sum(axis=0)).clip(min=1)
        return cls(new, existing, points / own.clip(min=1), ceded, nearness)

    def divert(self, design: Design, ridership: np.ndarray) -> tuple[np.ndarray, float]:
        """The ridership after the neighbours' losses, and the sum of those losses."""
        is_new = np.isin(np.arange(len(design.stations)), self.new)
        new_rows = design.touching(is_new)
        gross = design.totals(np.where(new_rows, ridership, 0))[:, self.new]
        today = design.totals(np.where(new_rows, 0, ridership))[:, self.existing]
        factors = np.ones(len(design))
        for end, own, theirs in zip(design.ends.T, gross, today, strict=True):
            wanted = self.taken * own[:, None]
            # A neighbour loses at most the share of its ground that it cedes. The rest is new
            # demand if the walk got shorter, and a forecast that was too high if it did not.
            lost = np.minimum(wanted, self.ceded * theirs)
            unfounded = ((wanted - lost) * self.nearness).sum(axis=1)
            kept_by_new, kept_by_existing = np.ones((2, len(is_new)))
            kept_by_new[self.new] -= unfounded / np.maximum(own, 1e-12)
            kept_by_existing[self.existing] -= lost.sum(axis=0) / np.maximum(theirs, 1e-12)
            factors *= np.where(new_rows, kept_by_new[end], kept_by_existing[end]).clip(min=0)
        after = ridership * factors
        return after, float((ridership - after)[~new_rows].sum())
