"""Passengers on each link, from the flows between stations."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..tables import Table
from ..variables import ID_OR_COORDINATE
from .fields import filled_texts
from .rail import RailNetwork, unknown_stations
from .routes import Routes

PASSENGER_KM = "_passenger_km"
KEYS = ("fid", "origin", "destination")
# The ends of intervals, ratios and percentages do not add up along a link.
NOT_A_FLOW = re.compile(
    r"(from|to|origin|destination)(_.+)?|line|km|minutes|transfers|fold"
    r"|.+_((low|high)\d\d|ratio|percent|pct|share)"
)


def flow_fields(flows: Table, requested: Sequence[str], progress: Progress) -> list[str]:
    """The fields to load: those requested, or else every one that counts passengers."""
    fields = [flows.field(name) for name in requested] or [
        name
        for name, column in flows.rows.items()
        if not NOT_A_FLOW.fullmatch(name.strip().casefold())
        and not ID_OR_COORDINATE.fullmatch(name.strip().casefold())
        and _starts_with_numbers(column)
    ]
    if not fields or not len(flows):
        raise RidershedError(
            tr(
                "{layer} holds no numbers of passengers. Choose the flows that an import or a "
                "forecast wrote.",
                layer=flows.name,
            )
        )
    progress.info(tr("Flows loaded on the links: {fields}.", fields=", ".join(fields)))
    others = [name for name in flows.rows if name not in fields and name.casefold() not in KEYS]
    if others and not requested:
        progress.info(
            tr("Not loaded, as they do not count passengers: {fields}.", fields=listing(others, 30))
        )
    return list(dict.fromkeys(fields))


def link_loads(
    network: RailNetwork, flows: Table, fields: list[str], progress: Progress
) -> pd.DataFrame:
    """Each flow field's load and passenger-km, in the order of the network's links."""
    origin, destination = (_rows(network, flows, end) for end in ("origin", "destination"))
    passengers = np.column_stack([flows.numbers(field) for field in fields])
    parts = network.parts()
    _report_unloaded(
        passengers, fields, origin == destination, parts[origin] != parts[destination], progress
    )

    routes, count = Routes.of(network), len(network.stations)
    demands = [
        csr_matrix((np.nan_to_num(column), (origin, destination)), shape=(count, routes.graph.size))
        for column in passengers.T
    ]

    def from_origins(origins: np.ndarray) -> np.ndarray:
        demand = np.stack([matrix[origins].toarray() for matrix in demands], axis=-1)
        return routes.graph.loads(routes.costs(origins), demand)[: len(network.links)]

    loads = np.sum(progress.map(from_origins, routes.graph.batches(count)), axis=0)
    loads[:, np.isnan(passengers).all(axis=0)] = np.nan
    return _link_table(network, dict(zip(fields, loads.T, strict=True)), progress)


def _starts_with_numbers(column: pd.Series) -> bool:
    """Whether a field is numeric, or is text from a CSV file that mostly looks so."""
    if pd.api.types.is_numeric_dtype(column):
        return True
    texts = [text for value in column.dropna().head(1000) if (text := str(value).strip())]
    return (
        sum(bool(re.fullmatch(r"[-+]?[\d\s.,]+([eE][-+]?\d+)?", text)) for text in texts)
        > len(texts) / 2
    )


def _rows(network: RailNetwork, flows: Table, field: str) -> np.ndarray:
    names = filled_texts(flows, field)
    rows = network.stations.positions(names)
    if (rows < 0).any():
        raise unknown_stations(flows, network.stations, names[rows < 0])
    return rows


def _report_unloaded(
    passengers: np.ndarray,
    fields: list[str],
    same_station: np.ndarray,
    no_route: np.ndarray,
    progress: Progress,
) -> None:
    def totals(rows: np.ndarray) -> str:
        return _by_field(dict(zip(fields, np.nansum(passengers[rows], axis=0), strict=True)))

    if same_station.any():
        progress.info(
            tr(
                "{count} flows start and end at one station, and load no link: {totals}.",
                count=same_station.sum(),
                totals=totals(same_station),
            )
        )
    if no_route.any():
        progress.warn(
            tr(
                "{count} flows have no route, and load no link: {totals}.",
                count=no_route.sum(),
                totals=totals(no_route),
            )
        )
    empty = np.isnan(passengers).sum(axis=0)
    if empty.any():
        counts = {field: count for field, count in zip(fields, empty, strict=True) if count}
        progress.warn(
            tr(
                "Flows that are NULL are left out of the loads: {counts}.",
                counts=_by_field(counts),
            )
        )


def _link_table(
    network: RailNetwork, loads: dict[str, np.ndarray], progress: Progress
) -> pd.DataFrame:
    links, ids = network.links, network.stations.ids
    km = links["metres"].to_numpy().round() / 1000
    travelled = {field: load * km for field, load in loads.items()}
    totals = {field: values.sum() for field, values in travelled.items()}
    progress.info(tr("Passenger-km: {totals}.", totals=_by_field(totals)))
    return pd.DataFrame(
        {
            "from_station": ids[links["start"]],
            "to_station": ids[links["end"]],
            "line": links["line"].mask(links["line"] == ""),
            "km": km,
            "minutes": links["minutes"],
            **loads,
            **{field + PASSENGER_KM: values for field, values in travelled.items()},
        }
    )


def _by_field(numbers: dict[str, float]) -> str:
    return listing((f"{field} = {number:,.0f}" for field, number in numbers.items()), 30)
