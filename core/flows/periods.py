"""Periods of the day, and clock times as people type them."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from ..errors import RidershedError
from ..language import tr

DAY_MINUTES = 1440
ALL_DAY = "all_day"
MOST_PERIODS = 48
RESERVED_NAMES = ("origin", "destination", "fid", "geom", ALL_DAY)
CLOCK = re.compile(
    r"(\d{1,2}?)(?:[:.h]?([0-5]\d)(?::[0-5]\d)?|[.,]0)?\s*(?:([ap])\.?m\.?|[h时点시時])?"
)
RANGE_MARK = r"\s*(?:[-–—~至到]|to)\s*"


@dataclass(frozen=True)
class Period:
    name: str
    start: int
    """Minutes after midnight."""
    length: int

    @property
    def hours(self) -> float:
        return self.length / 60

    @property
    def span(self) -> str:
        return f"{clock_text(self.start)}-{clock_text(self.start + self.length)}"

    def ends(self, minutes: int) -> list[Period]:
        """The period's first and last so many minutes."""
        minutes = min(minutes, self.length)
        return [Period("", self.start + at, minutes) for at in (0, self.length - minutes)]

    def holds(self, minutes: np.ndarray) -> np.ndarray:
        return (minutes - self.start) % DAY_MINUTES < self.length

    def holds_sql(self, minute: str) -> str:
        end = self.start + self.length
        if end <= DAY_MINUTES:
            return f"({minute} >= {self.start} AND {minute} < {end})"
        return f"({minute} >= {self.start} OR {minute} < {end - DAY_MINUTES})"


def clock_text(minutes: int) -> str:
    return f"{minutes // 60 % 24:02d}:{minutes % 60:02d}"


def clock_minutes(text: str) -> int | None:
    """Minutes after midnight of `7`, `07:30`, `0730`, `7 pm` or `24:03`."""
    parts = CLOCK.fullmatch(unicodedata.normalize("NFKC", text).strip().casefold())
    if not parts or int(parts[1]) > (12 if parts[3] else 30):
        return None
    hour = int(parts[1]) % 12 + 12 * (parts[3] == "p") if parts[3] else int(parts[1])
    return 60 * hour + int(parts[2] or 0)


def clock_range(text: str) -> tuple[int, int] | None:
    """The start and length of `07:00-09:00`, `5-7 pm`, `23:00-01:00` or `07:00-07:59`."""
    ends = re.split(RANGE_MARK, unicodedata.normalize("NFKC", text).casefold())
    start, end = clock_minutes(ends[0]), clock_minutes(ends[-1])
    if len(ends) != 2 or start is None or end is None or start == end:
        return None
    if "p" in ends[1] and "m" not in ends[0] and start + 720 < end:
        start += 720
    end += end % 5 == 4
    return start % DAY_MINUTES, (end - start) % DAY_MINUTES or DAY_MINUTES


def parse_clock(text: str, parameter: str) -> int:
    minutes = clock_minutes(text)
    if minutes is None or minutes >= DAY_MINUTES:
        raise RidershedError(
            tr(
                "{parameter} cannot be '{value}'. Write a time of day, such as 03:00.",
                parameter=parameter,
                value=text,
            )
        )
    return minutes


def parse_periods(text: str) -> list[Period]:
    entries = re.split(r"[,;、\n]", unicodedata.normalize("NFKC", text))
    periods: list[Period] = []
    for entry in filter(str.strip, entries):
        name, _, times = (part.strip() for part in entry.partition("="))
        span = clock_range(times)
        if span is None or not re.fullmatch(r"\w[\w -]{0,39}", name):
            raise RidershedError(
                tr(
                    "PERIODS: '{entry}' is not a name with a start and an end. Write periods as "
                    "in am=07:00-09:00, pm=17:00-19:00.",
                    entry=entry.strip(),
                )
            )
        name = re.sub(r"[ -]+", "_", name)
        if name.casefold() in (*RESERVED_NAMES, *(other.name.casefold() for other in periods)):
            raise RidershedError(
                tr("PERIODS: the name '{name}' is taken. Choose another.", name=name)
            )
        periods.append(Period(name, *span))
    if len(periods) > MOST_PERIODS:
        raise RidershedError(tr("PERIODS: give at most {count} periods.", count=MOST_PERIODS))
    return periods
