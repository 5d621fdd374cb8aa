"""Catchments as the later steps see them, whether drawn here or brought by the user."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import RidershedError, listing
from ..language import tr
from ..preparation import Preparation
from ..progress import Progress
from ..stations import USUAL_ID_FIELDS
from ..tables import Table
from . import ground
from .decay import Decay

WHOLLY_COVERED = 0.99


@dataclass(frozen=True)
class Catchments:
    names: np.ndarray
    shapes: np.ndarray
    """Valid, prepared polygons in WGS 84."""
    area_km2: np.ndarray
    decay: Decay | None
    stations: np.ndarray
    """The longitude and latitude from which the decay is measured."""

    def __len__(self) -> int:
        return len(self.shapes)

    @classmethod
    def of(
        cls, table: Table, shapes: np.ndarray, stations: np.ndarray, id_field: str = ""
    ) -> Catchments:
        names = _names(table, id_field)
        shapes = ground.repaired(shapes)
        areas = ground.areas_km2(shapes)
        if not (areas > 0).any():
            raise RidershedError(
                tr(
                    "{layer} has no polygons. Run 'Catchments' on the stations first, and check "
                    "the layer's filter and selection.",
                    layer=table.name,
                )
            )
        settings = Preparation.of(table).catchment
        decay = Decay(settings["decay"], settings["half_distance"]) if "decay" in settings else None
        unusable = ~(areas > 0) | (np.isnan(stations).any(axis=1) if decay else False)
        if unusable.any():
            raise RidershedError(
                tr(
                    "These catchments of {layer} have no area or no station location: {stations}. "
                    "Run 'Catchments' again, or remove them.",
                    layer=table.name,
                    stations=listing(names[unusable]),
                )
            )
        shapely.prepare(shapes)
        return cls(names, shapes, areas, decay, stations)

    def windows(self) -> np.ndarray:
        """West, south, east and north of each, with room for junctions on the very edge."""
        return ground.widened(shapely.bounds(self.shapes), 10)

    def outside_error(self, layer: str) -> RidershedError:
        return RidershedError(
            tr(
                "{layer} touches no catchment. Check that its CRS is the one its coordinates are "
                "really in, that x and y are not swapped, and that it covers this city.",
                layer=layer,
            )
        )

    def where_covered(
        self, values: np.ndarray, covered: np.ndarray, layer: str, progress: Progress
    ) -> np.ndarray:
        """The values, with NaN where a layer covers no share of the catchment. Gaps are named."""
        outside = covered <= 1e-9
        partly = np.flatnonzero(~outside & (covered < WHOLLY_COVERED))
        if outside.any():
            progress.warn(
                tr(
                    "{layer} has no data for these catchments, which get NULL: {stations}.",
                    layer=layer,
                    stations=listing(self.names[outside], 20),
                )
            )
        if len(partly):
            worst_first = partly[np.argsort(covered[partly], kind="stable")]
            shares = [f"{self.names[row]} ({covered[row]:.0%})" for row in worst_first]
            progress.warn(
                tr(
                    "These catchments lie partly outside the data of {layer}, and only the share "
                    "shown is measured: {stations}.",
                    layer=layer,
                    stations=listing(shares, 20),
                )
            )
        return np.where(outside, np.nan, values)


def _names(table: Table, id_field: str) -> np.ndarray:
    """What messages call each catchment: its station, or else its row number."""
    field = id_field or next(filter(table.find, USUAL_ID_FIELDS), None)
    return table.texts(field) if field else np.arange(1, len(table) + 1)
