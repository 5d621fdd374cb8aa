"""Ordinary least squares: one coefficient for each term, the same at every station."""

import numpy as np

from .fits import Design, Fit


def fit_ols(design: Design) -> Fit:
    count, terms = design.x.shape
    lengths = np.linalg.norm(design.x, axis=0)
    estimator = np.linalg.pinv(design.x / lengths) / lengths[:, None]
    return Fit(
        design,
        coefficients=np.tile(estimator @ design.y, (count, 1)),
        unit_variances=np.tile(np.square(estimator).sum(axis=1), (count, 1)),
        influence=np.einsum("ij,ji->i", design.x, estimator),
        term_parameters=np.ones(terms),
        residual_freedom=count - terms,
    )
