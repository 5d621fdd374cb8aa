"""The two ways in which work stops early."""

from collections.abc import Iterable

from .language import tr


class RidershedError(Exception):
    """Something the user can fix. The message names the input, the cause and the fix."""


class Cancelled(Exception):
    """The user asked for the work to stop."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Name the first few values in a message, and count the rest."""
    names = [str(value) for value in values]
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return tr("{names} and {count} more", names=shown, count=len(names) - most)
