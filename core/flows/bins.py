"""The time bins of a file of counts, from labels such as `7`, `07:00-07:15` or `am`."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from ..errors import RidershedError
from ..language import tr
from .headers import fold_header
from .periods import DAY_MINUTES, Period, clock_minutes, clock_range
from .settings import Settings

Bin = tuple[int, int]
"""A start and a length in minutes. The length is 0 where the label does not tell it."""

BEFORE = re.compile(r"^(?:before|pre|<)\s*(.+)|(.+?)\s*(?:이전|以前|之前|前)$")
AFTER = re.compile(r"^(?:after|post|>=?)\s*(.+)|(.+?)\s*(?:이후|以后|之后|后|\+)$")
LEADING_WORD = re.compile(r"^(?:h|hr|hour|t|x|time|trips|flow|count)[ _]?(?=\d)|^[a-z _]+[ _(]")
PEAKS = {
    **dict.fromkeys(["ampeak", "morningpeak", "早高峰"], "am"),
    **dict.fromkeys(["pmpeak", "eveningpeak", "afternoonpeak", "晚高峰"], "pm"),
}
ENOUGH_FOR_A_PATTERN = 6


def parse_bin(label: str, settings: Settings) -> Bin | None:
    text = unicodedata.normalize("NFKC", label).strip().casefold()
    day_start = settings.days.start_minute
    if (edge := _open_end(BEFORE, text)) is not None:
        return day_start, (edge - day_start) % DAY_MINUTES
    if (edge := _open_end(AFTER, text)) is not None:
        return edge, (day_start - edge) % DAY_MINUTES
    times = LEADING_WORD.sub("", text).rstrip(")").replace("_", "-")
    if (start := clock_minutes(times)) is not None:
        return start, 0
    if span := clock_range(times):
        return span
    named = (period for period in settings.periods if _name_key(period.name) == _name_key(text))
    return next(((period.start, period.length) for period in named), None)


def with_lengths(bins: Collection[Bin]) -> list[Bin]:
    """Fill in lengths from the bins' spacing: an hour at most, unless many are evenly spaced."""
    starts = sorted({start % DAY_MINUTES for start, length in bins if not length})
    gaps = [later - earlier for earlier, later in pairwise(starts)]
    is_pattern = len(starts) >= ENOUGH_FOR_A_PATTERN and gaps.count(min(gaps)) >= len(gaps) - 1
    usual = math.gcd(*gaps) if is_pattern else math.gcd(*gaps, 60)
    return sorted({(start % DAY_MINUTES, length or usual) for start, length in bins})


def require_whole_bins(periods: Sequence[Period], bins: Collection[Bin]) -> None:
    for period in periods:
        for start, length in bins:
            inside = period.holds(np.arange(start, start + length))
            if inside.any() and not inside.all():
                raise RidershedError(
                    tr(
                        "Period {period} ({span}) cuts through the file's time bin {bin}, whose "
                        "trips cannot be split. Make PERIODS start and end where the bins do.",
                        period=period.name,
                        span=period.span,
                        bin=Period("", start, length).span,
                    )
                )


def _name_key(name: str) -> str:
    folded = fold_header(name)
    return PEAKS.get(folded, folded)


def _open_end(pattern: re.Pattern[str], text: str) -> int | None:
    parts = pattern.search(text)
    return clock_minutes(parts[1] or parts[2]) if parts else None
