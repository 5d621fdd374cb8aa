"""From a station layer to the complete rows that a regression needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..stations import USUAL_ID_FIELDS
from ..tables import Table
from ..variables import choose_variables
from .collinearity import redundant_variables
from .fits import INTERCEPT
from .places import Places

MOST_MISSING = 0.1
"""The share of stations that may be lost to gaps in variables that the user did not choose."""
SPARE_STATIONS = 5
STATIONS_PER_VARIABLE = 5


@dataclass(frozen=True)
class Sites(Table):
    """Stations that need no id: their names serve only in messages."""

    places: Places
    id_field: str
    stations: np.ndarray

    @classmethod
    def of(cls, table: Table, places: Places, id_field: str = "") -> Sites:
        usual = (found for name in USUAL_ID_FIELDS if (found := table.find(name)))
        field = table.field(id_field) if id_field else next(usual, "")
        names = table.texts(field) if field else [None] * len(table)
        stations = np.array([name or f"#{row}" for row, name in enumerate(names, 1)], object)
        return cls(table.name, table.rows, places, field, stations)

    def variables(
        self, requested: Sequence[str], targets: Sequence[str], progress: Progress
    ) -> pd.DataFrame:
        require_stations(len(self), 1, self.name)
        return choose_variables(self, requested, progress, targets, self.id_field)


@dataclass(frozen=True)
class Sample:
    target: str
    y: np.ndarray
    variables: pd.DataFrame
    """Indexed by the rows of the layer."""
    places: Places
    stations: np.ndarray

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> Sample:
        variables = self.variables.iloc[rows]
        return Sample(
            self.target, self.y[rows], variables, self.places.take(rows), self.stations[rows]
        )

    def without(self, variables: Sequence[str]) -> Sample:
        return replace(self, variables=self.variables.drop(columns=list(variables)))


def read_sample(sites: Sites, target: str, requested: Sequence[str], progress: Progress) -> Sample:
    """The stations that have everything. Variables that nobody asked for give way to stations."""
    target = sites.field(target)
    y = sites.numbers(target)
    variables = sites.variables(requested, [target], progress)
    if not requested:
        usable = np.isfinite(y) & sites.places.located
        sparse = sparse_variables(variables[usable], MOST_MISSING)
        if sparse:
            progress.warn(
                tr("Left out as empty at too many stations: {fields}.", fields=listing(sparse, 30))
            )
        variables = variables.drop(columns=sparse)
    complete = complete_rows(sites, variables.assign(**{target: y}), progress)
    require_stations(int(complete.sum()), variables.shape[1], sites.name)
    sample = Sample(target, y, variables, sites.places, sites.stations)
    sample = _without_redundancy(sample.take(np.flatnonzero(complete)), bool(requested), progress)
    _check(sample, progress)
    return sample


def sparse_variables(variables: pd.DataFrame, most_missing: float) -> list[str]:
    """The variables to give up, emptiest first, until few enough stations have a gap."""
    gaps = variables.isna()
    sparse: list[str] = []
    while gaps.shape[1] > 1 and gaps.any(axis=1).mean() > most_missing:
        sparse.append(gaps.sum().idxmax())
        gaps = gaps.drop(columns=sparse[-1])
    return sparse


def complete_rows(sites: Sites, values: pd.DataFrame, progress: Progress) -> np.ndarray:
    """Which stations have a location and every value. The others are named, with the reason."""
    gaps = values.isna()
    for fields, rows in _by_pattern(gaps).items():
        progress.warn(
            tr(
                "{layer}: left out for want of a value of {fields} ({count}): {stations}.",
                layer=sites.name,
                fields=listing(fields),
                count=len(rows),
                stations=listing(sites.stations[rows]),
            )
        )
    if not sites.places.located.all():
        progress.warn(
            tr(
                "{layer}: left out for want of a location ({count}): {stations}.",
                layer=sites.name,
                count=int((~sites.places.located).sum()),
                stations=listing(sites.stations[~sites.places.located]),
            )
        )
    return sites.places.located & ~gaps.any(axis=1).to_numpy()


def require_stations(count: int, variables: int, layer: str) -> None:
    if count < variables + 1 + SPARE_STATIONS:
        raise RidershedError(
            tr(
                "{layer} has {count} stations with a location and every value, but at least "
                "{needed} are needed. Choose fewer variables, fill in the empty values, or check "
                "the layer's filter and selection.",
                layer=layer,
                count=count,
                needed=variables + 1 + SPARE_STATIONS,
            )
        )


def _by_pattern(gaps: pd.DataFrame) -> dict[tuple[str, ...], np.ndarray]:
    """The rows that each field lacks. Fields that lack the same rows go together."""
    fields: dict[tuple[int, ...], list[str]] = {}
    for name in gaps.columns[gaps.any()]:
        fields.setdefault(tuple(np.flatnonzero(gaps[name])), []).append(name)
    return {tuple(names): np.array(rows) for rows, names in fields.items()}


def _without_redundancy(sample: Sample, requested: bool, progress: Progress) -> Sample:
    redundant = redundant_variables(sample.variables)
    for variable, sources in redundant.items():
        if sources:
            cause = tr(
                "'{variable}' follows exactly from {others}, so their effects cannot be told "
                "apart.",
                variable=variable,
                others=listing(sources),
            )
        else:
            cause = tr("'{variable}' is constant at the stations used.", variable=variable)
        if requested or len(redundant) == sample.variables.shape[1]:
            raise RidershedError(
                tr("{cause} Remove it, or run 'Screen variables' first.", cause=cause)
            )
        progress.warn(tr("{cause} It is left out.", cause=cause))
    return sample.without(list(redundant))


def _check(sample: Sample, progress: Progress) -> None:
    if not np.ptp(sample.y):
        raise RidershedError(
            tr(
                "The target '{field}' is the same at every station, so there is nothing to "
                "explain. Choose another field.",
                field=sample.target,
            )
        )
    if INTERCEPT in sample.variables.columns.str.casefold():
        raise RidershedError(
            tr("A variable cannot be called 'intercept', as the model's own term is. Rename it.")
        )
    if len(sample) < STATIONS_PER_VARIABLE * sample.variables.shape[1]:
        progress.warn(
            tr(
                "{count} stations are few for {variables} variables, so the fit flatters the "
                "model. Choose fewer variables, and check it with 'Compare models'.",
                count=len(sample),
                variables=sample.variables.shape[1],
            )
        )
