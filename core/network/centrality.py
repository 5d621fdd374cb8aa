"""Each station's place in the network."""

import numpy as np
import pandas as pd

from ..progress import Progress
from .graph import Graph
from .rail import RailNetwork
from .routes import Journeys, Routes


def measure_network(network: RailNetwork, progress: Progress) -> tuple[pd.DataFrame, Journeys]:
    """The stations' network variables, and the journeys between them."""
    count = len(network.stations)
    hops, km = network.track(), network.track(by_distance=True)
    batches = progress.part(0, 0.6).map(
        lambda origins: _from_origins(hops, km, origins), hops.batches(count)
    )
    closeness, closeness_km, passing = zip(*batches, strict=True)
    journeys = Routes.of(network).journeys(progress.part(0.6, 1))
    platforms = network.links.drop_duplicates(["start", "line"])
    variables = {
        "degree": np.bincount(hops.tails, minlength=count),
        "closeness": np.concatenate(closeness),
        "closeness_km": np.concatenate(closeness_km),
        "betweenness": np.sum(passing, axis=0) / max((count - 1) * (count - 2), 1),
        "lines": np.bincount(platforms["start"], minlength=count),
        "mean_minutes": _mean_minutes(journeys, network.parts()),
    }
    return pd.DataFrame(variables), journeys


def _from_origins(hops: Graph, km: Graph, origins: np.ndarray) -> tuple[np.ndarray, ...]:
    steps = hops.distances(origins)
    loads = hops.loads(steps, np.ones((*steps.shape, 1)))[:, 0]
    # Of the paths that enter a station, those that do not end there pass through.
    passing = np.bincount(hops.heads, loads, hops.size) - (steps > 0).sum(axis=0)
    return _closeness(steps), _closeness(km.distances(origins)), passing.round(9).clip(0)


def _closeness(distances: np.ndarray) -> np.ndarray:
    """(N-1) / sum(d), scaled by the share of stations in reach (Wasserman and Faust)."""
    reached = np.isfinite(distances).sum(axis=1) - 1
    total = np.nansum(distances, axis=1)
    return reached**2 / (distances.shape[1] - 1) / np.where(total > 0, total, np.nan)


def _mean_minutes(journeys: Journeys, parts: np.ndarray) -> np.ndarray:
    """From all other stations. A cut-off part has none, as its short trips would look central."""
    sizes = np.bincount(parts)[parts]
    others = np.where(sizes == sizes.max(), sizes - 1, np.nan)
    return np.nansum(journeys.minutes, axis=0) / others
