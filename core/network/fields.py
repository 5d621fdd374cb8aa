"""The fields of station lists, links and drawn lines, recognised by their usual names."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..tables import Table

USUAL_LINE_FIELDS = (
    *("line", "line_name", "line_id", "line_code", "route", "route_name", "route_short_name"),
    *("route_id", "线路", "线路名称", "线路名", "线名"),
)


def usual_field(table: Table, usual: Sequence[str]) -> str | None:
    """The first of the usual names that the table has, in any case, spacing or punctuation."""
    own = {re.sub(r"[\W_]", "", name.casefold()): name for name in reversed(table.rows.columns)}
    return next((own[key] for name in usual if (key := name.replace("_", "")) in own), None)


def filled_texts(table: Table, field: str) -> np.ndarray:
    texts = table.texts(field)
    require_filled(table, field, pd.isna(texts))
    return texts


def require_filled(table: Table, field: str, empty: np.ndarray) -> None:
    if empty.any():
        raise RidershedError(
            tr(
                "Field '{field}' of {layer} is empty in these rows: {rows}. "
                "Fill it in or remove the rows.",
                field=field,
                layer=table.name,
                rows=listing(np.flatnonzero(empty) + 1),
            )
        )


def line_names(texts: np.ndarray) -> np.ndarray:
    """One spelling for each line, so that 'Red' and 'red' need no transfer; '' for no name."""
    names = ["" if text is None else text for text in texts]
    keys = {name: unicodedata.normalize("NFKC", name).casefold() for name in names}
    spelling = {keys[name]: name for name in sorted(keys, reverse=True)}
    return np.array([spelling[keys[name]] for name in names], dtype=object)
