"""Made-up cities for the regression benchmarks, and the same fits by Ridershed and by mgwr."""

import contextlib
import io
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.progress import Progress
from ..core.spatial.places import Places
from ..core.spatial.regression import regress
from ..core.spatial.sample import Sample
from ..core.spatial.settings import Settings
from .measuring import Row, measure_command, timed

VARIABLES = 8


@dataclass(frozen=True)
class City:
    xy: np.ndarray
    x: np.ndarray
    y: np.ndarray


def city(count: int, seed: int = 0) -> City:
    """Stations crowd a centre; variables are correlated; effects vary at several scales."""
    random = np.random.default_rng(seed)
    xy = random.normal(0, 1, (count, 2)) * random.choice([4000, 10000], (count, 1))

    def surface(metres: float) -> np.ndarray:
        waves = np.cos(xy @ random.normal(0, 1 / metres, (2, 12)) + random.uniform(0, 7, 12))
        return waves.sum(axis=1) / np.sqrt(6)

    common = surface(8000)
    x = np.column_stack(
        [0.5 * common + 0.5 * surface(4000) + random.normal(size=count) for _ in range(VARIABLES)]
    )
    scales = (5000, 8000, 12000, 20000, 40000, 1e9, 1e9, 1e9)
    effects = np.column_stack([0.3 + 0.4 * surface(scale) for scale in scales])
    y = surface(6000) + (x * effects).sum(axis=1) + random.normal(size=count)
    return City(xy, (x - x.mean(axis=0)) / x.std(axis=0), (y - y.mean()) / y.std())


def ridershed_aicc(case: City, method: str, search: str = "scan") -> float:
    """Distances, search, coefficients and standard errors."""
    sample = Sample("y", case.y, pd.DataFrame(case.x), Places(case.xy, planar=True), case.y)
    fit = regress(sample, Settings(method, search=search), Progress()).fit
    return fit.aicc if np.isfinite(fit.t_values).all() else np.nan


def rival_aicc(case: City, method: str, jobs: int) -> float:
    """The same work by the mgwr package, with this many worker processes."""
    from mgwr.gwr import GWR, MGWR
    from mgwr.sel_bw import Sel_BW

    data = case.xy, case.y[:, None], case.x
    with contextlib.redirect_stderr(io.StringIO()):
        selector = Sel_BW(*data, multi=method == "mgwr", n_jobs=jobs)
        bandwidth = selector.search()
        model = GWR(*data, bandwidth, n_jobs=jobs) if method == "gwr" else MGWR(*data, selector)
        fit = model.fit()
    return float(fit.aicc) if np.isfinite(fit.tvalues).all() else np.nan


def best_rival_jobs(case: City) -> int:
    """One process or two, whichever is quicker at the fit that the search repeats."""
    from mgwr.gwr import GWR

    def seconds(jobs: int) -> float:
        model = GWR(case.xy, case.y[:, None], case.x[:, :1], len(case.y) // 2, n_jobs=jobs)
        return timed(lambda: model.fit(lite=True), repeats=4)[0]

    return min((1, 2), key=seconds)


def race(count: int, method: str, seed: int = 0) -> Row:
    case = city(count, seed)
    jobs = best_rival_jobs(case)
    rival_repeats = 3 if method == "gwr" and count < 1000 else 1
    rival_seconds, theirs = timed(lambda: rival_aicc(case, method, jobs), rival_repeats)
    seconds, ours = timed(lambda: ridershed_aicc(case, method), 5 if count < 1000 else 2)
    return {
        "model": method,
        "stations": count,
        "seconds": seconds,
        "mgwr seconds": rival_seconds,
        "mgwr processes": jobs,
        "times faster": rival_seconds / seconds,
        "AICc": ours,
        "mgwr AICc": theirs,
    }


def peak_gb(count: int, method: str) -> float:
    return measure_command(sys.executable, "-m", __name__, str(count), method).peak_gb


if __name__ == "__main__":
    print(ridershed_aicc(city(int(sys.argv[1])), sys.argv[2]))
