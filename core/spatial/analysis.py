"""One regression with everything that is reported about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .moran import Moran, Weighting, morans_i
from .regression import Regression, regress
from .results import station_columns, term_summary
from .robustness import sensitivity_table, variability_test
from .sample import Sites, read_sample
from .settings import Settings


@dataclass(frozen=True)
class Checks:
    weighting: Weighting = Weighting()  # noqa: RUF009 (it is frozen)
    permutations: int = 0
    seed: int = 0
    sensitivity: bool = False


@dataclass(frozen=True)
class Analysis:
    regression: Regression
    ols: Regression
    checks: Checks
    columns: pd.DataFrame
    """One row for each of the layer's; NULL for stations that were left out."""
    summary: pd.DataFrame
    moran: Moran
    ols_moran: Moran
    sensitivity: pd.DataFrame | None


def analyse(
    sites: Sites,
    target: str,
    requested: Sequence[str],
    settings: Settings,
    checks: Checks,
    progress: Progress,
) -> Analysis:
    sample = read_sample(sites, target, requested, progress)
    weights = checks.weighting.matrix(sample.places)
    fits = 1 + checks.permutations / 2 + 8 * checks.sensitivity
    fitted, tested = 1 / fits, (1 + checks.permutations / 2) / fits

    regression = regress(sample, settings, progress.part(0, fitted))
    ols = regress(sample, replace(settings, method="ols"), progress)
    fit = regression.fit
    progress.info(
        tr(
            "{method} on {count} stations: R² {r2}, AICc {aicc}.",
            method=settings.method.upper(),
            count=len(sample),
            r2=f"{fit.r2:.3f}",
            aicc=f"{fit.aicc:.1f}",
        )
    )
    columns = station_columns(regression, progress).reindex(sites.rows.index)
    p_varies = variability_test(
        regression, checks.permutations, checks.seed, progress.part(fitted, tested)
    )
    sensitivity = None
    if checks.sensitivity:
        candidates = _all_variables(sites, sample.target)
        sensitivity = sensitivity_table(regression, candidates, progress.part(tested, 1))
    return Analysis(
        regression,
        ols,
        checks,
        columns,
        term_summary(regression, p_varies),
        morans_i(fit.residuals, weights),
        morans_i(ols.fit.residuals, weights),
        sensitivity,
    )


def _all_variables(sites: Sites, target: str) -> pd.DataFrame:
    """What blank variables would mean; nothing, if only the user's choice is usable."""
    try:
        return sites.variables([], [target], Progress())
    except RidershedError:
        return sites.rows[[]]
