"""A flows table as one value for each ordered pair: 0 where no one travelled, NaN where unknown."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from ..variables import ID_OR_COORDINATE
from .design import off_diagonal
from .inputs import RAIL_VARIABLES

WHOLE_DAY = "all_day"
NOT_FLOWS = ("origin", "destination", *RAIL_VARIABLES)


def flow_targets(flows: Table, requested: Sequence[str]) -> list[str]:
    """The requested columns; if none, each period that has data, or else the whole day."""
    if requested:
        return list(dict.fromkeys(flows.field(name) for name in requested))
    columns = [
        name
        for name in flows.rows.columns
        if name.casefold() not in NOT_FLOWS
        and not ID_OR_COORDINATE.fullmatch(name.casefold())
        and pd.to_numeric(flows.rows[name], errors="coerce").gt(0).any()
    ]
    if not columns:
        raise RidershedError(
            tr(
                "{layer} has no field with passengers. Use the output of an importer, or choose "
                "the targets.",
                layer=flows.name,
            )
        )
    return [name for name in columns if name.casefold() != WHOLE_DAY] or columns


def daily_factor(flows: Table, targets: Sequence[str]) -> float | None:
    if not flows.find(WHOLE_DAY):
        return None
    modelled = sum(np.nansum(flows.numbers(name)) for name in targets)
    return float(np.nansum(flows.numbers(WHOLE_DAY)) / modelled) or None


def observed_flows(
    flows: Table, targets: Sequence[str], stations: Stations, progress: Progress
) -> pd.DataFrame:
    """A pair that the table lacks is 0 if both its stations have records, and else unknown."""
    origin, destination = _match_ends(flows, stations, progress)
    used = (origin >= 0) & (destination >= 0) & (origin != destination)
    origin, destination, count = origin[used], destination[used], len(stations)
    _require_one_row_a_pair(flows, stations, origin, destination)

    values = {name: _passengers(flows, name, used) for name in targets}
    columns = [*values.values()]
    if flows.find(WHOLE_DAY):
        columns.append(flows.numbers(WHOLE_DAY)[used])
    travelled = (np.array(columns) > 0).any(axis=0)
    recorded = np.isin(np.arange(count), [origin[travelled], destination[travelled]])
    if not recorded.all():
        progress.warn(
            tr(
                "Left out of training, having no record at all: {stations}.",
                stations=listing(stations.ids[~recorded], 30),
            )
        )
    observed = {}
    for name, passengers in values.items():
        square = np.zeros((count, count))
        square[origin, destination] = passengers
        square[~recorded] = square[:, ~recorded] = np.nan
        observed[name] = off_diagonal(square)
    return pd.DataFrame(observed)


def _match_ends(flows: Table, stations: Stations, progress: Progress) -> list[np.ndarray]:
    names = [flows.texts(end) for end in ("origin", "destination")]
    ends = [stations.positions(column) for column in names]
    unmatched = (ends[0] < 0) | (ends[1] < 0)
    strangers = pd.unique(np.concatenate(names)[np.concatenate(ends) < 0])
    if unmatched.all():
        raise RidershedError(
            tr(
                "No pair in {flows} matches the stations. It names {names}, while field '{field}' "
                "of {layer} holds {ids}. Choose the station id field that the flows use.",
                flows=flows.name,
                names=listing(strangers, 3),
                field=stations.id_field,
                layer=stations.name,
                ids=listing(stations.ids, 3),
            )
        )
    if unmatched.any():
        progress.warn(
            tr(
                "{count} rows of the flows were left out, as the station layer lacks: {names}.",
                count=f"{unmatched.sum():,}",
                names=listing(strangers),
            )
        )
    if loops := int(((ends[0] == ends[1]) & ~unmatched).sum()):
        progress.warn(
            tr("{count} rows of the flows start and end at one station: left out.", count=loops)
        )
    return ends


def _require_one_row_a_pair(
    flows: Table, stations: Stations, origin: np.ndarray, destination: np.ndarray
) -> None:
    repeated = np.flatnonzero(pd.Index(origin * len(stations) + destination).duplicated())
    if len(repeated):
        raise RidershedError(
            tr(
                "{layer} has several rows for one pair, such as {origin} to {destination}. "
                "Combine them with 'Import counted flows' first.",
                layer=flows.name,
                origin=stations.ids[origin[repeated[0]]],
                destination=stations.ids[destination[repeated[0]]],
            )
        )


def _passengers(flows: Table, name: str, rows: np.ndarray) -> np.ndarray:
    values = flows.numbers(name)[rows]
    if (values < 0).any() or not (values > 0).any():
        raise RidershedError(
            tr(
                "Field '{field}' of {layer} is empty, all zero or has negative values, so it is "
                "no flow of passengers. Correct it, or choose other targets.",
                field=name,
                layer=flows.name,
            )
        )
    return values
