"""The scores table, shared by every kind of model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy
from sklearn import metrics

SMALLEST_PREDICTION = 0.001
COLUMNS = (
    *("target", "model", "validation", "n", "r2", "d2", "cpc", "mae", "mse", "rmse"),
    *("adj_r2", "aicc", "station_error", "station_error_p90", "station_bias"),
    *("coverage80", "interval_score80"),
)


def row_losses(observed: np.ndarray, predicted: np.ndarray, link: str) -> np.ndarray:
    """Each row's Poisson deviance or squared error. scikit-learn gives only their means."""
    if link != "log":
        return (observed - predicted) ** 2
    predicted = np.maximum(predicted, SMALLEST_PREDICTION)
    return 2 * (xlogy(observed, observed) - observed * np.log(predicted) - observed + predicted)


def accuracy(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """R², MAE, MSE and RMSE; and for counts D² (of Poisson deviance) and the common part, CPC."""
    mse = metrics.mean_squared_error(observed, predicted)
    scores = {
        "n": len(observed),
        "r2": metrics.r2_score(observed, predicted),
        "mae": metrics.mean_absolute_error(observed, predicted),
        "mse": mse,
        "rmse": np.sqrt(mse),
    }
    if (observed >= 0).all() and np.ptp(observed) > 0:
        floored = np.maximum(predicted, SMALLEST_PREDICTION)
        scores["d2"] = metrics.d2_tweedie_score(observed, floored, power=1)
        scores["cpc"] = 2 * np.minimum(observed, floored).sum() / (observed.sum() + floored.sum())
    return scores


def station_errors(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Errors in held-out stations' totals, as shares: 0.25 is 25%. Bias is that of their sum."""
    if not (observed >= 0).all() or not observed.any():
        return {}
    served = observed > 0
    errors = np.abs(predicted[served] / observed[served] - 1)
    return {
        "station_error": float(np.median(errors)),
        "station_error_p90": float(np.quantile(errors, 0.9)),
        "station_bias": predicted.sum() / observed.sum() - 1,
    }


def adjusted_r2(r2: float, count: int, variables: float) -> float:
    return 1 - (1 - r2) * (count - 1) / (count - variables - 1) if count > variables + 1 else np.nan


def scores_table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """One row for each target, model and validation; what a row lacks is NULL."""
    table = pd.DataFrame(rows).reindex(columns=COLUMNS)
    return table.astype({"n": int} | dict.fromkeys(COLUMNS[4:], float))
