"""SHAP and partial dependence of 968 trees on 20 variables, against the fastest rivals."""

import io
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import lightgbm
import numpy as np

from ..core.boosting.engines import trees_of_lightgbm
from ..core.boosting.fit import Fit
from ..core.boosting.settings import full_trees
from ..core.explain.dependence import Dependence
from ..core.explain.shapley import shap_values
from ..core.progress import Progress, thread_count
from .measuring import Row, measure_command, timed

TREES, VARIABLES, TRAINING_ROWS = 968, 20, 10_000
GRID = np.linspace(-1.645, 1.645, 100)
SLOW_RIVAL_ROWS = 200
"""shap's time is proportional to the rows explained, so it explains these and is scaled up."""


def sample(rows: int) -> tuple[np.ndarray, np.ndarray]:
    generator = np.random.default_rng(rows)
    x = generator.normal(size=(rows, VARIABLES))
    signal = np.sin(x[:, :10]).sum(axis=1) + x[:, 0] * x[:, 1] + 0.3 * (x[:, 10:] > 0).sum(axis=1)
    return x, signal + generator.normal(size=rows)


def grow(depth: int) -> tuple[lightgbm.Booster, Fit]:
    options = {"max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 1, "verbose": -1}
    data = lightgbm.Dataset(*sample(TRAINING_ROWS))
    booster = lightgbm.train(options | {"learning_rate": 0.02}, data, TREES)
    trees = trees_of_lightgbm(booster.model_to_string())
    return booster, Fit(full_trees(TREES, depth, 0.02), np.ones(1), 0, None, trees, np.zeros(0))


def all_curves(fit: Fit, x: np.ndarray) -> list[np.ndarray]:
    dependence = Dependence(fit, x, Progress())
    return [dependence.curve(feature, GRID) for feature in range(VARIABLES)]


def shap_rivals(booster: lightgbm.Booster, depth: int) -> dict[str, float]:
    import pandas as pd
    import shap
    import xgboost
    from woodelf import WoodelfExplainer

    x, y = sample(TRAINING_ROWS)
    data = xgboost.DMatrix(x, y)
    options = {"max_depth": depth, "eta": 0.02, "min_child_weight": 0, "nthread": thread_count()}
    rival, table = (
        xgboost.train(options, data, TREES),
        pd.DataFrame(x, columns=booster.feature_name()),
    )
    by_paths = shap.TreeExplainer(booster, feature_perturbation="tree_path_dependent")
    few = timed(lambda: by_paths.shap_values(x[:SLOW_RIVAL_ROWS]))[0]
    return {
        "shap_s": few * len(x) / SLOW_RIVAL_ROWS,
        "xgboost_s": timed(lambda: rival.predict(data, pred_contribs=True))[0],
        "woodelf_s": timed(lambda: WoodelfExplainer(booster, table).shap_values(table))[0],
    }


def brute_seconds(booster: lightgbm.Booster, x: np.ndarray) -> float:
    """scikit-learn's brute force costs the same at every value, so 5 stand for all 2,000."""
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.inspection import partial_dependence

    class Fitted(RegressorMixin, BaseEstimator):
        def __sklearn_is_fitted__(self) -> bool:
            return True

        def fit(self, *_: Any) -> None:
            """Fitted already."""

        def predict(self, rows: np.ndarray) -> np.ndarray:
            return booster.predict(rows)

    values = {0: GRID[::20]}
    seconds = timed(
        lambda: partial_dependence(Fitted(), x, [0], custom_values=values, method="brute")
    )
    return seconds[0] * 20 * VARIABLES


def compare(depth: int) -> Row:
    (booster, fit), x = grow(depth), sample(TRAINING_ROWS)[0]
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        rivals, brute = shap_rivals(booster, depth), brute_seconds(booster, x)
    ours = timed(lambda: shap_values(fit, x, Progress()), 2)[0]
    curves = timed(lambda: all_curves(fit, x), 2)[0]
    return {
        "rows": len(x),
        "depth": depth,
        "ours_s": ours,
        **rivals,
        "shap_ratio": min(rivals.values()) / ours,
        "curves_s": curves,
        "brute_s": brute,
        "curves_ratio": brute / curves,
    }


def run() -> list[Row]:
    warnings.simplefilter("ignore")
    rows = [compare(6), compare(8)]
    for depth in (6, 8):
        alone = measure_command(sys.executable, "-m", __name__, str(depth))
        ours, curves = map(float, alone.output.split())
        rows.append(
            {
                "rows": 250_000,
                "depth": depth,
                "ours_s": ours,
                "curves_s": curves,
                "gb": alone.peak_gb,
            }
        )
    return rows


if __name__ == "__main__":
    model, large = grow(int(sys.argv[1]))[1], sample(250_000)[0]
    print(timed(lambda: shap_values(model, large, Progress()))[0])
    print(timed(lambda: all_curves(model, large))[0])
