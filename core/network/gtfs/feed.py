"""The files of a GTFS feed, in a ZIP or a folder, as tables of text."""

from __future__ import annotations

import functools
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pandas as pd

from ...errors import RidershedError, listing
from ...language import tr
from ...progress import Progress

ROWS_A_CHUNK = 500_000
MOST_GB = 20
CLOCK = re.compile(rb"(\d{1,3}):([0-5]?\d)(?::([0-5]?\d))?\s*")


@dataclass(frozen=True)
class Feed:
    path: Path
    members: dict[str, tuple[str, int]]
    """For each file's name in lower case, its place in the ZIP or folder and its size."""

    @classmethod
    def at(cls, path: Path) -> Feed:
        """The feed in a ZIP, in a folder, or around one of its text files."""
        if path.suffix.lower() == ".txt":
            path = path.parent
        with _reading(str(path)):
            if path.is_dir():
                sizes = {file.name: file.stat().st_size for file in path.iterdir()}
            else:
                with zipfile.ZipFile(path) as archive:
                    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        homes = [PurePath(n).parent for n in sizes if PurePath(n).name.lower() == "stops.txt"]
        if len(homes) != 1:
            raise RidershedError(
                tr(
                    "{path} must hold one GTFS feed, but it has {count} files named stops.txt. "
                    "Choose the feed's own ZIP or folder.",
                    path=path,
                    count=len(homes),
                )
            )
        own = [name for name in sizes if PurePath(name).parent == homes[0]]
        return cls(path, {PurePath(name).name.lower(): (name, sizes[name]) for name in own})

    def has(self, name: str) -> bool:
        """Whether an optional file is there, with more than a byte-order mark and a line end."""
        return name in self.members and self.members[name][1] > len("...\r\n")

    def table(self, name: str, needed: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
        """Trimmed text, with '' for an empty value or an absent optional column."""
        chunks = [chunk.astype(object) for chunk in self.chunks(name, needed, optional, Progress())]
        rows = pd.concat(chunks, ignore_index=True)
        return rows[(rows != "").any(axis=1)].drop_duplicates().reset_index(drop=True)

    def chunks(
        self, name: str, needed: Sequence[str], optional: Sequence[str], progress: Progress
    ) -> Iterator[pd.DataFrame]:
        """A large file in parts. Columns are categorical, so each distinct value is handled once,
        except times, of which there are too many: they stay bytes until `seconds` reads them."""
        wanted = [*needed, *optional]
        present = {own: key for own, key in self._header(name, needed).items() if key in wanted}
        kinds = {
            own: "S16" if key.endswith("_time") else "category" for own, key in present.items()
        }
        with _reading(name), self._open(name) as stream:
            for chunk in _read_csv(
                stream, usecols=list(kinds), dtype=kinds, chunksize=ROWS_A_CHUNK
            ):
                columns = {key: _trimmed(chunk[own]) for own, key in present.items()}
                blank = pd.Categorical.from_codes(np.zeros(len(chunk), dtype=np.int8), [""])
                yield pd.DataFrame({key: columns.get(key, blank) for key in wanted})
                progress.advance(stream.tell() / self.members[name][1])

    def _header(self, name: str, needed: Sequence[str]) -> dict[str, str]:
        """Each column's name as the file spells it, and as GTFS does."""
        with _reading(name), self._open(name) as stream:
            header = {own: own.strip().lower() for own in _read_csv(stream, nrows=0).columns}
        if absent := [column for column in needed if column not in header.values()]:
            raise RidershedError(
                tr(
                    "{file} lacks the columns {columns}. A GTFS file starts with their names, "
                    "separated by commas.",
                    file=name,
                    columns=listing(absent),
                )
            )
        return header

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if not self.has(name) or self.members[name][1] > MOST_GB * 1e9:
            raise RidershedError(
                tr(
                    "The feed {path} needs a {file} that is neither empty nor over {limit} GB.",
                    path=self.path,
                    file=name,
                    limit=MOST_GB,
                )
            )
        member = self.members[name][0]
        if self.path.is_dir():
            with (self.path / member).open("rb") as file:
                yield file
        else:
            with zipfile.ZipFile(self.path) as archive, archive.open(member) as stream:
                yield stream


def numbers(column: pd.Series, file: str) -> np.ndarray:
    """A column as floats, with NaN where it is empty."""
    codes, texts = pd.factorize(column)
    texts = np.asarray(texts, dtype=object)
    values = pd.to_numeric(texts, errors="coerce").astype(float)
    if (odd := ~np.isfinite(values) & (texts != "")).any():
        raise bad_values(file, column.name, texts[odd])
    return values[codes]


def seconds(column: pd.Series, file: str) -> np.ndarray:
    """Times such as 6:05:00 and 25:10:00 as seconds, with NaN where they are empty."""
    codes, texts = pd.factorize(np.asarray(column, dtype="S16").astype(object))
    values = np.array([_clock(text) for text in texts], dtype=float)
    if (odd := values < 0).any():
        raise bad_values(file, column.name, [text.decode(errors="replace") for text in texts[odd]])
    return values[codes]


@functools.lru_cache(maxsize=2**17)
def _clock(text: bytes) -> float:
    if not (parts := CLOCK.fullmatch(text)):
        return -1 if text.strip() else np.nan
    return int(parts[1]) * 3600 + int(parts[2]) * 60 + int(parts[3] or 0)


def bad_values(file: str, column: object, values: Sequence[object]) -> RidershedError:
    return RidershedError(
        tr(
            "Column {column} of {file} has values that GTFS does not allow there: {values}. "
            "Correct them, or download the feed again.",
            column=column,
            file=file,
            values=listing((f"'{value}'" for value in dict.fromkeys(values)), 5),
        )
    )


def _read_csv(stream: IO[bytes], **options: Any) -> Any:
    plain = {"na_filter": False, "index_col": False, "skipinitialspace": True, "low_memory": False}
    return pd.read_csv(stream, encoding="utf-8-sig", **plain, **options)


def _trimmed(column: pd.Series) -> pd.Categorical | np.ndarray:
    if column.dtype != "category":
        return column.to_numpy()
    texts = np.array([*(text.strip() for text in column.cat.categories.tolist()), ""], dtype=object)
    codes, distinct = pd.factorize(texts)
    return pd.Categorical.from_codes(codes[column.cat.codes], pd.Index(distinct, dtype=object))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    # zipfile raises a RuntimeError for a password or an unknown compression method.
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise RidershedError(
            tr(
                "{file} could not be read: {cause}. A GTFS feed is a ZIP or a folder of "
                "comma-separated files in UTF-8.",
                file=name,
                cause=error,
            )
        ) from error
