"""A plan's stations and pairs as a model's design, checked against the model's training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..geodesy import distance_matrix, geocentric
from ..language import tr
from ..preparation import Preparation
from ..progress import Progress
from ..stations import Stations, positions_among
from ..tables import Table
from . import inputs, spacing
from .design import Design
from .model import Model
from .od_training import require_size_within_limit

SAME_PLACE_METRES = 2000
RENAMED_WITHIN_METRES = 25


@dataclass(frozen=True)
class Plan:
    design: Design
    """The variables as measured."""
    km: np.ndarray | None
    """Each pair's rail distance, where it is known."""


def trained_plan(model: Model) -> Plan:
    pairs = model.design.pairs
    return Plan(
        model.design, pairs["km"].to_numpy() if pairs is not None and "km" in pairs else None
    )


def read_plan(model: Model, stations: Stations, pairs: Table | None, progress: Progress) -> Plan:
    names = list(model.design.stations.columns)
    measured = [name for name in names if name not in spacing.GEOMETRIC]
    _require_variables(stations, measured)
    model.preparation.require_same_in(stations, measured)
    if model.preparation != Preparation() == Preparation.of(stations):
        progress.warn(
            tr(
                "{layer} has no 'prepared_with' field, so its radius and units cannot be checked.",
                layer=stations.name,
            )
        )
    values = pd.DataFrame({name: stations.numbers(name) for name in measured})
    if measured != names:
        values = pd.concat([values, _spacing(model, stations)], axis=1)
    design = Design(values[names].set_axis(stations.ids), stations.lonlat)
    if model.design.pairs is None:
        return Plan(design, None)

    require_size_within_limit(stations)
    rail = _rail_variables(model, design, stations, pairs)
    travel = inputs.with_geometry_of_pairs(rail, stations.lonlat)[list(model.design.pairs.columns)]
    km = rail["km"].to_numpy() if "km" in rail else None
    return Plan(Design(design.stations, design.lonlat, travel), km)


def same_stations(design: Design, earlier: Design) -> np.ndarray:
    """Each station's position in the earlier design, or -1 if it is new or another city's."""
    found = positions_among(earlier.stations.index, design.stations.index.to_numpy(object))
    moved = np.linalg.norm(geocentric(design.lonlat) - geocentric(earlier.lonlat[found]), axis=1)
    shared = found >= 0
    if shared.any() and np.median(moved[shared]) > SAME_PLACE_METRES:
        return np.full(len(found), -1)
    return found


def same_rows(design: Design, earlier: Design, stations: np.ndarray) -> np.ndarray:
    """Each row's position in the earlier design, or -1, given that of each station."""
    ends = stations[design.ends]
    if design.pairs is None:
        return ends[:, 0]
    origin, destination = ends.T
    rows = origin * (len(earlier.stations) - 1) + destination - (destination > origin)
    return np.where((ends >= 0).all(axis=1), rows, -1)


def _spacing(model: Model, stations: Stations) -> pd.DataFrame:
    """A layer of candidate sites alone is still spaced among the stations that exist."""
    lonlat, trained = stations.lonlat, model.design
    if (positions_among(trained.stations.index, stations.ids.to_numpy(object)) < 0).all():
        elsewhere = distance_matrix(trained.lonlat, lonlat).min(axis=1) > RENAMED_WITHIN_METRES
        lonlat = np.vstack([lonlat, trained.lonlat[elsewhere]])
    radius = spacing.catchment_radius(model.preparation)
    return spacing.spacing_variables(lonlat, radius)[: len(stations)]


def _require_variables(stations: Stations, names: list[str]) -> None:
    lacking = [n for n in names if not stations.find(n) or np.isnan(stations.numbers(n)).all()]
    if lacking:
        raise RidershedError(
            tr(
                "{layer} lacks variables that the model needs: {fields}. Prepare it with the same "
                "steps and layers as the model's stations.",
                layer=stations.name,
                fields=listing(lacking, 20),
            )
        )


def _rail_variables(
    model: Model, design: Design, stations: Stations, pairs: Table | None
) -> pd.DataFrame:
    trained = model.design.pairs
    needed = [name for name in inputs.RAIL_VARIABLES if trained is not None and name in trained]
    if pairs is not None:
        names = needed if "km" in needed or not pairs.find("km") else [*needed, "km"]
        return inputs.rail_variables(pairs, stations, names)
    empty = inputs.no_pair_variables(len(stations))
    if trained is None or not needed:
        return empty
    known = same_stations(design, model.design)
    if (known < 0).any():
        raise RidershedError(
            tr(
                "The model needs travel times for the new stations ({stations}). Run 'Measure the "
                "rail network' on {layer}, and give its pairs too.",
                stations=listing(stations.ids[known < 0]),
                layer=stations.name,
            )
        )
    rows = same_rows(Design(design.stations, design.lonlat, empty), model.design, known)
    return trained[needed].iloc[rows].reset_index(drop=True)
