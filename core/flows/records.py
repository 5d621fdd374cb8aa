"""The form into which every layout is read, and the reasons for which a record is left out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from ..language import tr


class Reason(IntEnum):
    """A record is counted under the first reason that applies to it."""

    BLANK = 0
    MALFORMED = 1
    FILTERED = 2
    TOTAL = 3
    OTHER_TAP = 4
    INCOMPLETE_TAP = 5
    DUPLICATE = 6
    UNPAIRED_ENTRY = 7
    UNPAIRED_EXIT = 8
    BAD_COUNT = 9
    # From here on, the record is a trip that was found.
    BAD_TIME = 10
    INCOMPLETE = 11
    UNMATCHED = 12
    REVERSED = 13
    TOO_EARLY = 14
    TWO_DATES = 15
    TOO_LONG = 16
    SAME_STATION = 17
    EXCLUDED_DATE = 18
    OTHER_DAY = 19
    STRAY_DAY = 20
    KEPT = 21

    @property
    def title(self) -> str:
        return {
            Reason.BLANK: tr("Empty row or repeated header"),
            Reason.MALFORMED: tr("More cells than columns"),
            Reason.FILTERED: tr("Left out by the filter"),
            Reason.TOTAL: tr("A total of other rows"),
            Reason.OTHER_TAP: tr("Neither an entry nor an exit"),
            Reason.INCOMPLETE_TAP: tr("Tap with no card or direction"),
            Reason.DUPLICATE: tr("Duplicate tap"),
            Reason.UNPAIRED_ENTRY: tr("Entry with no exit"),
            Reason.UNPAIRED_EXIT: tr("Exit with no entry"),
            Reason.BAD_COUNT: tr("Count missing, negative or unreadable"),
            Reason.BAD_TIME: tr("Date or time missing or unreadable"),
            Reason.INCOMPLETE: tr("Station or exit time missing"),
            Reason.UNMATCHED: tr("Station not matched"),
            Reason.REVERSED: tr("Exit before entry"),
            Reason.TOO_EARLY: tr("Before the earliest time"),
            Reason.TWO_DATES: tr("Entry and exit on two dates"),
            Reason.TOO_LONG: tr("Longer than the limit"),
            Reason.SAME_STATION: tr("One station at both ends"),
            Reason.EXCLUDED_DATE: tr("Excluded date"),
            Reason.OTHER_DAY: tr("Another type of day"),
            Reason.STRAY_DAY: tr("Day with only stray records"),
            Reason.KEPT: tr("Kept"),
        }[self]


@dataclass(frozen=True)
class Records:
    """A query with these columns, and what is known about them.

    `origin` and `destination` are the file's own text. `entered` and `exited` are seconds since
    1970 on the local clock; `timed` is false where `entered` tells only the day. `trips` and
    `rows` are how many of each the record stands for, and `reason` is KEPT so far or not.
    """

    query: str
    dated: bool
    timed: bool
    has_exit_times: bool = False
    assumed_utc: bool = False
    bins: list[tuple[int, int]] | None = None
    """For counts, each time bin's start and length; empty if only the starts are known."""
    file_rows: int | None = None
    """The rows read, where each of them holds many records."""
    dropped: Mapping[Reason, int] = field(default_factory=dict)
    """Rows that were left out before the query."""
    station_names: list[str] | None = None
    """If given, `origin` and `destination` are positions in this list."""


def first_reason(conditions: Mapping[Reason, str], earlier: str = "") -> str:
    """SQL for the first reason whose condition holds, unless there is an earlier reason."""
    cases = " ".join(
        f"WHEN {condition} THEN {reason.value}"
        for reason, condition in sorted(conditions.items())
        if condition
    )
    first = f"CASE {cases} ELSE {Reason.KEPT.value} END" if cases else str(Reason.KEPT.value)
    return f"least({earlier}, {first})" if earlier else first
