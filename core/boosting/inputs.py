"""Turn users' station layers and pair tables into a model's design."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..geodesy import distance_matrix
from ..language import tr
from ..preparation import Preparation
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from ..variables import POI_SHARE, choose_variables
from . import spacing
from .design import Design, off_diagonal

RAIL_VARIABLES = ("km", "minutes", "transfers")
SHORTEST_KM = 0.1
"""Keeps ratios finite for stations on the same spot."""


def plain_design(
    stations: Stations, requested: Sequence[str], targets: Sequence[str], progress: Progress
) -> Design:
    """The user's variables, to which the recommended recipe adds others."""
    variables = choose_variables(stations, requested, progress, targets, stations.id_field)
    if not requested:
        variables = _without_twins(variables, progress)
    return Design(variables.set_axis(stations.ids), stations.lonlat)


def _without_twins(variables: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """Keep one of two columns that differ in unit only, or each would show half the effect."""
    alike = np.triu(variables.corr(min_periods=len(variables) // 2).to_numpy() > 1 - 1e-8, 1)
    for twin in np.flatnonzero(alike.any(axis=1)):
        names = variables.columns[[twin, np.flatnonzero(alike[twin])[-1]]]
        progress.info(
            tr("'{field}' is not used: it repeats '{other}'.", field=names[0], other=names[1])
        )
    return variables.loc[:, ~alike.any(axis=1)]


def with_spacing(design: Design, stations: Stations) -> Design:
    """Add how much of its surroundings each station has to itself."""
    added = spacing.spacing_variables(
        stations.lonlat, spacing.catchment_radius(Preparation.of(stations))
    )
    uses_pois = any(name.startswith("poi_") for name in design.stations.columns)
    if uses_pois and stations.find(POI_SHARE):
        added[POI_SHARE] = stations.numbers(POI_SHARE)
    added = added.loc[:, added.nunique() > 1].set_axis(stations.ids)
    return replace(design, stations=design.stations.assign(**added))


def with_geometry_of_pairs(rail: pd.DataFrame, lonlat: np.ndarray) -> pd.DataFrame:
    """The rail variables, with the straight distance and how directly the railway covers it."""
    straight = np.maximum(off_diagonal(distance_matrix(lonlat)) / 1000, SHORTEST_KM)
    pairs = rail.assign(straight_km=straight)
    if "km" in rail:
        pairs["detour"] = np.maximum(rail["km"], SHORTEST_KM) / straight
    return pairs


def no_pair_variables(stations: int) -> pd.DataFrame:
    return pd.DataFrame(index=pd.RangeIndex(stations * (stations - 1)))


def rail_variables(
    pairs: Table, stations: Stations, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """These columns of a pairs table, or those that it has, for every ordered pair."""
    if names is None:
        names = [name for name in RAIL_VARIABLES if pairs.find(name)] or ["minutes"]
    origin, destination = (
        stations.positions(pairs.texts(end)) for end in ("origin", "destination")
    )
    matched = (origin >= 0) & (destination >= 0)
    origin, destination, count = origin[matched], destination[matched], len(stations)
    listed = np.eye(count, dtype=bool)
    listed[origin, destination] = listed[destination, origin] = True
    if not listed.all():
        gaps = (~listed).sum(axis=1)
        raise RidershedError(
            tr(
                "{layer} lacks pairs of these stations: {stations}. Make it with 'Measure the "
                "rail network' from the same stations and station id.",
                layer=pairs.name,
                stations=listing(stations.ids[gaps > gaps.max() / 2]),
            )
        )
    columns = {}
    for name in names:
        values, square = pairs.numbers(name)[matched], np.full((count, count), np.nan)
        # A table that gives each pair once holds for both directions.
        square[destination, origin] = values
        square[origin, destination] = values
        columns[name] = off_diagonal(square)
    return pd.DataFrame(columns, index=no_pair_variables(count).index)
