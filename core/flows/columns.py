"""Which column plays which role, and what may be shown of each."""

import re
from collections.abc import Collection, Mapping, Sequence

from ..errors import RidershedError, listing
from ..language import tr
from ..tables import find_field
from .headers import fold_header, recognise, roles_of
from .sheets import DATE, Sheet

MASK = "•••"
CARD_HEADER = re.compile(r"card|token|account|user|serial|卡号|用户|카드")
ID_LIKE = re.compile(
    r"(?!\d{4}[-/]\d\d$)(?=.*\d)[A-Za-z0-9*#_=+/-]{6,}|[A-Z*]{8,}|[\d -]{12,}|\d[\d.]+E\+\d+"
)


def position(sheet: Sheet, column: str, parameter: str) -> int:
    """A column by its name or, where no header matches, by its number from 1."""
    names = sheet.columns
    if found := find_field(names, column):
        return names.index(found)
    if column.isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    folded = [fold_header(name) for name in names]
    if folded.count(fold_header(column)) == 1:
        return folded.index(fold_header(column))
    raise RidershedError(
        tr(
            "{parameter}: {file} has no column '{column}'. Give the name or number of one of "
            "these: {columns}.",
            parameter=parameter,
            file=sheet.name,
            column=column,
            columns=describe(sheet),
        )
    )


def assign(sheet: Sheet, given: Mapping[str, str], required: Sequence[str]) -> dict[str, int]:
    """The position of each role: as given, or recognised where it is blank."""
    chosen = {role: position(sheet, name, role) for role, name in given.items() if name}
    free = ["" if at in chosen.values() else name for at, name in enumerate(sheet.header)]
    chosen |= recognise(free, [role for role, name in given.items() if not name])
    if missing := [role for role in required if role not in chosen]:
        raise RidershedError(
            tr(
                "No column of {file} was recognised for {roles}. Give the name or number of one "
                "of these: {columns}.",
                file=sheet.name,
                roles=listing(missing),
                columns=describe(sheet, [at for role, at in chosen.items() if role == "CARD"]),
            )
        )
    if len({chosen[role] for role in required}) < len(required):
        raise RidershedError(
            tr("{roles} must each be a different column.", roles=listing(required))
        )
    return {role: chosen[role] for role in given if role in chosen}


def private_columns(sheet: Sheet) -> set[int]:
    """The columns that may hold card ids, by their header or by the look of their values."""

    def is_private(at: int, header: str) -> bool:
        roles = roles_of(header)
        if roles or CARD_HEADER.search(header.casefold()):
            return "CARD" in roles or not roles
        values = sheet.values(at)
        ids = sum(bool(ID_LIKE.fullmatch(value) and not DATE.match(value)) for value in values)
        return ids > len(values) / 4

    return {at for at, header in enumerate(sheet.columns) if is_private(at, header)}


def describe(sheet: Sheet, cards: Collection[int] = ()) -> str:
    """The columns with their numbers and a few of their values, for a message."""
    private = private_columns(sheet) | set(cards)
    entries = []
    for at, name in enumerate(sheet.columns):
        values = [MASK] if at in private else list(dict.fromkeys(sheet.values(at)))[:3]
        label = f"{at + 1} {name}" if sheet.header else name
        entries.append(f"{label} ({' | '.join(value[:30] for value in values)})")
    return listing(entries, 30)
