"""Decide how a file's date and time columns are written. Nothing ambiguous is guessed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import duckdb

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from . import timeforms as forms
from .columns import MASK, private_columns
from .database import literal, select
from .records import Reason
from .settings import Settings
from .source import Source
from .timeforms import DAY, has

UNITS = {"minutes": 60, "seconds": 1, "hours": 3600}
PACKED = {"hhmm": 4, "hhmmss": 6}
KEYWORDS = (*forms.ORDERS, *UNITS, *PACKED, "epoch", "auto", "iso")
SPELLED_CODES = {"yyyy": "%Y", "yy": "%y", "dd": "%d", "hh:mm": "%H:%M", "mm": "%m", "ss": "%S"}
SECONDS_FROM_1900 = 2_208_988_800
# Outside these bounds lie the stand-ins for no date: 1900-01-01, 1970-01-01 and 9999-12-31.
PLAUSIBLE = f"BETWEEN {2 * DAY} AND {130 * 365 * DAY}"
ENOUGH_TO_TELL = 30


@dataclass(frozen=True)
class Moment:
    """SQL for seconds since 1970, or since midnight if there is no date."""

    sql: str
    dated: bool
    timed: bool
    assumed_utc: bool = False
    borrows_date: bool = False

    def valid(self, column: str) -> str:
        bounds = PLAUSIBLE if self.dated else f"BETWEEN 0 AND {2 * DAY}"
        return f"CASE WHEN {column} {bounds} THEN {column} END"


class TimeReader:
    def __init__(
        self, source: Source, roles: Sequence[str], settings: Settings, progress: Progress
    ) -> None:
        self._source = source
        self._settings = settings
        self._samples = {role: source.sample(role, progress) for role in roles if source.has(role)}
        self._words, self._pattern = self._parse_format(settings.time_format)
        self._order = self._date_order(progress)

    def moment(self, role: str, date_role: str = "DATE") -> Moment:
        """A time column, with the date column's date if it has none of its own."""
        if role not in self._samples:
            return self.day(date_role)
        if stamp := self._stamp(role):
            return stamp
        if clock := self._clock(role):
            return self.on_date(clock, date_role)
        if self._mostly(role, forms.ANY_DATE) and date_role not in self._samples:
            return self.day(role)
        raise self._unreadable(role)

    def clocked(self, role: str) -> Moment:
        """A time column that must tell the time of day."""
        moment = self.moment(role)
        if not moment.timed:
            raise self._unreadable(role)
        return moment

    def day(self, role: str) -> Moment:
        """The start of the service day, for records with no time of day."""
        start = 60 * self._settings.days.start_minute
        dated = role in self._samples
        return Moment(f"{self._midnight(role) if dated else 0} + {start}", dated, timed=False)

    def on_date(self, clock: str, role: str = "DATE") -> Moment:
        if role not in self._samples:
            return Moment(clock, dated=False, timed=True, borrows_date=True)
        if has("service|business|operating|运营", self._source.header(role)):
            # The small hours of a service date fall on the next date of the calendar.
            start = 60 * self._settings.days.start_minute
            clock = f"({clock} + {DAY - start}) % {DAY} + {start}"
        return Moment(f"{self._midnight(role)} + {clock}", True, True, borrows_date=True)

    def _stamp(self, role: str) -> Moment | None:
        """A column that holds both the date and the time."""
        if "%d" in self._pattern and "%M" in self._pattern:
            return Moment(forms.by_patterns(role, [self._pattern]), True, True)
        zone = self._settings.time_zone
        if self._mostly(role, forms.EPOCH):
            return Moment(self._local(forms.epoch(role)), True, True, assumed_utc=not zone)
        is_number = self._words & {*UNITS, *PACKED}
        if not is_number and self._mostly(role, forms.SERIAL) and self._mostly(role, "[.,]"):
            return Moment(forms.serial(role), True, True)
        written = f"(?=.*(?:{forms.ANY_DATE})).*{forms.CLOCK}"
        if not self._mostly(role, f"^(?!1899|1900)(?:{written}|{forms.COMPACT_STAMP})", 0.2):
            return None
        general = f"{forms.any_date(role, self._order)} + {forms.any_clock(role)}"
        sql = self._quickly(role, ["%d", "%M"], [general, forms.compact_stamp(role)])
        if zone:
            is_utc = forms.matches(role, forms.UTC_MARK)
            sql = f"CASE WHEN {is_utc} THEN {self._local(sql)} ELSE {sql} END"
        return Moment(sql, True, True, assumed_utc=not zone and self._mostly(role, forms.UTC_MARK))

    def _clock(self, role: str) -> str | None:
        """A column that holds only the time of day."""
        if "%M" in self._pattern:
            return f"({forms.by_patterns(role, [self._pattern])} + {SECONDS_FROM_1900})"
        if self._mostly(role, forms.CLOCK, 0.2):
            found = forms.quick_patterns(self._samples[role], "", ["%M"])
            patterns = [pattern for pattern in found if "%d" not in pattern] or ["%H:%M"]
            quick = f"{forms.by_patterns(role, patterns)} + {SECONDS_FROM_1900}"
            return f"coalesce({quick}, {forms.any_clock(role)})"
        for word in sorted(self._words & {*UNITS, *PACKED}) or self._packing(role):
            if word in UNITS:
                return forms.scaled(role, UNITS[word])
            return f"({forms.packed_clock(role, PACKED[word])})"
        return None

    def _packing(self, role: str) -> list[str]:
        """`hhmm` or `hhmmss`, if the numbers cannot be minutes or seconds after midnight."""
        values = {value for value in self._samples[role] if value.isdecimal()}
        width = max(map(len, values), default=0)
        digits = 6 if width > 4 else 4
        clocks = [v for v in values if re.fullmatch(r"[0-2]\d([0-5]\d){1,2}", v.zfill(digits))]
        padded = width == digits and any(len(v) == width and v[0] == "0" for v in values)
        convincing = padded or width == 6 or len({value[-2:] for value in values}) >= ENOUGH_TO_TELL
        # Sorted minutes can stay under 60 past the hundred for a while, but not for hours.
        spread = padded or digits == 6 or len({value[:-2] for value in values}) > 2
        fits = convincing and spread and width <= 6 and len(clocks) >= 0.98 * len(values)
        return ["hhmmss"[:digits]] if fits else []

    def _midnight(self, role: str) -> str:
        if "%d" in self._pattern and "%M" not in self._pattern:
            return forms.by_patterns(role, [self._pattern])
        if self._mostly(role, forms.SERIAL):
            seconds = forms.serial(role)
        elif self._mostly(role, f"{forms.ANY_DATE}|{forms.COMPACT_STAMP}", 0.2):
            general = [forms.any_date(role, self._order), forms.compact_stamp(role)]
            seconds = self._quickly(role, ["%d"], general)
        else:
            raise self._unreadable(role)
        return f"({seconds} // {DAY} * {DAY})"

    def _quickly(self, role: str, needs: list[str], general: list[str]) -> str:
        patterns = forms.quick_patterns(self._samples[role], self._order, needs)
        quick = [forms.by_patterns(role, [pattern]) for pattern in patterns]
        return f"coalesce({', '.join(quick + general)})"

    def _local(self, utc: str) -> str:
        zone = self._settings.time_zone
        if not zone:
            return utc
        if offset := re.fullmatch(r"(?i:UTC|GMT)?\s*([-+]?)([01]?\d)(?::?([0-5]\d))?", zone):
            return f"({utc} {offset[1] or '+'} {3600 * int(offset[2]) + 60 * int(offset[3] or 0)})"
        query = select("name", "pg_timezone_names()", f"WHERE lower(name) = lower({literal(zone)})")
        known = self._source.database.connection.execute(query).fetchone()
        if not known:
            raise RidershedError(
                tr(
                    "TIME_ZONE '{zone}' is unknown. Give a name such as Asia/Shanghai, or an "
                    "offset such as +08:00.",
                    zone=zone,
                )
            )
        return f"(epoch_us(timezone({literal(known[0])}, try(to_timestamp({utc})))) // 1000000)"

    def _mostly(self, role: str, pattern: str, share: float = 0.5) -> bool:
        values = [value for value in self._samples[role] if has("[1-9]", value)]
        values = values or self._samples[role]
        return sum(has(pattern, value) for value in values) > share * len(values)

    def _parse_format(self, text: str) -> tuple[set[str], str]:
        """The keywords in TIME_FORMAT, or its strptime pattern."""
        words = set(re.findall(r"[^\s,;]+", text.casefold()))
        if words <= set(KEYWORDS):
            return words, ""
        if "%" not in text:
            codes = "|".join(SPELLED_CODES)
            text = re.sub(codes, lambda code: SPELLED_CODES[code[0].lower()], text, flags=re.I)
        try:
            self._source.database.connection.execute("SELECT try_strptime('', ?)", [text])
            usable = "%d" in text or "%M" in text
        except duckdb.Error:
            usable = False
        if not usable:
            raise RidershedError(
                tr(
                    "TIME_FORMAT cannot be '{value}'. Leave it blank, or give one of {words}, or "
                    "a pattern such as %d/%m/%Y %H:%M.",
                    value=self._settings.time_format,
                    words=listing(KEYWORDS[:-3]),
                )
            )
        # A pattern that only tells the order of day and month suits every column.
        if short := re.fullmatch(r"%([dm])[-/.]%[dm][-/.]%[Yy]( %H:%M(:%S)?)?", text):
            return {"dmy" if short[1] == "d" else "mdy"}, ""
        return set(), text

    def _date_order(self, progress: Progress) -> str:
        """Whether 03/04/2020 starts with the day or the month, judged by all the rows."""
        if given := sorted(self._words & forms.ORDERS.keys()):
            return given[0]
        roles = [role for role in self._samples if self._mostly(role, forms.SHORT_DATE, 0)]
        if not roles or "%d" in self._pattern:
            return ""
        written = f"regexp_extract({roles[0]}, {literal(forms.SHORT_DATE)}), count(*)"
        query = select(written, "source", f"WHERE reason = {Reason.KEPT.value} GROUP BY 1")
        found = self._source.database.frame(f"{query} ORDER BY 1", progress).dropna()
        counts = {text.strip(" ,T"): rows for text, rows in found.itertuples(index=False) if text}
        return date_order(counts, self._source.header(roles[0])) if counts else "dmy"

    def _unreadable(self, role: str) -> RidershedError:
        private = self._source.positions[0][role] in private_columns(self._source.sheets[0])
        return RidershedError(
            tr(
                "{role}: column '{column}' holds values such as {values}, which are not clearly "
                "dates or times. Choose another column, or set TIME_FORMAT: minutes or seconds "
                "after midnight, hhmm, hhmmss, or a pattern such as %d/%m/%Y %H:%M.",
                role=role,
                column=self._source.header(role),
                values=MASK if private else listing(list(dict.fromkeys(self._samples[role]))[:3]),
            )
        )


