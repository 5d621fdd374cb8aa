"""Outputs that the algorithms of boosted models share."""

import numpy as np
import pandas as pd
import shapely
from qgis.core import Qgis

from ..core.boosting.model import Model
from ..core.boosting.model_file import model_bytes
from .job import Job
from .layers.layer import Layer


def write_model(job: Job, model: Model) -> None:
    job.outputs.file("MODEL", model_bytes(model))
    job.outputs.layer("SCORES", model.scores)
    if job.outputs.wanted("REPORT"):
        from ..core.report.model_sections import training_report

        job.outputs.report(lambda: training_report(model))


def station_points(rows: pd.DataFrame, lonlat: np.ndarray) -> Layer:
    return Layer.geographic(rows, shapely.points(lonlat), Qgis.WkbType.Point)
