"""SQL that turns the many spellings of dates and times into seconds since 1970.

The general expressions read any spelling, slowly. `quick_patterns` finds the strptime patterns
that read most of a given column, fast.
"""

import re
from collections import Counter
from collections.abc import Sequence

from .database import literal, literals

DAY = 86_400
EXCEL_DAYS_TO_1970 = 25_569

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_ORDINAL = "(?:st|nd|rd|th)?"
YEAR_FIRST = r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)"
COMPACT_DATE = r"^ *((?:19|20)\d\d)(\d\d)(\d\d)(?:$|[ T_.])"
SHORT_DATE = r"(?:^|[ ,])(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:$|[ T,])"
DAY_THEN_MONTH = rf"(?:^|[ ,])(\d\d?){_ORDINAL}[-/. ]*({_MONTH})[a-z]*[-/., ]*(\d{{4}}|\d\d\b)"
MONTH_THEN_DAY = rf"({_MONTH})[a-z]*[-. ]+(\d\d?){_ORDINAL}[-, ]+(\d{{4}})"
ANY_DATE = "|".join([YEAR_FIRST, COMPACT_DATE, SHORT_DATE, DAY_THEN_MONTH, MONTH_THEN_DAY])
CLOCK = r"(?:^|[ T,_日午후전])([0-3]?\d)[:：时]([0-5]\d)(?:[:：分]([0-5]\d))?(?:$|[^\d:])"
COMPACT_STAMP = r"^ *((?:19|20)\d{6})[ T_]?(\d{4})(\d\d)?(?:\d{3}|\.\d+)?Z? *$"
EPOCH = r"^(?:1\d{9}|[6-9]\d{8})(?:\d{3}){0,3}(?:\.\d+)?$"
SERIAL = r"^[345]\d{4}(?:[.,]\d+)?$"
UTC_MARK = r"(?:\dZ|:\d\d(?:\.\d+)? ?(?:\+00(?::?00)?|UTC|GMT))$"
MORNING = r"(?:^|[\d ])a\.? ?m\b|上午|오전"
AFTERNOON = r"(?:^|[\d ])p\.? ?m\b|下午|오후"
# Any other letter or digit may be a part of the time that the pattern missed.
ONLY_CODES = re.compile(r"(%[a-zA-Z]|[-/.,: TZ年月日])+((?<=[MSf])[-+]\d\d(:?\d\d)?)?")
ORDERS = {"dmy": ("%d", "%m", "%Y"), "mdy": ("%m", "%d", "%Y"), "ymd": ("%Y", "%m", "%d")}


def has(pattern: str, value: str) -> bool:
    return bool(re.search(pattern, value, re.IGNORECASE))


def matches(cell: str, pattern: str) -> str:
    return f"regexp_matches({cell}, {literal(pattern)}, 'i')"


def by_patterns(cell: str, patterns: Sequence[str]) -> str:
    return f"(epoch_us(try_strptime({cell}, [{literals(patterns)}])) // 1000000)"


def any_date(cell: str, order: str) -> str:
    """The midnight of a date in any spelling. Without an order, 03/04/2020 is not read."""
    forms = {
        YEAR_FIRST: "%Y|%m|%d",
        COMPACT_DATE: "%Y|%m|%d",
        DAY_THEN_MONTH: "%d|%b|%Y",
        MONTH_THEN_DAY: "%b|%d|%Y",
    }
    if order:
        forms[SHORT_DATE] = "|".join(ORDERS[order])
    readings = (
        by_patterns(_rewritten(cell, form, r"\1|\2|\3"), [pattern.replace("%Y", "%y"), pattern])
        for form, pattern in forms.items()
    )
    return f"coalesce({', '.join(readings)})"


def any_clock(cell: str) -> str:
    """Seconds after midnight of a clock time anywhere in the text; `24:03` is past a day."""
    hour, minute, second = (
        f"TRY_CAST(regexp_extract({cell}, {literal(CLOCK)}, {group}) AS BIGINT)"
        for group in (1, 2, 3)
    )
    hour = (
        f"CASE WHEN {matches(cell, AFTERNOON)} THEN {hour} % 12 + 12 "
        f"WHEN {matches(cell, MORNING)} THEN {hour} % 12 ELSE {hour} END"
    )
    return f"(3600 * ({hour}) + 60 * {minute} + coalesce({second}, 0))"


