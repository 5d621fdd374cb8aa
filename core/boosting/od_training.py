"""Models of the flow between each ordered pair of stations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..preparation import Preparation
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from . import inputs
from .engines import resolve_engine
from .learner import Learner
from .model import Model, train_model
from .observed_flows import daily_factor, flow_targets, observed_flows
from .settings import RECOMMENDED_FOR_PAIRS, SUZHOU
from .training import Validated, draw_folds

MOST_STATIONS = 1000
RECIPES = {recipe.name: recipe for recipe in (RECOMMENDED_FOR_PAIRS, SUZHOU)}


def train_od(
    stations: Stations,
    variables: Sequence[str],
    flows: Table,
    targets: Sequence[str],
    pairs: Table | None,
    preset: str,
    engine: str,
    seed: int,
    progress: Progress,
) -> tuple[Model, pd.DataFrame]:
    """The model, and every pair's observed, fitted and held-out flows."""
    require_size_within_limit(stations)
    recipe, engine = RECIPES[preset], resolve_engine(engine)
    names = flow_targets(flows, targets)
    observed = observed_flows(flows, names, stations, progress)
    plain = inputs.plain_design(stations, variables, [], progress)
    rail = inputs.no_pair_variables(len(stations))
    if pairs is not None:
        rail = inputs.rail_variables(pairs, stations)
    elif not recipe.follows_paper:
        progress.warn(
            tr("No pairs table was given, so straight distance stands in for travel time.")
        )
    travel = inputs.with_geometry_of_pairs(rail, stations.lonlat)
    gravity = replace(plain, pairs=travel if pairs is None else rail)
    design = replace(plain, pairs=inputs.no_pair_variables(len(stations)))
    if not recipe.follows_paper:
        design = replace(inputs.with_spacing(plain, stations), pairs=travel)

    learners = [
        Learner(design, name, observed[name].to_numpy(), recipe, engine, seed, progress)
        for name in names
    ]
    # All periods share their folds, so that one pair of columns describes them.
    draws = draw_folds(design, observed.notna().any(axis=1).to_numpy(), flows.name, seed, 1)
    model, validated = train_model(
        learners, dict.fromkeys(names, draws), gravity, Preparation.of(stations), progress
    )
    model = replace(model, daily_factor=daily_factor(flows, names))
    return model, _predictions(model, validated, draws[0])


def require_size_within_limit(stations: Stations) -> None:
    if len(stations) > MOST_STATIONS:
        raise RidershedError(
            tr(
                "{layer} has {count} stations; a model of pairs takes at most {limit}. "
                "Select one network, or train a station model.",
                layer=stations.name,
                count=len(stations),
                limit=MOST_STATIONS,
            )
        )


def _predictions(model: Model, validated: dict[str, Validated], folds: np.ndarray) -> pd.DataFrame:
    origin, destination = folds[model.design.ends].T
    table = model.design.pair_names().assign(
        origin_fold=origin + 1, destination_fold=destination + 1
    )
    for name, result in validated.items():
        table[name] = model.targets[name].observed
        table[f"{name}_fitted"] = result.fitted
        table[f"{name}_random"] = result.random
        table[f"{name}_new_origin"], table[f"{name}_new_destination"] = result.held_out[0].predicted
    return table[(origin >= 0) & (destination >= 0)].reset_index(drop=True)
