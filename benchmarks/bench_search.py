"""The Suzhou search and the whole Singapore study, against BayesSearchCV on LightGBM."""

import tempfile
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit
from skopt import BayesSearchCV
from skopt.space import Categorical, Integer
from skopt.utils import cook_estimator

from ..core.boosting.bayesian import search
from ..core.boosting.design import Design
from ..core.boosting.folds import random_folds
from ..core.boosting.inputs import no_pair_variables
from ..core.boosting.learner import Learner
from ..core.boosting.observed_flows import observed_flows
from ..core.boosting.settings import SUZHOU
from ..core.progress import Progress
from ..core.stations import Stations
from ..core.tables import Table
from . import singapore
from .measuring import Row, measure_algorithm, timed

VARIABLES = [
    *("population_density", "poi_shopping", "poi_food_and_beverage", "poi_education"),
    *("poi_life_service", "land_use_mix", "bus_stops", "bike_docks", "degree", "closeness"),
]
"""Singapore's nearest to the paper's ten."""


def morning_peak(folder: Path, engine: str) -> Learner:
    rows = singapore.table(folder / "measured.gpkg")
    stations = Stations.identify(Table("", rows), "name", None, Progress())
    flows = Table("", singapore.table(folder / "flows.gpkg"))
    observed = observed_flows(flows, ["am"], stations, Progress())["am"].to_numpy()
    design = Design(rows[VARIABLES].astype(float), stations.lonlat, no_pair_variables(len(rows)))
    return Learner(design, "am", observed, SUZHOU, engine, 0, Progress())


def rival_search(learner: Learner, folds: np.ndarray) -> float:
    space = {
        "learning_rate": Categorical([0.01, 0.02]),
        "max_depth": Integer(4, 8),
        "n_estimators": Integer(200, 1000),
    }
    process = cook_estimator("GP", space=list(space.values()), random_state=0)
    rows = learner.trainable
    rival = BayesSearchCV(
        lightgbm.LGBMRegressor(num_leaves=256, min_child_samples=1, n_jobs=1, verbose=-1),
        space,
        optimizer_kwargs={"base_estimator": process},
        n_iter=50,
        cv=PredefinedSplit(folds[rows]),
        n_jobs=-1,
        refit=False,
        random_state=0,
    )
    return rival.fit(pd.DataFrame(learner.design.matrix[rows]), learner.observed[rows]).best_score_


def our_search(learner: Learner, folds: np.ndarray) -> Row:
    seconds, found = timed(lambda: search(learner, folds, Progress()))
    return {
        "job": f"search, {learner.engine}",
        "seconds": seconds,
        "r2": found.table["held_out"].max(),
    }


def whole_study(folder: Path) -> Row:
    tables = (
        "scores",
        "importance",
        "curves",
        "thresholds",
        "effects",
        "catchments",
        "predictions",
    )
    study = measure_algorithm(
        "ridershed:odstudy",
        STATIONS=singapore.layer("stations"),
        LINKS=singapore.layer("lines"),
        INPUT=singapore.fare_file(),
        **singapore.fare_inputs(),
        **singapore.land_use(),
        model=folder / "model.ridershed",
        report=folder / "report.html",
        **{name: folder / f"study_{name}.gpkg" for name in tables},
    )
    return {"job": "odstudy, three periods", "seconds": study.seconds, "gb": study.peak_gb}


def run() -> list[Row]:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        singapore.import_flows(folder)
        singapore.measure(folder, singapore.layer("stations"), singapore.layer("lines"))
        learners = [morning_peak(folder, engine) for engine in ("lightgbm", "sklearn")]
        folds = random_folds(len(learners[0].design), 0)
        rows = [whole_study(folder), *(our_search(learner, folds) for learner in learners)]
    seconds, r2 = timed(lambda: rival_search(learners[0], folds))
    rows.append({"job": "BayesSearchCV", "seconds": seconds, "r2": r2})
    return [row | {"rival_over_this": seconds / row["seconds"]} for row in rows]
