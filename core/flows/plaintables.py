"""Small tables, such as aliases or links, read from CSV files as people save them."""

import contextlib
import re
from itertools import islice
from pathlib import Path

import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..tables import Table
from .files import DataFile
from .sheets import no_data, open_sheet, padded

# A leading zero, or more digits than a float holds, marks an id.
ID_NOT_NUMBER = re.compile(r"^(?:0\d|\d{16}|\d+[eE]\d|\d+ \d)", re.MULTILINE)


def read_table(path: Path, name: str) -> pd.DataFrame:
    """The rows under the header, with numbers as numbers and None for an empty cell."""
    sheet = open_sheet(DataFile(path))
    if not sheet.header and not sheet.sample:
        raise no_data(name)
    columns = [
        column if column not in sheet.columns[:at] else f"{column}_{at + 1}"
        for at, column in enumerate(sheet.columns)
    ]
    rows = [row for row in islice(sheet.rows(), sheet.start, None) if any(row)]
    if overlong := next((row for row in rows if any(row[len(columns) :])), None):
        raise RidershedError(
            tr(
                "{layer}: the row that starts with '{cell}' has more cells than there are "
                "columns. Put quotes around values that hold the delimiter.",
                layer=name,
                cell=overlong[0],
            )
        )
    cells = pd.DataFrame([padded(row, len(columns)) for row in rows], None, columns, object)
    texts = Table(name, cells.mask(cells == "", None))
    return pd.DataFrame({column: _typed(texts, column) for column in columns})


def _typed(table: Table, field: str) -> pd.Series:
    texts = table.rows[field]
    distinct = "\n".join(texts.dropna().unique())
    if not re.search(r"\d", distinct) or ID_NOT_NUMBER.search(distinct):
        return texts
    if not re.search(r"[^\d\n.eE+-]", distinct):
        with contextlib.suppress(ValueError):
            return texts.astype(float).astype(float if re.search("[.eE]", distinct) else "Int64")
    with contextlib.suppress(RidershedError):
        return pd.Series(table.numbers(field))
    return texts
