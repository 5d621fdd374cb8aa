"""Match the station names in fare files to stations, never merging two of the station layer."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress
from ..tables import MISSING_WORDS, Table

PLACEHOLDERS = {
    *MISSING_WORDS,
    *("0", "-1", "\\n", "nil", "unfinished", "unstarted", "unknown", "incomplete", "missing"),
    *("无", "未知", "空", "未出站", "未进站"),
}
LINE_PREFIX = re.compile(
    r"^(?:(?:地铁|轨道交通)?(?:[a-z]?\d+|[一二三四五六七八九十]+)(?:号线|號線|호선)|line ?\d+\b)"
    r"[\s:_-]*(?=\S)",
    re.IGNORECASE,
)
SUFFIX = re.compile(r"(?<=\S)(?:\s*(?:地铁)?站|역|\s+(?:(?:mrt|lrt|metro) )?(?:station|stn\.?))$")
JOINED_CODES = re.compile(r"[a-z]{1,4}\d*[a-z]?(?:[-/+|][a-z]{1,4}\d*[a-z]?)+", re.IGNORECASE)
NO_STATION, UNMATCHED = -1, -2
CANDIDATES = 3
MOST_WITH_CANDIDATES = 500


@dataclass(frozen=True)
class Matches:
    stations: list[str]
    positions: dict[str, int]
    """For each name, its station's position, NO_STATION or UNMATCHED."""


def tidy(name: str) -> str:
    """A name as it was meant: `7.0` and `="007"` come from spreadsheets."""
    return re.sub(r'^(\d+)\.0+$|^="(.*)"$|^"(.*)"$', r"\1\2\3", name.strip())


def fold(name: str) -> str:
    """A name without case, spacing, apostrophes or full-width forms."""
    return re.sub(r"[\s'’\u200b\ufeff]", "", _plain(name))


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", tidy(name)).casefold().split())


def _without_suffix(name: str) -> str:
    return fold(SUFFIX.sub("", _plain(name)))


def _without_line(name: str) -> str:
    plain = unicodedata.normalize("NFKC", tidy(name))
    return LINE_PREFIX.sub("", plain) if LINE_PREFIX.match(plain) else tidy(name)


def _bare(name: str) -> str:
    return _without_suffix(_without_line(name))


