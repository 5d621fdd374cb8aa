"""The two libraries that grow trees. Each fit is converted to `Trees` at once."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .settings import Settings
from .trees import LEAF, Trees


@dataclass(frozen=True)
class Sample:
    """Rows to learn from. The trees model what `start`, a raw score, leaves unexplained."""

    matrix: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    start: np.ndarray
    falling: np.ndarray
    """Which features may only lower the score."""


Engine = Callable[[Sample, Settings, int, Progress], Trees]


def resolve_engine(name: str) -> str:
    """`lightgbm` or `sklearn`; `auto` is the first where it imports."""
    if name == "sklearn":
        return name
    try:
        importlib.import_module("lightgbm")
    except (ImportError, OSError) as error:  # OSError: macOS without libomp
        if name == "auto":
            return "sklearn"
        raise RidershedError(
            tr(
                "LightGBM cannot be loaded ({cause}). Run 'Install dependencies', or choose the "
                "sklearn engine.",
                cause=error,
            )
        ) from error
    return "lightgbm"


def grow_with_lightgbm(sample: Sample, settings: Settings, seed: int, progress: Progress) -> Trees:
    import lightgbm

    options = {
        "objective": "poisson" if settings.link == "log" else "regression",
        "learning_rate": settings.rate,
        "max_depth": settings.depth,
        "num_leaves": settings.leaves,
        "min_data_in_leaf": _smallest_leaf(sample, settings),
        # Columns that a whole tree skips cost no histograms, so half the draw is made by tree.
        "feature_fraction": settings.column_share**0.5,
        "feature_fraction_bynode": settings.column_share**0.5,
        "max_bin": settings.bins,
        "min_data_in_bin": 1,
        "poisson_max_delta_step": 0.1,
        "monotone_constraints": (-sample.falling.astype(int)).tolist(),
        # One thread a fit: fits run side by side, and the result is the same on any machine.
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "feature_pre_filter": False,
        "seed": seed,
        "verbose": -1,
    }
    if not sample.falling.any():
        del options["monotone_constraints"]
    data = lightgbm.Dataset(
        sample.matrix, sample.target, weight=sample.weight, init_score=sample.start, params=options
    )
    booster = lightgbm.Booster(options, data)
    for _ in range(settings.trees):
        progress.check()
        booster.update()
    return trees_of_lightgbm(booster.model_to_string())


def trees_of_lightgbm(model_text: str) -> Trees:
    def field(name: str, dtype: type = np.intp) -> np.ndarray:
        return np.array(" ".join(re.findall(f"\n{name}=(.*)", model_text)).split(), dtype=dtype)

    leaf_counts = field("num_leaves")
    split_counts = leaf_counts - 1
    sizes = split_counts + leaf_counts
    roots = np.cumsum(sizes) - sizes
    # LightGBM numbers a tree's splits and its leaves apart; here the leaves follow the splits.
    is_split = np.arange(sizes.sum()) < np.repeat(roots + split_counts, sizes)
    root, first_leaf = np.repeat([roots, roots + split_counts], split_counts, axis=1)

    def at_splits(values: np.ndarray, fill: float = 0) -> np.ndarray:
        nodes = np.full(len(is_split), fill, dtype=values.dtype)
        nodes[is_split] = values
        return nodes

    def children(name: str) -> np.ndarray:
        child = field(name)
        return at_splits(np.where(child >= 0, root + child, first_leaf + ~child))

    threshold, decision = field("threshold", float), field("decision_type")
    # A feature with no missing value in training has its missing values read as 0.
    saw_missing = decision & 0b1100 != 0
    value = np.zeros(len(is_split))
    value[~is_split] = field("leaf_value", float)
    return Trees(
        roots=roots,
        feature=at_splits(field("split_feature"), LEAF),
        threshold=at_splits(threshold),
        missing_left=at_splits(np.where(saw_missing, decision & 0b10 != 0, threshold >= 0)),
        left=children("left_child"),
        right=children("right_child"),
        value=value,
        gain=at_splits(field("split_gain", float)),
    )


def grow_with_sklearn(sample: Sample, settings: Settings, seed: int, progress: Progress) -> Trees:
    from sklearn.ensemble import HistGradientBoostingRegressor

    def check_for_cancel(*_: object, sample_weight: object = None) -> float:
        progress.check()
        return 0.0

    # scikit-learn takes no starting score, but these targets and weights come to the same.
    if settings.link == "log":
        target, weight = sample.target / np.exp(sample.start), sample.weight * np.exp(sample.start)
    else:
        target, weight = sample.target - sample.start, sample.weight
    regressor = HistGradientBoostingRegressor(
        loss="poisson" if settings.link == "log" else "squared_error",
        learning_rate=settings.rate,
        max_iter=settings.trees,
        max_depth=settings.depth,
        max_leaf_nodes=settings.leaves,
        min_samples_leaf=_smallest_leaf(sample, settings),
        max_features=settings.column_share,
        max_bins=settings.bins,
        monotonic_cst=-sample.falling.astype(int),
        # The scorer is the only hook between trees. With this patience it never stops a fit.
        early_stopping=True,
        scoring=check_for_cancel,
        validation_fraction=None,
        n_iter_no_change=settings.trees + 1,
        random_state=seed,
    )
    # It refuses a column with no value at all, which a fold can have.
    matrix = np.where(np.isnan(sample.matrix).all(axis=0), 0.0, sample.matrix)
    regressor.fit(matrix, target, None if (weight == 1).all() else weight)
    return trees_of_sklearn(regressor)


def trees_of_sklearn(regressor: Any) -> Trees:
    """A fitted `HistGradientBoostingRegressor`, with its baseline folded into the first tree."""
    tables = [predictor.nodes for (predictor,) in regressor._predictors]
    sizes = np.array([len(table) for table in tables])
    roots = np.cumsum(sizes) - sizes
    nodes, root = np.concatenate(tables), np.repeat(roots, sizes)
    is_leaf = nodes["is_leaf"].astype(bool)
    baseline = np.where(root == 0, regressor._baseline_prediction.item(), 0)
    return Trees(
        roots=roots,
        feature=np.where(is_leaf, LEAF, nodes["feature_idx"].astype(np.intp)),
        threshold=nodes["num_threshold"].copy(),
        missing_left=nodes["missing_go_to_left"].astype(bool),
        left=root + nodes["left"],
        right=root + nodes["right"],
        value=np.where(is_leaf, nodes["value"] + baseline, 0),
        gain=np.where(is_leaf, 0, nodes["gain"]),
    )


def _smallest_leaf(sample: Sample, settings: Settings) -> int:
    """A small network has too few rows for the usual leaves."""
    return max(min(settings.smallest_leaf, len(sample.target) // (2 * settings.leaves)), 1)


ENGINES: dict[str, Engine] = {"lightgbm": grow_with_lightgbm, "sklearn": grow_with_sklearn}
