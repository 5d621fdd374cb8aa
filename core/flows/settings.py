"""What the user chose for an import."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date

from ..errors import RidershedError
from ..language import tr
from ..tables import Table
from .periods import Period

WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
EPOCH = date(1970, 1, 1)
TYPED_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))")


@dataclass(frozen=True)
class Cleaning:
    """The rules that drop a trip. Zero turns a limit off."""

    no_exit_time: bool = True
    reversed: bool = True
    same_station: bool = True
    two_dates: bool = False
    longest_minutes: float = 210
    earliest_minute: int = 0


PRESETS = {
    "recommended": Cleaning(),
    "shenzhen": Cleaning(two_dates=True, earliest_minute=6 * 60),
    "none": Cleaning(no_exit_time=False, reversed=False, same_station=False, longest_minutes=0),
}


@dataclass(frozen=True)
class DayChoice:
    kind: str = "weekdays"
    excluded: frozenset[int] = frozenset()
    """Days since 1970."""
    count: float | None = None
    start_minute: int = 180
    weekend: tuple[int, ...] = (5, 6)
    least_share: float = 0.1


@dataclass(frozen=True)
class Settings:
    path: str
    columns: dict[str, str] = field(default_factory=dict)
    """The column given for each role; a blank or absent one is recognised."""
    encoding: str = ""
    sheet: str = ""
    filter: str = ""
    time_format: str = ""
    time_zone: str = ""
    periods: list[Period] = field(default_factory=list)
    days: DayChoice = DayChoice()
    cleaning: Cleaning = Cleaning()
    station_ids: list[str] | None = None
    aliases: Table | None = None
    most_unmatched: float = 0.02


def parse_dates(text: str) -> frozenset[int]:
    """Days since 1970, from dates and ranges such as `2020-01-01, 2020-01-24..2020-01-27`."""
    plain = re.sub(r"\s*(\.\.+|~|–|至| to | - )\s*", "~", unicodedata.normalize("NFKC", text))
    days: set[int] = set()
    for entry in filter(None, re.split(r"[,;、\s]+", plain)):
        ends = [_typed_day(end, entry) for end in entry.split("~", 1)]
        days.update(range(min(ends), max(ends) + 1))
    return frozenset(days)


def parse_weekend(text: str) -> tuple[int, ...]:
    names = [name[:3] for name in re.findall(r"\w+", text.casefold())]
    if not set(names) <= set(WEEK):
        raise RidershedError(
            tr("WEEKEND cannot be '{value}'. Name its days as in fri, sat.", value=text)
        )
    return tuple(WEEK.index(name) for name in names)


def _typed_day(text: str, entry: str) -> int:
    parts = TYPED_DATE.fullmatch(text)
    try:
        return (date(*map(int, filter(None, parts.groups() if parts else "000"))) - EPOCH).days
    except ValueError:
        raise RidershedError(
            tr(
                "EXCLUDE_DATES: '{entry}' is not a date with the year first. Write dates as in "
                "2020-01-01, 2020-01-24..2020-01-27.",
                entry=entry,
            )
        ) from None
