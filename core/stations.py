"""Stations: their ids and where they are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .errors import RidershedError, listing
from .language import tr
from .progress import Progress
from .tables import Table

USUAL_ID_FIELDS = (
    *("station", "station_id", "station_name", "name", "stop_id", "stop_name", "code", "id"),
    *("站名", "站点", "站点名称", "车站", "车站名称", "名称"),
)


@dataclass(frozen=True)
class Stations(Table):
    id_field: str
    ids: pd.Index
    """Unique text, in the order of the rows."""
    lonlat: np.ndarray
    """WGS 84 longitude and latitude, one row a station; NaN where the step needs none."""

    @classmethod
    def identify(
        cls, table: Table, id_field: str, lonlat: np.ndarray | None, progress: Progress
    ) -> Stations:
        """Check that the field, or a usual one if it is blank, tells the stations apart."""
        if not len(table):
            raise RidershedError(
                tr(
                    "{layer} has no stations. Check its filter and selection, or choose "
                    "another layer.",
                    layer=table.name,
                )
            )
        field = table.field(id_field) if id_field else _usual_id_field(table, progress)
        ids = pd.Index(table.texts(field), dtype=object)
        _require_unique(ids, field, table.name)
        if lonlat is None:
            return cls(table.name, table.rows, field, ids, np.full((len(ids), 2), np.nan))
        unplaced = ids[~np.isfinite(lonlat).all(axis=1)]
        if len(unplaced):
            raise RidershedError(
                tr(
                    "These stations of {layer} have no location: {stations}. "
                    "Give them a geometry or remove them.",
                    layer=table.name,
                    stations=listing(unplaced),
                )
            )
        return cls(table.name, table.rows, field, ids, lonlat)

    def positions(self, names: np.ndarray) -> np.ndarray:
        return positions_among(self.ids, names)

    def take(self, rows: np.ndarray) -> Stations:
        kept = self.rows.iloc[rows].reset_index(drop=True)
        return Stations(self.name, kept, self.id_field, self.ids[rows], self.lonlat[rows])


def positions_among(ids: pd.Index, names: np.ndarray) -> np.ndarray:
    """The row of each named station, or -1. Letter case is ignored where that is safe."""
    codes, distinct = pd.factorize(names)
    rows = ids.get_indexer(distinct)
    folded = ids.str.casefold()
    if folded.is_unique:
        rows = folded.get_indexer([name.casefold() for name in distinct])
    return np.append(rows, -1)[codes]


def _usual_id_field(table: Table, progress: Progress) -> str:
    present = [field for name in USUAL_ID_FIELDS if (field := table.find(name))]
    if not present:
        raise RidershedError(
            tr(
                "Choose the station id field of {layer}. Its fields are: {fields}.",
                layer=table.name,
                fields=listing(table.rows.columns, 30),
            )
        )
    field = next((name for name in present if table.rows[name].is_unique), present[0])
    progress.info(tr("Stations are identified by field '{field}'.", field=field))
    return field


def _require_unique(ids: pd.Index, field: str, layer: str) -> None:
    if ids.hasnans:
        raise RidershedError(
            tr(
                "Field '{field}' of {layer} is empty for {count} stations. "
                "Give each station an id, or choose another field.",
                field=field,
                layer=layer,
                count=int(ids.isna().sum()),
            )
        )
    if ids.has_duplicates:
        raise RidershedError(
            tr(
                "Field '{field}' of {layer} has duplicate station ids: {ids}. "
                "Keep one feature for each station, or choose a field that is unique.",
                field=field,
                layer=layer,
                ids=listing(ids[ids.duplicated()].unique()),
            )
        )
