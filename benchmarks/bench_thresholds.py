"""Whether intervals hold a planted threshold, and an idle variable stays quiet, in 40 cities."""

import numpy as np
import pandas as pd

from ..core.boosting.model import Model
from ..core.boosting.od_training import train_od
from ..core.boosting.station_training import train_stations
from ..core.demo import planted
from ..core.demo.tables import demo_tables
from ..core.explain.explanation import explain_model
from ..core.progress import Progress
from ..core.stations import Stations
from ..core.tables import Table
from .measuring import Row

SEEDS = range(100, 140)
VARIABLES = [
    *(planted.THRESHOLD_VARIABLE, planted.HOME_VARIABLE, planted.WORK_VARIABLE),
    *(planted.NO_EFFECT_VARIABLE, "poi_residential", "poi_industrial", "poi_public_service"),
    *("land_use_mix", "degree", "closeness"),
]


def train_both(seed: int) -> dict[str, Model]:
    rows, pairs, flows = demo_tables(seed)
    rows["am_in"] = rows["name"].map(flows.groupby("origin")["am"].sum())
    lonlat, quiet = rows[["station_lon", "station_lat"]].to_numpy(), Progress()
    stations = Stations.identify(Table("", rows), "name", lonlat, quiet)
    options = "recommended", "auto", seed
    tables = Table("", flows), ["am"], Table("", pairs)
    return {
        "flows": train_od(stations, VARIABLES, *tables, *options, quiet)[0],
        "stations": train_stations(stations, VARIABLES, ["am_in"], *options, False, quiet)[0],
    }


def outcomes(model: Model) -> list[Row]:
    """One for each side. A threshold that is not found counts as not held."""
    explanation = explain_model(model, Progress())
    found = explanation.thresholds.query("variable == @planted.THRESHOLD_VARIABLE")
    idle = explanation.importance.query("variable == @planted.NO_EFFECT_VARIABLE")
    span = np.ptp(model.design.stations[planted.THRESHOLD_VARIABLE])
    return [
        {
            "found": len(own) > 0,
            "held": ((own["low"] <= planted.THRESHOLD) & (own["high"] >= planted.THRESHOLD)).any(),
            "width": (own["high"] - own["low"]).max() / span,
            "false_finding": idle["confirmed"].any(),
        }
        for own in (found[found["side"] == side] for side in model.design.sides)
    ]


def run() -> list[Row]:
    trials = pd.DataFrame(
        {"model": kind, **outcome}
        for seed in SEEDS
        for kind, model in train_both(seed).items()
        for outcome in outcomes(model)
    )
    summary = trials.groupby("model").agg(
        found=("found", "mean"),
        interval_holds=("held", "mean"),
        median_width_of_range=("width", "median"),
        idle_variable_found=("false_finding", "mean"),
    )
    return summary.reset_index().to_dict("records")
