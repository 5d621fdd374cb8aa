"""The style of a forecast's stations."""

import pandas as pd

from ...core import labels
from . import symbols
from .delivery import Style


def forecast_style(stations: pd.DataFrame, column: str) -> Style:
    """The change first, on a scale set by the existing stations, and then the forecast itself."""
    change = f"{column}_change"
    existing = stations.loc[~stations["is_new"] | stations["is_new"].all(), change].to_numpy()
    return symbols.named_styles(
        {
            labels.title(change): symbols.diverging(change, existing),
            labels.title(column): symbols.sequential(column, stations[column].to_numpy()),
        }
    )
