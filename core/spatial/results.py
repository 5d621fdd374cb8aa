"""A regression as tables: each station's values, each term's summary, and predictions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ..errors import listing
from ..language import tr
from ..progress import Progress
from .collinearity import HIGH_VIF, local_condition_numbers, local_inflation, variance_inflation
from .fits import INTERCEPT, Fit
from .kernels import Neighbourhoods
from .ols import fit_ols
from .regression import Regression
from .sample import Sites, complete_rows

TERM_PREFIXES = ("b_", "se_", "t_", "sig_", "vif_")
STATION_COLUMNS = (
    *("predicted", "residual", "std_residual", "influence", "cooks_d", "local_r2", "local_cn"),
)


def station_columns(regression: Regression, progress: Progress) -> pd.DataFrame:
    """The local results, indexed by the rows of the layer."""
    fit, sample, near = regression.fit, regression.sample, regression.near
    slack = np.where(fit.influence < 1 - 1e-6, 1 - fit.influence, np.nan)
    studentized = fit.residuals / np.sqrt(fit.error_variance * slack)
    columns = {
        "predicted": regression.fitted,
        "residual": sample.y - regression.fitted,
        "std_residual": studentized,
        "influence": fit.influence,
        "cooks_d": studentized**2 * fit.influence / (fit.parameters * slack),
    }
    inflation = np.tile(variance_inflation(sample.variables), (len(sample), 1))
    if near:
        columns["local_r2"] = _local_r2(fit, near)
        columns["local_cn"] = local_condition_numbers(fit, near, progress)
        inflation = local_inflation(fit, near, progress)
    _warn_of_collinearity(regression, inflation, progress)

    by_term = fit.coefficients, fit.standard_errors, fit.t_values, regression.significant
    for prefix, values in zip(TERM_PREFIXES, (*by_term, inflation), strict=True):
        terms = fit.design.terms[-values.shape[1] :]
        columns |= {prefix + term: values[:, at] for at, term in enumerate(terms)}
    flags = {f"sig_{term}": "Int64" for term in fit.design.terms}
    return pd.DataFrame(columns, sample.variables.index).astype(flags)


def earlier_columns(fields: Iterable[str]) -> list[str]:
    """What an earlier regression left in a layer, which would pass for this one's results."""
    present = set(fields)
    if f"sig_{INTERCEPT}" not in present:
        return []
    terms = [name.removeprefix("sig_") for name in present if name.startswith("sig_")]
    own = [prefix + term for term in terms if f"b_{term}" in present for prefix in TERM_PREFIXES]
    return [name for name in (*STATION_COLUMNS, *own) if name in present]


def term_summary(regression: Regression, p_varies: np.ndarray | None = None) -> pd.DataFrame:
    fit, ols = regression.fit, fit_ols(regression.fit.design)
    # Measured from the first station's, so that a constant coefficient has no spread at all.
    offsets = fit.coefficients - fit.coefficients[0]
    mean = fit.coefficients.mean(axis=0)
    per_unit = mean[1:] * regression.y_scaling.spread / regression.x_scaling.spread
    return pd.DataFrame(
        {
            "variable": fit.design.terms,
            "mean": mean,
            "sd": offsets.std(axis=0),
            "min": fit.coefficients.min(axis=0),
            "median": np.median(fit.coefficients, axis=0),
            "max": fit.coefficients.max(axis=0),
            "bandwidth": fit.bandwidths if regression.near else np.nan,
            "p_varies": np.nan if p_varies is None else p_varies,
            "parameters": fit.term_parameters,
            "critical_t": regression.critical_t,
            "share_positive": (regression.significant & (fit.coefficients > 0)).mean(axis=0),
            "share_negative": (regression.significant & (fit.coefficients < 0)).mean(axis=0),
            "mean_per_unit": [np.nan, *per_unit],
            "ols": ols.coefficients[0],
            "ols_se": ols.standard_errors[0],
            "ols_p": 2 * stdtr(ols.residual_freedom, -np.abs(ols.t_values[0])),
        }
    )


def predictions(regression: Regression, sites: Sites, progress: Progress) -> pd.DataFrame:
    """`predicted` and the coefficients for every row of another layer; NULL where unknown."""
    known = regression.sample.variables
    variables = pd.DataFrame({name: sites.numbers(name) for name in known.columns})
    complete = complete_rows(sites, variables, progress)
    variables, stations = variables[complete], sites.stations[complete]
    predicted, coefficients = regression.predict(variables, sites.places.take(complete), progress)

    if np.isnan(predicted).any():
        progress.warn(
            tr(
                "Too few stations lie within the bandwidth to predict at: {stations}. An "
                "adaptive bandwidth always finds some.",
                stations=listing(stations[np.isnan(predicted)]),
            )
        )
    outside = variables.lt(known.min()) | variables.gt(known.max())
    if outside.any(axis=None):
        progress.warn(
            tr(
                "These predictions extrapolate, because {fields} lie outside the range of the "
                "existing stations: {stations}.",
                fields=listing(outside.columns[outside.any()]),
                stations=listing(stations[outside.any(axis=1)]),
            )
        )
    if regression.sample.y.min() >= 0 and (predicted < 0).any():
        progress.warn(
            tr(
                "A linear model can predict less than zero, and does so at: {stations}. Read "
                "that as very few passengers.",
                stations=listing(stations[predicted < 0]),
            )
        )
    names = [f"b_{term}" for term in regression.fit.design.terms]
    table = pd.DataFrame(coefficients, variables.index, names)
    table.insert(0, "predicted", predicted)
    return table.reindex(sites.rows.index)


def _local_r2(fit: Fit, near: Neighbourhoods) -> np.ndarray:
    """Kernel-weighted R² around each station; MGWR's uses the median of its bandwidths."""
    y = fit.design.y - fit.design.y.mean()
    values = np.column_stack([np.ones(len(y)), y, y**2, fit.residuals**2])
    weight, total, squares, unexplained = near.sums(float(np.median(fit.bandwidths)), values).T
    variation = squares - total**2 / weight
    return 1 - unexplained / np.where(variation > 1e-10 * squares, variation, np.nan)


def _warn_of_collinearity(
    regression: Regression, inflation: np.ndarray, progress: Progress
) -> None:
    sample = regression.sample
    high = pd.DataFrame(inflation > HIGH_VIF, columns=sample.variables.columns)
    if high.all().any():
        progress.warn(
            tr(
                "These variables are hard to tell from the others (VIF over 10), so their "
                "coefficients are unsteady: {fields}. Run 'Screen variables' first.",
                fields=listing(high.columns[high.all()], 30),
            )
        )
    for name in high.columns[high.any() & ~high.all()]:
        progress.warn(
            tr(
                "'{variable}' is hard to tell from the other variables (local VIF over 10) around "
                "{stations}. Read its coefficient there with care.",
                variable=name,
                stations=listing(sample.stations[high[name]], 4),
            )
        )
