"""Measured variables, and their record in `prepared_with`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..language import tr
from ..preparation import COLUMN, Preparation
from ..progress import Progress
from ..stations import Stations
from ..tables import Table
from .catchments import Catchments


@dataclass(frozen=True)
class Variable:
    values: np.ndarray
    statistic: str
    kind: str
    """`total`, `density` or `other`."""
    unit: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    def per_km2(self, catchments: Catchments) -> Variable:
        return replace(
            self,
            values=self.values / catchments.area_km2,
            kind="density" if self.kind == "total" else "other",
            unit=f"{self.unit} per km²".strip(),
        )

    def settings(self) -> dict[str, Any]:
        unit = {"unit": self.unit} if self.unit else {}
        return {"statistic": self.statistic, "kind": self.kind, **unit, **self.details}


@dataclass(frozen=True)
class Update:
    """What a step does to the stations' table."""

    columns: dict[str, Any]
    stale: list[str]


def record_variables(table: Table, variables: Mapping[str, Variable], progress: Progress) -> Update:
    """Add the variables. New POI columns displace all the earlier ones."""
    before = Preparation.of(table)
    has_pois = any("scheme" in variable.details for variable in variables.values())
    stale = [name for name, how in before.variables.items() if has_pois and "scheme" in how]
    _report_removed(table, [name for name in stale if name not in variables], progress)
    settings = {name: variable.settings() for name, variable in variables.items()}
    after = before.without([*stale, *variables]).with_variables(settings)
    columns = {name: variable.values for name, variable in variables.items()}
    return Update({**columns, COLUMN: _repeated(after, table)}, stale)


def record_catchments(stations: Stations, settings: dict[str, Any], progress: Progress) -> Update:
    """Note the new catchments, and drop whatever was measured in earlier ones."""
    texts = pd.unique(stations.texts(COLUMN)) if stations.find(COLUMN) else []
    # Layers that were prepared apart and then merged are welcome here: this step reunites them.
    earlier = [Preparation.of(Table(stations.name, pd.DataFrame({COLUMN: [t]}))) for t in texts]
    recorded = {name: how for one in earlier for name, how in one.variables.items()}
    stale = [name for name, how in recorded.items() if "statistic" in how]
    _report_removed(stations, stale, progress)
    after = Preparation(settings, recorded).without(stale)
    location = {"station_lon": stations.lonlat[:, 0], "station_lat": stations.lonlat[:, 1]}
    return Update({**location, COLUMN: _repeated(after, stations)}, stale)


def _repeated(preparation: Preparation, table: Table) -> np.ndarray:
    return np.full(len(table), preparation.text(), dtype=object)


def _report_removed(table: Table, names: list[str], progress: Progress) -> None:
    if present := list(filter(table.find, names)):
        progress.info(
            tr("Removed, as measured with earlier settings: {fields}.", fields=", ".join(present))
        )
