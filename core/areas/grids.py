"""Statistics of a raster. A cell on a catchment's edge counts by the exact share inside."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from . import ground
from .catchments import Catchments

MOST_CELLS = 25_000_000


@dataclass(frozen=True)
class Grid:
    name: str
    size: tuple[int, int]
    """Columns and rows."""
    to_cells: Callable[[np.ndarray], np.ndarray]
    """From longitude and latitude to fractional column and row."""
    to_lonlat: Callable[[np.ndarray], np.ndarray]
    read: Callable[[int, int, int, int], np.ndarray]
    """The floats from a first column and row, so many columns wide and rows high; NaN for none."""


def summarise_grid(
    catchments: Catchments, grid: Grid, statistic: str, progress: Progress, signed: bool = True
) -> np.ndarray:
    """The cells' `sum` or `mean`, or the `integral` of values per km².

    Unless the values are signed, a negative one is a no-data value that the file does not declare.
    """
    rings, owners = ground.rings(catchments.shapes)
    lonlat, ring = shapely.get_coordinates(rings, return_index=True)
    corners, owner = grid.to_cells(lonlat), owners[ring]
    order = np.argsort(owner, kind="stable")
    outlines = np.split(order, np.flatnonzero(np.diff(owner[order])) + 1)

    results, covered = np.full(len(catchments), np.nan), np.zeros(len(catchments))
    for at, outline in enumerate(outlines):
        progress.advance(at / len(outlines))
        window = _window(grid, corners[outline], ring[outline])
        if window is None:
            continue
        origin, shares, all_cells = window
        values = grid.read(*origin, *shares.shape[::-1])
        known = np.isfinite(values) & (shares > 1e-12) & (signed or values >= 0)
        weights = shares[known]
        covered[at] = weights.sum() / all_cells
        if catchments.decay and known.any():
            centres = grid.to_lonlat(np.argwhere(known)[:, ::-1] + origin + 0.5)
            weights = weights * catchments.decay.at(centres, catchments.stations[at])
        divisor = {"mean": weights.sum(), "integral": all_cells / catchments.area_km2[at], "sum": 1}
        if divisor[statistic]:
            results[at] = weights @ values[known] / divisor[statistic]
    if not covered.any():
        raise catchments.outside_error(grid.name)
    return catchments.where_covered(results, covered, grid.name, progress)


def _window(
    grid: Grid, corners: np.ndarray, ring: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float] | None:
    """Where an outline meets the raster: the first cell, each cell's share, and its whole area."""
    x, y = corners.T
    low = np.floor([x.min(), y.min()]).astype(int)
    high = np.floor([x.max(), y.max()]).astype(int) + 1
    first, last = np.maximum(low, 0), np.minimum(high, grid.size)
    if (last <= first).any():
        return None
    if (high - low).prod(dtype=float) > MOST_CELLS:
        raise RidershedError(
            tr(
                "{layer} has over {limit} cells in one catchment. Check its CRS, or "
                "resample it to larger cells.",
                layer=grid.name,
                limit=f"{MOST_CELLS:,}",
            )
        )
    shares = cell_shares(x - low[0], y - low[1], ring, *(high - low))
    (left, top), (right, bottom) = first - low, last - low
    return first, shares[top:bottom, left:right], shares.sum()


def cell_shares(
    x: np.ndarray, y: np.ndarray, ring: np.ndarray, columns: int, rows: int
) -> np.ndarray:
    """The share of each unit cell inside some closed rings, whose holes run the other way round.

    The outline is cut at every grid line. Each cut side then adds its height to all the cells on
    its right, and to its own cell in part; sides that run back take as much away.
    """
    is_side = ring[1:] == ring[:-1]
    steps = np.arange(len(x), dtype=float)
    cuts = [steps]
    for axis in (x, y):
        cell = np.floor(axis)
        counts = np.abs(np.diff(cell)).astype(int) * is_side
        side = np.repeat(np.arange(len(counts)), counts)
        lines = np.minimum(cell[side], cell[side + 1]) + 1 + ground.ranks(counts)
        cuts.append(side + (lines - axis[side]) / (axis[side + 1] - axis[side]))
    places = np.sort(np.concatenate(cuts))
    x, y = np.interp(places, steps, x), np.interp(places, steps, y)
    heights = np.diff(y) * np.append(is_side, False)[places[:-1].astype(int)]
    middle_x, middle_y = (x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2
    column = np.minimum(middle_x.astype(int), columns - 1)
    cells = np.minimum(middle_y.astype(int), rows - 1) * columns + column
    whole = np.bincount(cells, heights, rows * columns).reshape(rows, columns)
    left_of = np.bincount(cells, heights * (middle_x - column), rows * columns)
    return np.abs(whole.cumsum(axis=1) - left_of.reshape(rows, columns))
