"""Counts written with decimal commas or thousands separators."""

from collections.abc import Sequence

from ..errors import RidershedError
from ..language import tr
from ..progress import Progress
from .database import Database, literal, select
from .sheets import Sheet

SPACING = r"[\s'’\x{00a0}\x{202f}\x{2009}]"
_GROUPED = r"[1-9]\d{0,2}"
SHAPES = {
    "either_comma": rf"{_GROUPED},\d{{3}}",
    "either_point": rf"{_GROUPED}\.\d{{3}}",
    "whole": r"\d{1,3}",
    "ungrouped": r"\d{4,}",
    "point": rf"\d*\.\d+|{_GROUPED}(,\d{{2,3}})*,\d{{3}}(\.\d+)?",
    "comma": rf"\d*,\d+|{_GROUPED}(\.\d{{3}})+(,\d+)?",
}


def number_sql(
    database: Database,
    table: str,
    cell: str,
    mark: str,
    sheets: Sequence[Sheet],
    progress: Progress,
) -> str:
    """SQL for a text column's numbers. With the mark `auto`, all its values are consulted."""
    narrow = f"translate({cell}, '０１２３４５６７８９．，', '0123456789.,')"
    compact = f"regexp_replace({narrow}, {literal(SPACING)}, '', 'g')"
    if mark == "auto":
        cases = " ".join(
            f"WHEN regexp_full_match({compact}, {literal(pattern)}) THEN '{shape}'"
            for shape, pattern in SHAPES.items()
        )
        distinct = select(f"DISTINCT {cell}", table)
        query = select(f"CASE {cases} END, min({cell})", f"({distinct})", "GROUP BY 1")
        examples = dict(database.frame(query, progress).dropna().itertuples(index=False))
        mark = _decimal_mark(examples, {sheet.delimiter for sheet in sheets})
    if mark == "comma":
        return f"TRY_CAST(replace(replace({compact}, '.', ''), ',', '.') AS DOUBLE)"
    ungrouped = f"TRY_CAST(replace({compact}, ',', '') AS DOUBLE)"
    return f"coalesce(TRY_CAST({cell} AS DOUBLE), {ungrouped})"


def _decimal_mark(examples: dict[str, str], delimiters: set[str]) -> str:
    """Among small whole counts, 1,427 is a thousand and more; 1.427 could be either."""
    certain = [mark for mark in ("point", "comma") if mark in examples]
    if len(certain) == 1:
        return certain[0]
    unclear = [examples[mark] for mark in certain]
    has_wholes, is_ungrouped = "whole" in examples, "ungrouped" in examples
    # Semicolons go with decimal commas; a workbook or Parquet file has no delimiter.
    is_european, is_typed = ";" in delimiters, delimiters == {""}
    doubts = {
        "either_point": (has_wholes or is_european) and not (is_typed or is_ungrouped),
        "either_comma": is_european and (is_ungrouped or not has_wholes),
    }
    unclear += [examples[shape] for shape in examples if doubts.get(shape)]
    if not unclear:
        return "point"
    raise RidershedError(
        tr(
            "The counts include {values}, where the mark could stand for decimals or for "
            "thousands. Set DECIMAL_MARK to point or comma.",
            values=" | ".join(unclear),
        )
    )
