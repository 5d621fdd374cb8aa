"""SHAP and partial dependence against the shap package and scikit-learn."""

import lightgbm
import numpy as np
import pytest
import shap
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.inspection import partial_dependence

from ridershed.core.boosting.engines import trees_of_lightgbm, trees_of_sklearn
from ridershed.core.boosting.fit import Fit
from ridershed.core.boosting.settings import full_trees
from ridershed.core.explain.dependence import Dependence, accumulated_local_effects
from ridershed.core.explain.shapley import shap_values
from ridershed.core.progress import Progress
from ridershed.tests.boosting.cities import od_model
from ridershed.tests.boosting.test_trees import data


class RawScore(RegressorMixin, BaseEstimator):
    """Any scoring function, as an estimator that scikit-learn can inspect."""

    def __init__(self, function):
        self.function = function
        self.fitted_ = True

    def fit(self, *_):
        return self

    def predict(self, matrix):
        return self.function(matrix)


def fitted(engine, depth, matrix, target):
    if engine == "sklearn":
        library = HistGradientBoostingRegressor(
            max_iter=12, max_depth=depth, max_leaf_nodes=None, min_samples_leaf=2
        ).fit(matrix, target)
        trees = trees_of_sklearn(library)
    else:
        options = {"max_depth": depth, "num_leaves": 256, "min_data_in_leaf": 2, "verbose": -1}
        library = lightgbm.train(options, lightgbm.Dataset(matrix, target), 12)
        trees = trees_of_lightgbm(library.model_to_string())
    return library, Fit(full_trees(12, depth, 0.1), np.ones(1), 0.0, None, trees, np.zeros(5))


def assert_close(actual, expected, scores):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-6 * np.ptp(scores))


def exact_shap(function, background, rows):
    masker = shap.maskers.Independent(background, max_samples=len(background))
    return shap.explainers.Exact(function, masker)(rows, silent=True).values


@pytest.mark.parametrize("engine", ["lightgbm", "sklearn"])
@pytest.mark.parametrize("depth", [1, 4, 8])
@pytest.mark.parametrize("missing", [0, 0.15])
def test_shap_matches_the_shap_package(engine, depth, missing):
    matrix, target = data(depth, rows=300, missing=missing)
    library, fit = fitted(engine, depth, matrix, target)
    values, scores = shap_values(fit, matrix, Progress()), library.predict(matrix)
    masker = shap.maskers.Independent(matrix, max_samples=len(matrix))
    explainer = shap.TreeExplainer(library, masker, feature_perturbation="interventional")
    assert_close(values[:40], explainer.shap_values(matrix[:40]), scores)
    assert_close(values.sum(axis=1), scores - scores.mean(), scores)


@pytest.mark.parametrize("engine", ["lightgbm", "sklearn"])
@pytest.mark.parametrize(("depth", "rows"), [(2, 200), (5, 20_000), (8, 500)])
def test_dependence_matches_brute_force(engine, depth, rows):
    matrix, target = data(depth, rows)
    library, fit = fitted(engine, depth, matrix, target)
    dependence, scores = Dependence(fit, matrix, Progress()), library.predict(matrix)
    grid = np.array([-9, -1, 0, 0.05, 1.5])
    for features in [(0,), (3,), (1, 2)]:
        brute = partial_dependence(
            RawScore(library.predict),
            matrix,
            features,
            custom_values=dict.fromkeys(features, grid),
            method="brute",
        )["average"][0]
        if len(features) == 1:
            assert_close(dependence.curve(features[0], grid), brute, scores)
        else:
            assert_close(dependence.surface(features, (grid, grid)), brute, scores)
    assert_close(shap_values(fit, matrix, Progress()).sum(axis=1), scores - dependence.mean, scores)


def test_the_gravity_term_is_explained_exactly_too():
    model = od_model(80)[0]
    fit, background = model.targets["am"].final, model.design.matrix[::400].copy()
    background[::5, 0] = np.nan
    assert fit.linear.rise[2] != 0, "the planted step should be part of the term"
    row, free = model.design.matrix[7:8], [0, 2, 9, len(model.design.features) - 4]
    # With the other features equal in all rows, every coalition of these four can be enumerated.
    background = np.where(np.isin(np.arange(row.size), free), background, row)
    scores = fit.raw(background)
    assert_close(
        shap_values(fit, background, Progress(), row), exact_shap(fit.raw, background, row), scores
    )
    grid = np.linspace(0, 300, 9)
    brute = partial_dependence(
        RawScore(fit.raw), background, [2], custom_values={2: grid}, method="brute"
    )
    assert_close(
        Dependence(fit, background, Progress()).curve(2, grid), brute["average"][0], scores
    )


def test_local_effects_recover_a_slope_among_correlated_variables():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(4000, 5))
    matrix[:, 1] = 0.8 * matrix[:, 0] + 0.6 * matrix[:, 1]
    library = HistGradientBoostingRegressor(max_iter=200).fit(
        matrix, 2 * matrix[:, 0] + matrix[:, 1] ** 2
    )
    fit = Fit(
        full_trees(200, 8, 0.1), np.ones(1), 0.0, None, trees_of_sklearn(library), np.zeros(5)
    )
    grid = np.linspace(-1.5, 1.5, 13)
    np.testing.assert_allclose(accumulated_local_effects(fit, matrix, 0, grid), 2 * grid, atol=0.2)