def _without_zeros(name: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", fold(name))


def is_placeholder(name: str) -> bool:
    return _without_zeros(name) in PLACEHOLDERS or not re.search(r"[^\W_]", name)


class Directory:
    """Finds what a name stands for, by the strictest spelling that fits anything."""

    KEYS: tuple[Callable[[str], str], ...] = (tidy, fold, _without_suffix, _bare, _without_zeros)

    def __init__(self, *tiers: Iterable[tuple[str, str]]) -> None:
        """Each tier has names with their stations. Of equal spellings, the first tier's wins."""
        self._indexes: dict[Callable[[str], str], dict[str, set[str]]] = {k: {} for k in self.KEYS}
        for tier in map(list, reversed(tiers)):
            for key, index in self._indexes.items():
                found = defaultdict(set)
                for name, station in tier:
                    found[key(name)].add(station)
                index.update(found)

    def find(self, name: str, loose_zeros: bool = True) -> str | None:
        strict = self.KEYS[:3]
        attempts = [(key, form) for form in (name, _without_line(name)) for key in strict]
        attempts += [(_bare, name), *[(_without_zeros, name)] * loose_zeros]
        fits = next(filter(None, (self._indexes[k].get(k(form)) for k, form in attempts)), set())
        if not fits and JOINED_CODES.fullmatch(fold(name)):
            fits = set().union(*(self._indexes[fold].get(code, ()) for code in _codes(name)))
        return next(iter(fits)) if len(fits) == 1 else None


def match_stations(
    trips: Mapping[str, float], ids: Sequence[str] | None, aliases: Table | None, progress: Progress
) -> Matches:
    """Match each name, given with its trips. Without ids, the names themselves are the stations."""
    layer = [(station, station) for station in ids or ()]
    renamed = _alias_pairs(aliases) if aliases is not None else []
    if ids is not None:
        stations = Directory(layer)
        renamed = [(code, stations.find(target) or target) for code, target in renamed]
    else:
        layer = [(target, target) for _, target in renamed]
    parts = [(part, station) for code, station in [*renamed, *layer] for part in _codes(code)]
    directory = Directory(renamed, layer, parts)

    found = {name: directory.find(name, loose_zeros=False) for name in trips}
    # 007 may be the layer's 7, but not in a file that has a 7 as well.
    spellings = pd.Series([_without_zeros(name) for name in set(map(fold, trips))]).value_counts()
    for name in trips:
        if found[name] is None and spellings[_without_zeros(name)] == 1:
            found[name] = directory.find(name)
    if ids is None:
        unnamed = [name for name in trips if found[name] is None and not is_placeholder(name)]
        found |= _merge_spellings(sorted(unnamed, key=lambda name: (-trips[name], name)))
        ids = sorted({station for station in found.values() if station} - {"-"})

    positions = {station: at for at, station in enumerate(ids)}
    respelled = [
        f"{name} → {station}"
        for name, station in sorted(found.items())
        if station in positions and tidy(name) != station and (name, station) not in set(renamed)
    ]
    if respelled:
        progress.info(tr("Matched across spellings: {names}.", names=listing(respelled)))

    def position(name: str) -> int:
        station = found[name] or name
        if found[name] in positions:
            return positions[station]
        return NO_STATION if is_placeholder(station) else UNMATCHED

    return Matches(list(ids), {name: position(name) for name in trips})


def unmatched_table(trips: Mapping[str, float], stations: Sequence[str]) -> pd.DataFrame:
    """Names with their trips and candidates, and an empty `station` for the user to fill in."""
    by_key = defaultdict(list)
    for station in stations:
        by_key[_bare(station)].append(station)
    names = sorted(trips, key=lambda name: (-trips[name], name))

    def candidates(name: str) -> str | None:
        keys = difflib.get_close_matches(_bare(name), by_key, CANDIDATES, cutoff=0.4)
        return "; ".join(station for key in keys for station in by_key[key]) or None

    closest = [candidates(name) for name in names[:MOST_WITH_CANDIDATES]]
    return pd.DataFrame(
        {
            "code": pd.Series(names, dtype=object),
            "station": pd.Series([None] * len(names), dtype=object),
            "trips": pd.Series([trips[name] for name in names], dtype=float),
            "candidates": pd.Series(closest, dtype=object),
        }
    )


def _codes(name: str) -> list[str]:
    """The codes of an interchange, such as NS24/NE6/CC1."""
    joined = JOINED_CODES.fullmatch(fold(name)) and re.search(r"\d", name)
    return re.split(r"[-/+|]", fold(name)) if joined else []


def _merge_spellings(names: Sequence[str]) -> dict[str, str]:
    """Call all spellings of a name by the first, without its line."""
    chosen: dict[str, str] = {}
    return {name: chosen.setdefault(_bare(name), _without_line(name)) for name in names}


def _alias_pairs(aliases: Table) -> list[tuple[str, str]]:
    fields = [name for name in aliases.rows.columns if name.casefold() != "fid"]
    if len(fields) < 2:
        raise RidershedError(
            tr(
                "{layer} needs two fields: first the code in the fare file, then its station.",
                layer=aliases.name,
            )
        )
    codes, targets = (aliases.texts(name) for name in fields[:2])
    pairs = [(code, target) for code, target in zip(codes, targets, strict=True) if code and target]
    stations = defaultdict(set)
    for code, target in pairs:
        stations[code].add(fold(target))
    if torn := [code for code, named in stations.items() if len(named) > 1]:
        raise RidershedError(
            tr(
                "{layer} gives more than one station for {codes}. Keep one row for each code.",
                layer=aliases.name,
                codes=listing(torn),
            )
        )
    # A table with no header has lost its first row to the field names.
    if not {"code", "station"} & {name.casefold() for name in fields[:2]}:
        pairs += [(fields[0], fields[1])] * (fields[0] not in stations)
    return pairs
