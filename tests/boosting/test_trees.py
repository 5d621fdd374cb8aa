"""The plain-array trees against the libraries that grew them."""

import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from ridershed.core.boosting.engines import ENGINES, Sample, trees_of_lightgbm, trees_of_sklearn
from ridershed.core.boosting.settings import Settings, full_trees
from ridershed.core.errors import Cancelled
from ridershed.core.progress import Progress


def data(seed, rows=600, missing=0.1):
    random = np.random.default_rng(seed)
    # Ties, at values that the oracles' single precision holds exactly.
    steps = 4 ** random.integers(0, 5)
    matrix = (random.normal(size=(rows, 5)) * steps).round() / steps
    target = np.sin(matrix[:, 0]) + matrix[:, 1] * matrix[:, 2] + random.normal(0, 0.3, rows)
    matrix[:, :2][random.random((rows, 2)) < missing] = np.nan
    return matrix, target


@pytest.mark.parametrize("seed", range(6))
def test_predictions_match_both_libraries_with_missing_values(seed):
    matrix, target = data(seed)
    depth = 1 + seed * 7 // 5
    unseen = data(seed + 100, rows=17_003 if seed == 0 else 301)[0]
    unseen[::7, 3] = np.nan
    regressor = HistGradientBoostingRegressor(
        max_iter=15, max_depth=depth, max_leaf_nodes=None, min_samples_leaf=1
    ).fit(matrix, target)
    options = {"max_depth": depth, "num_leaves": 256, "min_data_in_leaf": 1, "verbose": -1}
    booster = lightgbm.train(options, lightgbm.Dataset(matrix, target), 15)

    np.testing.assert_allclose(trees_of_sklearn(regressor).score(unseen), regressor.predict(unseen))
    trees = trees_of_lightgbm(booster.model_to_string())
    expected = [booster.predict(unseen, num_iteration=count) for count in (4, 15)]
    np.testing.assert_allclose(trees.staged_scores(unseen, [4, 15]), expected, atol=1e-12)
    np.testing.assert_allclose(trees.first(4).score(unseen), expected[0], atol=1e-12)
    gains = np.bincount(trees.feature[trees.feature >= 0], trees.gain[trees.feature >= 0], 5)
    np.testing.assert_allclose(gains, booster.feature_importance("gain"), rtol=1e-4)
    assert trees.is_sound(5)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_papers_presets_grow_past_the_libraries_31_leaves(engine):
    matrix, target = data(0, missing=0)
    sample = Sample(matrix, target, np.ones(600), np.zeros(600), np.zeros(5, dtype=bool))
    trees = ENGINES[engine](sample, full_trees(5, 7, 0.1), 0, Progress())
    assert len(trees.levels) == 7
    assert np.bincount(trees.tree_of_node[trees.feature < 0]).max() > 31


@pytest.mark.parametrize("engine", ENGINES)
def test_trees_learn_what_the_start_leaves_and_can_be_held_falling(engine):
    random = np.random.default_rng(0)
    matrix, start = random.random((3000, 2)), random.normal(2, 1, 3000)
    counts = random.poisson(np.exp(start + (matrix[:, 0] > 0.5) + matrix[:, 1])).astype(float)
    sample = Sample(matrix, counts, np.ones(3000), start, np.array([False, True]))
    trees = ENGINES[engine](sample, Settings("log", 80, 2, 0.2, 4, 50), 0, Progress())
    low, high, slower = trees.score(np.array([[0.2, 0.1], [0.8, 0.1], [0.8, 0.9]]))
    assert high - low == pytest.approx(1, abs=0.15)
    assert slower <= high


@pytest.mark.parametrize("engine", ENGINES)
def test_a_fit_stops_between_trees_when_cancelled(engine):
    matrix, target = data(0)
    sample = Sample(matrix, target, np.ones(600), np.zeros(600), np.zeros(5, dtype=bool))
    asked = []
    progress = Progress(is_cancelled=lambda: asked.append(1) or len(asked) > 3)
    with pytest.raises(Cancelled):
        ENGINES[engine](sample, full_trees(1000, 4, 0.1), 0, progress)
    assert len(asked) == 4
