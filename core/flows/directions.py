"""Tell entries from exits by the values of a column."""

import re
from collections.abc import Sequence

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from .columns import ID_LIKE, MASK
from .matching import fold
from .pairing import ENTRY, EXIT, UNKNOWN
from .source import split_values

_VERB = "(tap|check|touch|transfer)?"
USUAL_VALUES = {
    ENTRY: rf"{_VERB}(in|on|entry|enter|entrance)|i|.*[进入進][站闸].*|[进入]|승차",
    EXIT: rf"{_VERB}(out|off|exit)|o|.*出[站闸].*|出|하차",
}


def classify(
    values: Sequence[str], entry_text: str, exit_text: str, column: str, progress: Progress
) -> dict[str, int]:
    """The kind of tap that each value marks. Values that mark neither are left out."""
    given = {ENTRY: entry_text, EXIT: exit_text}
    keys = {kind: set(map(_key, split_values(text))) for kind, text in given.items()}
    if keys[ENTRY] & keys[EXIT]:
        raise RidershedError(tr("ENTRY_VALUES and EXIT_VALUES must not share a value."))

    def kind_of(value: str) -> int | None:
        if not value.strip():
            return UNKNOWN
        if not any(keys.values()):
            word = re.sub("[-_]", "", fold(value))
            return next((k for k, usual in USUAL_VALUES.items() if re.fullmatch(usual, word)), None)
        named = (kind for kind in keys if _key(value) in keys[kind])
        return next(named, next((kind for kind in keys if not keys[kind]), None))

    kinds = {value: kind for value in values if (kind := kind_of(value)) is not None}
    marking = {kind: [_shown(value) for value in kinds if kinds[value] == kind] for kind in given}
    if not all(marking.values()):
        raise RidershedError(
            tr(
                "Entries and exits cannot be told apart in column '{column}', which holds "
                "{values}. Set ENTRY_VALUES and EXIT_VALUES, or choose another DIRECTION column.",
                column=column,
                values=listing(map(_shown, values)),
            )
        )
    progress.info(
        tr(
            "Entries are marked {entries}, and exits {exits}.",
            entries=listing(marking[ENTRY], 4),
            exits=listing(marking[EXIT], 4),
        )
    )
    return kinds


def _key(value: str) -> str | float:
    """What two spellings of a value share: 0 is 0.00, and In is IN."""
    text = fold(value)
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?\d*[.,]?\d+", text) else text


def _shown(value: str) -> str:
    return MASK if ID_LIKE.fullmatch(value) and not re.search("ENT|EXIT|CHECK", value) else value
