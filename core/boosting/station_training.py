"""Models of each station's entries, exits or total."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..preparation import Preparation
from ..progress import Progress
from ..stations import Stations
from ..variables import is_ridership
from . import inputs
from .design import Design
from .engines import resolve_engine
from .learner import Learner
from .model import Model, train_model
from .settings import RECOMMENDED_FOR_STATIONS, SHENZHEN, with_squared_error
from .training import draw_folds

MOST_STATIONS = 10_000
RECIPES = {recipe.name: recipe for recipe in (RECOMMENDED_FOR_STATIONS, SHENZHEN)}


def train_stations(
    stations: Stations,
    variables: Sequence[str],
    targets: Sequence[str],
    preset: str,
    engine: str,
    seed: int,
    blocked_folds: bool,
    progress: Progress,
) -> tuple[Model, pd.DataFrame]:
    """The model, and each station's fitted and held-out ridership."""
    if len(stations) > MOST_STATIONS:
        raise RidershedError(
            tr(
                "{layer} has {count} stations, more than the limit of {limit}. Select fewer.",
                layer=stations.name,
                count=len(stations),
                limit=MOST_STATIONS,
            )
        )
    names = ridership_targets(stations, targets, progress)
    plain = inputs.plain_design(stations, variables, names, progress)
    design = plain if RECIPES[preset].follows_paper else inputs.with_spacing(plain, stations)
    learners = [
        station_learner(
            design, name, _ridership(stations, name, progress), preset, engine, seed, progress
        )
        for name in names
    ]
    draws = {
        learner.target: draw_folds(
            design, learner.known, stations.name, seed, learner.recipe.repeats, blocked_folds
        )
        for learner in learners
    }
    model, validated = train_model(learners, draws, plain, Preparation.of(stations), progress)

    columns = {}
    for name, result in validated.items():
        held_out, folds = result.held_out[0].predicted[0], draws[name][0]
        columns[f"{name}_fitted"] = result.fitted
        columns[f"{name}_held_out"] = held_out
        columns[f"{name}_residual"] = model.targets[name].observed - held_out
        columns[f"{name}_fold"] = pd.Series(folds + 1, dtype="Int64").mask(folds < 0)
    daily = _daily_factor(stations, names)
    return replace(model, blocked_folds=blocked_folds, daily_factor=daily), pd.DataFrame(columns)


def station_learner(
    design: Design,
    target: str,
    observed: np.ndarray,
    preset: str,
    engine: str,
    seed: int,
    progress: Progress,
) -> Learner:
    """A learner for `training.validate`. A target with negative values gets squared error."""
    recipe = with_squared_error(RECIPES[preset]) if (observed < 0).any() else RECIPES[preset]
    return Learner(design, target, observed, recipe, resolve_engine(engine), seed, progress)


def ridership_targets(
    stations: Stations, requested: Sequence[str], progress: Progress
) -> list[str]:
    """The requested fields; if none, the entries, exits and total of the first period."""
    if requested:
        return list(dict.fromkeys(stations.field(name) for name in requested))
    fields = list(stations.rows.columns)
    ridership = [
        name for name in fields if is_ridership(name, fields) and stations.rows[name].notna().any()
    ]
    if not ridership:
        raise RidershedError(
            tr(
                "{layer} has no ridership field such as 'am_in'. Choose the targets, or start "
                "from an importer's ridership layer.",
                layer=stations.name,
            )
        )
    period = ridership[0].rpartition("_")[0]
    names = [name for name in ridership if name.rpartition("_")[0] == period]
    progress.info(tr("Targets: {fields}.", fields=", ".join(names)))
    return names


def _ridership(stations: Stations, name: str, progress: Progress) -> np.ndarray:
    values = stations.numbers(name)
    unknown = np.isnan(values)
    if len(np.unique(values[~unknown])) < 2:
        raise RidershedError(
            tr(
                "Target '{field}' of {layer} is empty or constant. Choose another target.",
                field=name,
                layer=stations.name,
            )
        )
    if unknown.any():
        progress.warn(
            tr(
                "Left out of training, having no record at all: {stations}.",
                stations=listing(stations.ids[unknown], 30),
            )
        )
    return values


def trip_targets(targets: Sequence[str]) -> list[str]:
    """The targets of a station model whose sum stands for a station's passengers."""
    totals = [name for name in targets if name.endswith("_total")]
    return totals or list(targets)


def _daily_factor(stations: Stations, targets: Sequence[str]) -> float | None:
    if not stations.find("all_day_total"):
        return None
    modelled = sum(np.nansum(stations.numbers(name)) for name in trip_targets(targets))
    return (
        float(np.nansum(stations.numbers("all_day_total")) / modelled) or None if modelled else None
    )
