"""Styles of ridership and of flow lines."""

import pandas as pd

from ...core import labels
from .delivery import Style
from .symbols import named_styles, sequential


def ridership_style(ridership: pd.DataFrame) -> Style:
    """Stations by their entries and exits: all day, with a style for each period."""
    *periods, all_day = [name for name in ridership.columns if name.endswith("_total")]
    covered = [name for name in [all_day, *periods] if ridership[name].notna().any()]
    return named_styles(
        {labels.title(name): sequential(name, ridership[name].to_numpy()) for name in covered}
    )
