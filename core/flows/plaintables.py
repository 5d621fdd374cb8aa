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
ID_NOT_NUMBER = re.compile(r"0\d|\d{16}|\d+[eE]\d|\d+ \d")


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
    distinct = texts.dropna().unique()
    if any(ID_NOT_NUMBER.match(text) for text in distinct):
        return texts
    with contextlib.suppress(RidershedError):
        numbers = pd.Series(table.numbers(field))
        if numbers.notna().any():
            is_whole = all(text.lstrip("-").isdecimal() for text in distinct)
            return numbers.astype("Int64") if is_whole else numbers
    return texts
