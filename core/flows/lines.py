"""Curved, directed lines between stations."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from ..tables import Table

POINTS_ON_A_LINE = 13
BEND = 0.12
"""How far a line's middle lies from the straight one, as a share of its length."""


@dataclass(frozen=True)
class FlowLines:
    target: str
    rows: np.ndarray
    """The row of the flows that each line draws, the smallest flow first."""
    values: np.ndarray
    shapes: np.ndarray


def arcs(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Lines between longitudes and latitudes that bend to the right of their direction.

    The two directions of a pair therefore never overlap.
    """
    step = end - start
    step[:, 0] = (step[:, 0] + 180) % 360 - 180
    shrink = np.cos(np.radians(start[:, 1] + step[:, 1] / 2))
    right = np.column_stack([step[:, 1] / shrink, -step[:, 0] * shrink])
    along = np.linspace(0, 1, POINTS_ON_A_LINE)[None, :, None]
    bulge = 4 * BEND * along * (1 - along)
    return shapely.linestrings(start[:, None] + along * step[:, None] + bulge * right[:, None])


def flow_lines(
    stations: Stations, flows: Table, target: str, most: int, progress: Progress
) -> FlowLines:
    """A line for each pair whose flow is not zero; only the `most` largest, unless that is 0."""
    target = flows.field(target) if target else _usual_target(flows, progress)
    values = flows.numbers(target)
    names = np.stack([flows.texts("origin"), flows.texts("destination")])
    origin, destination = ends = np.stack([stations.positions(end) for end in names])
    is_placed = (ends >= 0).all(axis=0)
    if not is_placed.all():
        message = tr(
            "{count} rows of {layer} name a station that is not among the stations: {names}. "
            "Check the station id field.",
            count=f"{(~is_placed).sum():,}",
            layer=flows.name,
            names=listing(pd.unique(names[ends < 0])),
        )
        if not is_placed.any():
            raise RidershedError(message)
        progress.warn(message)
    sizes = np.abs(np.nan_to_num(values))
    rows = np.flatnonzero(is_placed & (origin != destination) & (sizes > 0))
    progress.info(
        tr(
            "{count} pairs have no line, because their flow is zero or empty, or stays at one "
            "station.",
            count=f"{is_placed.sum() - len(rows):,}",
        )
    )
    rows = rows[np.argsort(sizes[rows], kind="stable")][-most:]
    shapes = arcs(stations.lonlat[origin[rows]], stations.lonlat[destination[rows]])
    return FlowLines(target, rows, values[rows], shapes)


def _usual_target(flows: Table, progress: Progress) -> str:
    numeric = [
        name
        for name, column in flows.rows.items()
        if pd.api.types.is_numeric_dtype(column)
        and column.notna().any()
        and name.casefold() not in ("fid", "id", "origin", "destination")
    ]
    target = flows.find("all_day") or next(iter(numeric), None)
    if target is None:
        raise RidershedError(
            tr(
                "Choose the field of {layer} to draw. Its fields are: {fields}.",
                layer=flows.name,
                fields=listing(flows.rows.columns, 30),
            )
        )
    progress.info(tr("The lines show field '{field}'.", field=target))
    return target
