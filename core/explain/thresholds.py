"""Find where an effect curve jumps, starts, saturates or turns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

FEWEST_VALUES = 6
SMALLEST_SIDE = 0.12
FEWEST_STATIONS_A_SIDE = 5
"""Trees are flat at the ends of every range, so a bend there is no finding."""
BETTER_THAN_SMOOTH = 0.6
"""A shape counts if its squared error is at most this share of a smooth trend's."""
SMALLEST_LEG = 0.3
"""Each leg of a turn must be this share of the curve's height."""
SMALLEST_JUMP = 0.3
"""A jump must be this share of the curve's height."""
NEARBY = 0.2
"""A threshold recurs if it moves past at most this share of the stations."""
RECURRENCE = 0.8
INTERVAL = (0.05, 0.95)


@dataclass(frozen=True)
class Threshold:
    kind: str
    """`jumps`, `starts`, `saturates` or `turns`."""
    rising: bool
    """Whether the effect rises; for a turn, whether it does so before the turn."""
    threshold: float
    low: float
    high: float
    recurrence: float
    stations_below: int
    stations_above: int
    difference: float
    """The mean raw score above the threshold, less that below."""


@dataclass(frozen=True)
class _Shapes:
    """The best shape of one family for each curve."""

    error: np.ndarray
    """Infinite where the best fit is too slight to be that shape."""
    rising: np.ndarray
    bends: dict[str, np.ndarray]
    """For each kind of threshold, the grid positions just below and just above it."""


def find_thresholds(
    grid: np.ndarray, stations: np.ndarray, curve: np.ndarray, resampled: np.ndarray
) -> list[Threshold]:
    """The thresholds of a curve that recur in the curves of refits. `stations` are their values."""
    if len(grid) < FEWEST_VALUES or not np.ptp(curve):
        return []
    counts = np.bincount(
        np.searchsorted(grid, stations).clip(max=len(grid) - 1), minlength=len(grid)
    )
    fitter = _ShapeFitter(grid, counts, np.vstack([curve, resampled]))
    smooth = fitter.smooth_error()
    shape = min((fitter.jumps(), fitter.ramps(), fitter.turns()), key=lambda fit: fit.error[0])
    if not shape.error[0] < BETTER_THAN_SMOOTH * smooth[0]:
        return []

    found = []
    for kind, (below, above) in shape.bends.items():
        rank = fitter.share_up_to[below]
        recurs = (shape.error < smooth) & (shape.rising == shape.rising[0])
        recurrence = (recurs & (np.abs(rank - rank[0]) <= NEARBY))[1:].mean()
        if not fitter.is_inner[below[0]] or recurrence < RECURRENCE:
            continue
        threshold = (grid[below[0]] + grid[above[0]]) / 2
        lower = grid <= threshold
        means = [np.average(curve[part], weights=counts[part]) for part in (lower, ~lower)]
        found.append(
            Threshold(
                kind,
                bool(shape.rising[0]),
                threshold,
                min(np.quantile(grid[below[1:]], INTERVAL[0], method="lower"), grid[below[0]]),
                max(np.quantile(grid[above[1:]], INTERVAL[1], method="higher"), grid[above[0]]),
                recurrence,
                int((stations <= threshold).sum()),
                int((stations > threshold).sum()),
                means[1] - means[0],
            )
        )
    return found


class _ShapeFitter:
    """Least-squares fits of simple shapes to many curves, weighted by the stations."""

    def __init__(self, grid: np.ndarray, counts: np.ndarray, curves: np.ndarray) -> None:
        self.x = (grid - grid[0]) / np.ptp(grid)
        self.weight = counts / counts.sum()
        self.share_up_to = np.cumsum(self.weight)
        fewest = max(SMALLEST_SIDE, FEWEST_STATIONS_A_SIDE / counts.sum())
        self.is_inner = (self.share_up_to >= fewest) & (self.share_up_to <= 1 - fewest)
        self.curves = curves - (curves @ self.weight)[:, None]
        self.height = np.ptp(curves, axis=1)
        self.logged = np.log1p(self.x / (0.2 * self.x @ self.weight))

    def smooth_error(self) -> np.ndarray:
        trends = np.array([self.x, np.sqrt(self.x), self.logged])
        return self._regress(trends[:, None])[0].min(axis=0)

    def jumps(self) -> _Shapes:
        """A step, on top of the gentle trend that a gravity term adds."""
        places = np.flatnonzero(self.is_inner)
        steps = np.arange(len(self.x)) > places[:, None]
        error, slopes = self._regress(np.stack(np.broadcast_arrays(steps, self.logged), axis=1))
        slight = np.abs(slopes[:, 0]) < SMALLEST_JUMP * self.height
        return self._best(error, slopes, slight, {"jumps": np.array([places, places + 1])})

    def ramps(self) -> _Shapes:
        """Flat, then a straight rise or fall, then flat again."""
        start, end = np.triu_indices(len(self.x), 1)
        abrupt = self.share_up_to[end - 1] - self.share_up_to[start] < SMALLEST_SIDE
        ramps = (self.x - self.x[start, None]) / (self.x[end] - self.x[start])[:, None]
        error, slopes = self._regress(ramps.clip(0, 1)[:, None])
        bends = {"starts": np.array([start, start]), "saturates": np.array([end, end])}
        return self._best(error, slopes, abrupt[:, None], bends)

    def turns(self) -> _Shapes:
        """A peak or a trough."""
        places = np.flatnonzero(self.is_inner & (self.x > 0))
        offset = self.logged - self.logged[places, None]
        before, after = offset.clip(max=0) / -offset[:, :1], offset.clip(min=0) / offset[:, -1:]
        error, legs = self._regress(np.stack([before, after], axis=1))
        slight = (np.abs(legs).min(axis=1) < SMALLEST_LEG * self.height) | (legs.prod(axis=1) > 0)
        return self._best(error, legs, slight, {"turns": np.array([places, places])})

    def _regress(self, bases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each shape (term by grid value), each curve's squared error and coefficients."""
        bases = bases - (bases @ self.weight)[..., None]
        weighted = bases * self.weight
        moments = weighted @ self.curves.T
        gram = weighted @ bases.transpose(0, 2, 1) + 1e-12 * np.eye(bases.shape[1])
        slopes = np.linalg.solve(gram, moments)
        return self.curves**2 @ self.weight - (slopes * moments).sum(axis=1), slopes

    def _best(
        self,
        error: np.ndarray,
        slopes: np.ndarray,
        slight: np.ndarray,
        bends: dict[str, np.ndarray],
    ) -> _Shapes:
        if not len(error):
            return _Shapes(np.full(len(self.curves), np.inf), slight, {})
        best, curves = error.argmin(axis=0), np.arange(len(self.curves))
        chosen = {kind: places[:, best] for kind, places in bends.items()}
        error = np.where(slight, np.inf, error)[best, curves]
        return _Shapes(error, slopes[best, 0, curves] > 0, chosen)
