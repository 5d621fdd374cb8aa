"""How far variables repeat one another, over the whole city and around each station."""

import numpy as np
import pandas as pd

from ..progress import Progress
from .fits import Fit
from .kernels import CELLS_IN_CACHE, Neighbourhoods

HIGH_VIF = 10.0
EXACT_VIF = 1e8
"""Above this, a variable is a sum of others but for rounding."""


def inflation(covariances: np.ndarray) -> np.ndarray:
    """Variance inflation factors, 1 / (1 - R²), from covariances of standardised variables."""
    steadied = covariances + 1e-11 * np.eye(covariances.shape[-1])
    return np.einsum("...ii,...ii->...i", steadied, np.linalg.inv(steadied))


def variance_inflation(variables: pd.DataFrame) -> pd.Series:
    """Each variable's VIF; NaN for a constant one."""
    varying = variables.loc[:, variables.max() > variables.min()]
    scaled = standardized(varying.to_numpy())
    factors = pd.Series(inflation(scaled.T @ scaled / len(scaled)), varying.columns)
    return factors.reindex(variables.columns)


def redundant_variables(variables: pd.DataFrame) -> dict[str, list[str]]:
    """Each variable that is constant or a sum of earlier ones, with those it follows from."""
    scaled = standardized(variables.to_numpy())
    correlations = scaled.T @ scaled / len(scaled)
    kept: list[int] = []
    redundant = {}
    for column, name in enumerate(variables.columns):
        shares = np.linalg.solve(correlations[np.ix_(kept, kept)], correlations[kept, column])
        if np.var(scaled[:, column] - scaled[:, kept] @ shares) > 1 / EXACT_VIF:
            kept.append(column)
        else:
            redundant[name] = list(variables.columns[kept][np.abs(shares) > 1e-3])
    return redundant


def standardized(values: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and standard deviation 1; a constant one becomes zeros."""
    spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
    return (values - values.mean(axis=0)) / spread


def local_inflation(fit: Fit, near: Neighbourhoods, progress: Progress) -> np.ndarray:
    """Each variable's VIF at each station, with the weights of the variable's own bandwidth."""
    x = np.column_stack([fit.design.x[:, 0], standardized(fit.design.x[:, 1:])])
    products = np.einsum("ij,ik->ijk", x, x).reshape(len(x), -1)
    factors = np.empty((len(x), x.shape[1] - 1))
    for bandwidth in np.unique(fit.bandwidths[1:]):
        progress.check()
        sums = near.sums(bandwidth, products).reshape(len(x), x.shape[1], -1)
        means = sums / sums[:, :1, :1]
        covariances = means[:, 1:, 1:] - means[:, 1:, :1] * means[:, :1, 1:]
        own = fit.bandwidths[1:] == bandwidth
        factors[:, own] = inflation(covariances)[:, own]
    return factors


def local_condition_numbers(fit: Fit, near: Neighbourhoods, progress: Progress) -> np.ndarray:
    """Of the weighted design at each station, its columns scaled to one length (Wheeler, 2007)."""
    numbers = np.empty(len(near))
    for rows in near.blocks(CELLS_IN_CACHE // 2):
        progress.check()
        weights = {width: near.weights(width, rows) for width in set(fit.bandwidths)}
        weighted = np.stack([weights[width] for width in fit.bandwidths], axis=1) * fit.design.x.T
        weighted /= np.maximum(np.linalg.norm(weighted, axis=2, keepdims=True), 1e-100)
        spectrum = np.linalg.eigvalsh(weighted @ weighted.transpose(0, 2, 1))
        numbers[rows] = np.sqrt(spectrum[:, -1] / np.maximum(spectrum[:, 0], 1e-16))
    return numbers
