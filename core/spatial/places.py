"""Where stations are, on the ground or on a map's plane."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from .. import geodesy
from ..language import tr


@dataclass(frozen=True)
class Places:
    coordinates: np.ndarray
    """WGS 84 longitude and latitude or, if planar, x and y; NaN where a station has none."""
    planar: bool = False

    def __len__(self) -> int:
        return len(self.coordinates)

    @property
    def located(self) -> np.ndarray:
        return np.isfinite(self.coordinates).all(axis=1)

    def take(self, rows: np.ndarray | slice) -> Places:
        return replace(self, coordinates=self.coordinates[rows])

    def cartesian(self) -> np.ndarray:
        """Points between which a straight line is the distance, within a city."""
        return self.coordinates if self.planar else geodesy.geocentric(self.coordinates)

    def on_map(self) -> np.ndarray:
        return self.coordinates if self.planar else geodesy.local_plane(self.coordinates)

    def distance_text(self, distance: float) -> str:
        if self.planar:
            return tr("{distance} map units", distance=f"{distance:,.6g}")
        return tr("{distance} m", distance=f"{distance:,.0f}")

    def squared_distances(self, others: Places) -> np.ndarray:
        if self.planar:
            return cdist(self.coordinates, others.coordinates, "sqeuclidean")
        return geodesy.distance_matrix(self.coordinates, others.coordinates) ** 2
