"""Styles of the rail network's stations, links and loads."""

import pandas as pd

from ...core import labels
from .delivery import Style
from .symbols import named_styles, sequential


def centralities(variables: pd.DataFrame) -> Style:
    shown = ("closeness", "closeness_km", "betweenness", "mean_minutes")
    return named_styles(
        {labels.title(name): sequential(name, variables[name].to_numpy()) for name in shown}
    )
