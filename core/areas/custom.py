"""A variable of the user's own, from any layer."""

import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..preparation import COLUMN, Preparation
from ..progress import Progress
from ..stations import USUAL_ID_FIELDS
from ..tables import Table
from . import fields, ground, statistics
from .catchments import Catchments
from .features import Features
from .grids import Grid, summarise_grid
from .measured import Variable

RESERVED_NAMES = ("", COLUMN, "station_lon", "station_lat", "area_km2", "fid", "geom")


def require_usable_name(table: Table, name: str, progress: Progress) -> None:
    """A variable may replace an earlier one, but not what identifies or describes the stations."""
    taken = table.find(name)
    is_own = name.casefold() in map(str.casefold, Preparation.of(table).variables)
    if name.casefold() in RESERVED_NAMES or (
        taken
        and not is_own
        and (
            name.casefold() in USUAL_ID_FIELDS
            or not pd.api.types.is_numeric_dtype(table.rows[taken])
        )
    ):
        raise RidershedError(
            tr(
                "The variable cannot be called '{name}', as the catchments need that field. "
                "Choose another NAME.",
                name=name,
            )
        )
    if taken and not is_own:
        progress.warn(tr("The new variable replaces field '{field}' in the output.", field=taken))


def from_features(
    catchments: Catchments, layer: Features, statistic: str, field: str, progress: Progress
) -> Variable:
    if statistic in ("distinct", "sum", "mean"):
        return _from_field(catchments, layer, statistic, field, progress)
    if field:
        progress.warn(
            tr(
                "Field '{field}' is not used by the statistic '{statistic}'.",
                field=field,
                statistic=statistic,
            )
        )
    if statistic == "length":
        return Variable(statistics.length_km(catchments, layer, progress), "length", "total", "km")
    if statistic == "area":
        return Variable(statistics.area_km2(catchments, layer, progress), "area", "total", "km²")
    # A line is counted in every catchment that it meets, so such counts do not add up.
    kind = "other" if ground.LINE in layer.whole.dimensions else "total"
    return Variable(statistics.count(catchments, layer, progress), "count", kind)


def from_grid(catchments: Catchments, grid: Grid, statistic: str, progress: Progress) -> Variable:
    if statistic not in ("sum", "mean"):
        raise RidershedError(tr("For a raster, set STATISTIC to 'sum' or 'mean'."))
    values = summarise_grid(catchments, grid, statistic, progress)
    return Variable(values, statistic, "total" if statistic == "sum" else "other")


def _from_field(
    catchments: Catchments, layer: Features, statistic: str, field: str, progress: Progress
) -> Variable:
    if not field:
        raise RidershedError(
            tr("The statistic '{statistic}' needs a field. Choose FIELD.", statistic=statistic)
        )
    field = fields.require(layer, field, (), "FIELD", progress)
    if statistic == "distinct":
        texts = layer.texts(field)
        sets = {text: frozenset([text.casefold()] if text else []) for text in set(texts)}
        values = statistics.distinct(catchments, layer, [sets[text] for text in texts], progress)
    else:
        summarise = statistics.total if statistic == "sum" else statistics.mean
        values = summarise(catchments, layer, layer.numbers(field), progress)
    return Variable(values, statistic, "total" if statistic == "sum" else "other")
