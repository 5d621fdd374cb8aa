"""Whether a regression's findings survive chance, and other settings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .backfitting import backfit
from .collinearity import redundant_variables
from .fits import Design
from .gwr import fit_gwr
from .kernels import Neighbourhoods
from .mgwr import fit_mgwr
from .regression import Regression, regress
from .sample import SPARE_STATIONS, Sample
from .screening import Rules, variables_to_drop
from .settings import Settings
from .threads import one_blas_thread


def variability_test(
    regression: Regression, permutations: int, seed: int, progress: Progress
) -> np.ndarray | None:
    """For each term, how often stations shuffled over the map vary its coefficient as much.

    Every shuffle searches its own bandwidths, as the real fit did.
    """
    design, near, settings = regression.fit.design, regression.near, regression.settings
    if near is None or not permutations:
        return None
    quiet = progress.without_bar()

    def shuffled_spread(shuffle: int) -> np.ndarray:
        order = np.random.default_rng([seed, shuffle]).permutation(len(design))
        try:
            return _spread(design.reordered(order), near, settings, quiet)
        except RidershedError:
            # A shuffle that leaves a variable locally constant has no bound on its spread.
            return np.full(len(design.terms), np.inf)

    with one_blas_thread():
        observed = _spread(design, near, settings, quiet)
        spreads = [shuffled_spread(shuffle) for shuffle, _ in progress.each(range(permutations))]
    return (1 + (np.array(spreads) >= observed).sum(axis=0)) / (1 + permutations)


def sensitivity_table(
    regression: Regression, candidates: pd.DataFrame, progress: Progress
) -> pd.DataFrame:
    """The fit again with one choice changed at a time. `candidates` are the layer's variables."""
    rows = [_scores(tr("As run"), regression)]
    variants = list(_variants(regression.sample, regression.settings, candidates))
    for (change, sample, settings), step in progress.each(variants):
        warnings: list[str] = []
        try:
            variant = regress(
                sample, settings, replace(step, on_warning=warnings.append, warnings=[])
            )
            rows.append(_scores(change, variant))
        except RidershedError as error:
            warnings.append(str(error))
            rows.append({"change": change})
        for warning in warnings:
            progress.warn(tr("Sensitivity, {change}: {message}", change=change, message=warning))
    return pd.DataFrame(rows)


def _spread(
    design: Design, near: Neighbourhoods, settings: Settings, progress: Progress
) -> np.ndarray:
    if settings.method == "mgwr" and not settings.bandwidths:
        found = backfit(design, near, settings, [settings.search], progress)[0]
        return found.coefficients.std(axis=0)
    fit = fit_gwr if settings.method == "gwr" else fit_mgwr
    return fit(design, near, settings, progress).coefficients.std(axis=0)


def _scores(change: str, regression: Regression) -> dict[str, object]:
    fit = regression.fit
    return {
        "change": change,
        "variables": len(fit.design.terms) - 1,
        "r2": fit.r2,
        "adj_r2": fit.adjusted_r2,
        "aicc": fit.aicc,
        "parameters": fit.parameters,
    }


def _variants(
    sample: Sample, settings: Settings, candidates: pd.DataFrame
) -> Iterator[tuple[str, Sample, Settings]]:
    searched = replace(settings, bandwidths=())
    for name, field, values in _choices(settings.method):
        for value in values:
            if value != getattr(settings, field):
                yield f"{name}: {value}", sample, replace(searched, **{field: value})

    screened = sample.without(list(variables_to_drop(sample.variables, Rules())))
    if 0 < screened.variables.shape[1] < sample.variables.shape[1]:
        yield tr("Screened variables"), screened, searched
    others = candidates.loc[sample.variables.index].dropna(axis=1)
    everything = sample.variables.join(others[others.columns.difference(sample.variables.columns)])
    everything = everything.drop(columns=list(redundant_variables(everything)))
    if sample.variables.shape[1] < everything.shape[1] < len(sample) - SPARE_STATIONS:
        yield tr("All variables, unscreened"), replace(sample, variables=everything), searched


def _choices(method: str) -> list[tuple[str, str, tuple]]:
    local: list[tuple[str, str, tuple]] = [
        (tr("Criterion"), "criterion", ("aicc", "cv")),
        (tr("Kernel"), "kernel", ("bisquare", "gaussian")),
        (tr("Bandwidth search"), "search", ("scan", "golden")),
    ]
    backfitting: list[tuple[str, str, tuple]] = [
        (tr("Tolerance"), "tolerance", (1e-5, 1e-3)),
        (tr("Starting values"), "start", ("gwr", "ols", "mgwr")),
    ]
    return {"ols": [], "gwr": local, "mgwr": local + backfitting}[method]
