"""Which stations are held out together. Folds depend on the seed, never on ridership."""

import numpy as np
from sklearn.model_selection import KFold

from ..errors import RidershedError
from ..geodesy import local_plane
from ..language import tr

FOLD_COUNT = 5
FEWEST_STATIONS = 15
"""Three a fold: with fewer, nothing is left to tune on once two folds are set aside."""


def require_enough_stations(count: int, source: str) -> None:
    if count < FEWEST_STATIONS:
        raise RidershedError(
            tr(
                "{source} has ridership for only {count} stations, too few for {folds} folds: at "
                "least {fewest} are needed. Use a larger network, and check its selection and ids.",
                source=source,
                count=count,
                folds=FOLD_COUNT,
                fewest=FEWEST_STATIONS,
            )
        )


def random_folds(count: int, seed: int) -> np.ndarray:
    """A fold number for each of this many items."""
    folds = np.empty(count, dtype=int)
    splits = KFold(FOLD_COUNT, shuffle=True, random_state=seed).split(folds)
    for fold, (_, held_out) in enumerate(splits):
        folds[held_out] = fold
    return folds


def spatial_folds(lonlat: np.ndarray, seed: int) -> np.ndarray:
    """Folds that are sectors of the city with equally many stations, turned by a random angle."""
    east, north = local_plane(lonlat).T
    turn = np.random.default_rng(seed).uniform(0, 2 * np.pi)
    bearing = (np.arctan2(north - np.median(north), east - np.median(east)) + turn) % (2 * np.pi)
    return np.argsort(np.argsort(bearing, kind="stable")) * FOLD_COUNT // len(lonlat)


def station_folds(lonlat: np.ndarray, seed: int, blocked: bool = False) -> np.ndarray:
    return spatial_folds(lonlat, seed) if blocked else random_folds(len(lonlat), seed)
