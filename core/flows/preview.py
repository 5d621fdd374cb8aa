"""A quick look at fare files, for choosing an importer and its columns."""

from __future__ import annotations

from dataclasses import dataclass

from .columns import MASK, private_columns
from .files import find_files
from .headers import ROLES, recognise
from .sheets import no_data, open_sheet

SHOWN_ROWS = 20
NEEDED = {
    "importtaps": {"CARD", "STATION", "TIME", "DIRECTION"},
    "importflows": {"ORIGIN", "DESTINATION", "COUNT"},
    "importtrips": {"ORIGIN", "DESTINATION", "ENTRY_TIME"},
}


@dataclass(frozen=True)
class Preview:
    files: list[str]
    """The name of every file that the path stands for. The rest describes the first."""
    sheets: list[str]
    encoding: str
    columns: list[str]
    """As the importers take them: headers, or numbers from 1 where there are none."""
    rows: list[list[str]]
    """The first rows, with anything that may be a card id masked."""
    roles: dict[str, dict[str, str]]
    """For each importer's id, the column recognised for each of its parameters."""
    importer: str | None
    """The id of the importer whose necessary columns were all recognised."""


def preview(path_text: str, encoding: str = "", sheet: str = "") -> Preview:
    """Read only the top of the first file. Raises `RidershedError` as an importer would."""
    files = find_files(path_text)
    first = open_sheet(files[0], encoding, sheet)
    if not first.sample:
        raise no_data(first.name)
    private = private_columns(first)
    rows = [
        [MASK if cell and at in private else cell for at, cell in enumerate(row)]
        for row in first.sample[:SHOWN_ROWS]
    ]
    roles = {
        importer: {role: first.columns[at] for role, at in recognise(first.header, own).items()}
        for importer, own in ROLES.items()
    }
    fitting = (importer for importer, needed in NEEDED.items() if needed <= roles[importer].keys())
    return Preview(
        [file.name for file in files],
        first.titles,
        first.encoding.removesuffix("-sig"),
        first.columns,
        rows,
        roles,
        next(fitting, None),
    )
