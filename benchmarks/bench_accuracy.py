"""The recommended flow model on Singapore's unseen stations, over three draws of the folds."""

import tempfile
from pathlib import Path

import pandas as pd

from . import singapore
from .measuring import Row

SEEDS = (201, 202, 203)
"""The recipe was chosen on other draws."""
MEASURES = ["d2", "r2", "cpc", "station_error", "station_bias", "coverage80", "interval_score80"]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = singapore.measure(folder, singapore.layer("stations"), singapore.layer("lines"))
        inputs |= {"FLOWS": singapore.import_flows(folder), "MODEL": folder / "model.ridershed"}
        results = [
            singapore.run("trainod", **inputs, SEED=seed, SCORES="memory:") for seed in SEEDS
        ]
    scores = pd.concat([singapore.table(result["SCORES"]) for result in results])
    unseen = scores[scores["validation"] == "new_station"]
    return unseen.groupby(["target", "model"])[MEASURES].mean().reset_index().to_dict("records")
