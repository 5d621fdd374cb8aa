"""Attribute tables as users bring them, and checked access to their fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .errors import RidershedError, listing
from .language import tr

MISSING_WORDS = ["", "null", "na", "n/a", "#n/a", "nan", "none", "-", "[]"]


@dataclass(frozen=True)
class Table:
    """Rows with a plain 0..n index, and the name by which messages call them."""

    name: str
    rows: pd.DataFrame

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, field: str) -> str | None:
        """The table's own spelling of a field name, in any letter case."""
        return find_field(list(self.rows.columns), field)

    def field(self, field: str) -> str:
        found = self.find(field)
        if found is None:
            raise missing_field(self.name, field, list(self.rows.columns))
        return found

    def texts(self, field: str) -> np.ndarray:
        """A field as trimmed text, with None where it is empty."""
        return as_texts(self.rows[self.field(field)])

    def numbers(self, field: str) -> np.ndarray:
        """A field as floats, with NaN where it is empty. Numbers stored as text are read."""
        column = self.rows[self.field(field)]
        if not pd.api.types.is_numeric_dtype(column):
            column = self._parse_numbers(field)
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        if np.isinf(values).any():
            raise RidershedError(
                tr(
                    "Field '{field}' of {layer} holds infinite values. Set them to NULL.",
                    field=field,
                    layer=self.name,
                )
            )
        return values

    def _parse_numbers(self, field: str) -> pd.Series:
        # Python strings, because Arrow's have no regular expressions on Windows.
        texts = pd.Series(self.texts(field), dtype=object).fillna("")
        texts = texts[~texts.str.lower().isin(MISSING_WORDS)]
        numbers = pd.to_numeric(texts, errors="coerce")
        if numbers.isna().any():
            numbers = self._parse_with_commas(field, texts)
        return numbers.reindex(self.rows.index)

    def _parse_with_commas(self, field: str, texts: pd.Series) -> pd.Series:
        compact = texts.str.replace(r"\s", "", regex=True)
        readings = [
            pd.to_numeric(compact.str.replace(grouping, "").str.replace(decimal, "."))
            for grouping, decimal in [(",", "."), (".", ",")]
            if compact.str.fullmatch(
                rf"[-+]?([1-9]\d{{0,2}}(\{grouping}\d{{3}})+|\d+)(\{decimal}\d+)?([eE][-+]?\d+)?"
            ).all()
        ]
        if len(readings) == 1 or (readings and readings[0].equals(readings[1])):
            return readings[0]
        odd = texts[pd.to_numeric(texts, errors="coerce").isna()].unique()
        message = (
            tr(
                "Field '{field}' of {layer} has values such as {values}, where the comma could "
                "mark decimals or thousands. Save the numbers with a decimal point only."
            )
            if readings
            else tr(
                "Field '{field}' of {layer} must hold numbers, but it holds {values}. "
                "Correct these values or choose another field."
            )
        )
        raise RidershedError(message.format(field=field, layer=self.name, values=listing(odd, 3)))


def find_field(fields: list[str], wanted: str) -> str | None:
    if wanted in fields:
        return wanted
    folded = wanted.strip().casefold()
    return next((name for name in fields if name.strip().casefold() == folded), None)


def missing_field(layer: str, field: str, fields: list[str]) -> RidershedError:
    return RidershedError(
        tr(
            "{layer} has no field '{field}'. Its fields are: {fields}. Use one of them, "
            "or add the field.",
            layer=layer,
            field=field,
            fields=listing(fields, 30),
        )
    )


def as_texts(values: pd.Series) -> np.ndarray:
    """Values as text, so that the id 7 is the same whether stored as 7, 7.0 or ' 7'."""
    codes, distinct = pd.factorize(values)
    texts = [
        str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()
        for value in distinct
    ]
    return np.array([*(text or None for text in texts), None], dtype=object)[codes]


def with_columns(rows: pd.DataFrame, columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    """The rows with these columns added by position, replacing any of the same name."""
    added = pd.DataFrame(columns).set_axis(rows.index)
    replaced = {name.casefold() for name in added.columns}
    kept = [name for name in rows.columns if name.casefold() not in replaced]
    return pd.concat([rows[kept], added], axis=1)
