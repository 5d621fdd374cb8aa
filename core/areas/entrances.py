"""Which station each entrance belongs to."""

import numpy as np

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from . import fields


def stations_of_entrances(
    stations: Stations, entrances: Table, field: str, progress: Progress
) -> np.ndarray:
    """The row of each entrance's station, or -1."""
    best_first = sorted(
        filter(entrances.find, fields.STATION),
        key=lambda name: -(stations.positions(entrances.texts(name)) >= 0).sum(),
    )
    field = fields.require(
        entrances, field, best_first or fields.STATION, "ENTRANCE_STATION", progress
    )
    names = entrances.texts(field)
    rows = stations.positions(names)
    unknown = listing(dict.fromkeys(name or "NULL" for name in names[rows < 0]))
    if (rows < 0).all():
        raise RidershedError(
            tr(
                "Field '{field}' of {layer} names no station: it holds {values}, and the stations "
                "are {stations}. Choose fields that hold the same ids.",
                field=field,
                layer=entrances.name,
                values=unknown,
                stations=listing(stations.ids, 4),
            )
        )
    if (rows < 0).any():
        progress.warn(
            tr(
                "{count} entrances are left out, as their stations are not in the layer: {names}.",
                count=(rows < 0).sum(),
                names=unknown,
            )
        )
    return rows