def date_order(counts: dict[str, int], column: str) -> str:
    """The only order in which dates such as 13/04/2020, each with its rows, make sense."""
    readings = {
        order: {text: day for text in counts if (day := _read_date(text, order))}
        for order in forms.ORDERS
    }
    read = {order: sum(counts[text] for text in days) for order, days in readings.items()}
    best, other = sorted(["dmy", "mdy"], key=read.__getitem__, reverse=True)

    def span(order: str) -> int:
        days = readings[order].values()
        return (max(days) - min(days)).days if days else 0

    only_other = sum(counts[text] for text in readings[other].keys() - readings[best].keys())
    # One mistyped date must not settle the order of all the rest.
    lead = read[best] - read[other]
    is_clear = lead > max(20 * only_other, 0.002 * read[best]) or readings[best] == readings[other]
    if is_clear and not (read["ymd"] >= read[best] and span("ymd") < span(best)):
        return best
    raise RidershedError(
        tr(
            "Column '{column}' has dates such as {values}, where the day and the month cannot be "
            "told apart. Set TIME_FORMAT to dmy (day first), mdy (month first) or ymd.",
            column=column,
            values=listing(list(counts)[:3]),
        )
    )


def _read_date(text: str, order: str) -> date | None:
    parts = dict(zip(order, map(int, re.findall(r"\d+", text)), strict=True))
    try:
        return date(parts["y"] + 2000 * (parts["y"] < 100), parts["m"], parts["d"])
    except ValueError:
        return None