def compact_stamp(cell: str) -> str:
    return by_patterns(
        _rewritten(cell, COMPACT_STAMP, r"\1|\2|\3"), ["%Y%m%d|%H%M|%S", "%Y%m%d|%H%M|"]
    )


def epoch(cell: str) -> str:
    """Seconds, or milli-, micro- or nanoseconds, which their size tells apart."""
    value = f"TRY_CAST({cell} AS DOUBLE)"
    scales = " ".join(
        f"WHEN {value} BETWEEN 6e{8 + power} AND 2e{9 + power} THEN {value} / 1e{power}"
        for power in (0, 3, 6, 9)
    )
    return f"floor(CASE {scales} END)::BIGINT"


def scaled(cell: str, seconds: int) -> str:
    """A number of minutes, hours or days, to the second."""
    number = f"TRY_CAST(replace({cell}, ',', '.') AS DECIMAL(18, 10))"
    return f"({number}::DOUBLE * {seconds})::BIGINT"


def serial(cell: str) -> str:
    """A spreadsheet's days since 1900."""
    return f"({scaled(cell, DAY)} - {EXCEL_DAYS_TO_1970 * DAY})"


def packed_clock(cell: str, digits: int) -> str:
    """Seconds after midnight of `hhmm` or `hhmmss`, with or without the leading zeros."""
    value = f"(TRY_CAST({cell} AS INTEGER)::BIGINT * {10 ** (6 - digits)})"
    hour, minute, second = f"{value} // 10000", f"{value} // 100 % 100", f"{value} % 100"
    valid = f"{minute} < 60 AND {second} < 60"
    return f"CASE WHEN {valid} THEN {hour} * 3600 + {minute} * 60 + {second} END"


def quick_patterns(sample: Sequence[str], order: str, needs: Sequence[str]) -> list[str]:
    """The commonest patterns in the sample that hold each of the needed codes."""
    patterns = Counter(_pattern_of(value, order) for value in sample if "%" not in value)
    usable = [
        pattern
        for pattern, _ in patterns.most_common()
        if all(code in pattern for code in needs) and ONLY_CODES.fullmatch(pattern)
    ]
    # %Y would take the 20 of 15/07/20 for the year 20.
    return sorted(usable[:3], key=lambda pattern: "%y" not in pattern)


def _pattern_of(value: str, order: str) -> str:
    def short_date(parts: re.Match[str]) -> str:
        pattern = parts[2].join(ORDERS[order])
        return pattern if len(parts[3]) == 4 else pattern.replace("%Y", "%y")

    if re.fullmatch(r"(19|20)\d{6}(\d{4}|\d{6})?", value):
        return "%Y%m%d%H%M%S"[: len(value) - 2]
    value = re.sub(r"^\d{4}([-/.年])\d\d?([-/.月])\d\d?", r"%Y\1%m\2%d", value)
    if order:
        value = re.sub(r"^(\d\d?)([-/.])\d\d?\2(\d{4}|\d\d)\b", short_date, value)
    value = re.sub(r"^\d\d?([- ])[A-Za-z]{3}\1\d{4}", r"%d\1%b\1%Y", value)
    value = re.sub(r"^\d\d? [A-Za-z]{4,} \d{4}", "%d %B %Y", value)
    value, halves = re.subn(r"[AP]M$", "%p", value, flags=re.IGNORECASE)
    value = re.sub(r"(^|[ T])\d\d?:\d\d", r"\1%I:%M" if halves else r"\1%H:%M", value, count=1)
    value = re.sub(r"%M:\d\d", "%M:%S", value)
    return re.sub(r"%S\.\d+", "%S.%f", value)


def _rewritten(cell: str, pattern: str, replacement: str) -> str:
    whole = literal(f"^.*?(?:{pattern}).*$")
    return f"regexp_replace({cell}, {whole}, {literal(replacement)}, 'i')"
