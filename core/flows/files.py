"""Find the files that the user named, and open them whatever their packing."""

from __future__ import annotations

import bz2
import glob
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import charset_normalizer

from ..errors import RidershedError, listing
from ..language import tr

UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
WORKBOOKS = (".xlsx", ".xlsm")
UNSUPPORTED = (".xls", ".ods", ".7z", ".rar", ".zst", ".tar", ".tgz")
TEXTS = (".csv", ".tsv", ".txt", ".dat", "")
# Unsupported files count as data, so that a folder is refused rather than read in part.
DATA_SUFFIXES = (*TEXTS, ".parquet", ".zip", *WORKBOOKS, *UNPACKERS, *UNSUPPORTED)
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp949", "cp1252"]
ENCODING_SAMPLE_BYTES = 200_000
DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, RuntimeError)


@dataclass(frozen=True)
class DataFile:
    path: Path
    member: str = ""
    """The file's name inside `path`, if that is a ZIP archive."""

    @property
    def name(self) -> str:
        return f"{self.path.name}/{self.member}" if self.member else self.path.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def bytes(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), self._packed() as packed:
            yield UNPACKERS[self.suffix](packed) if self.suffix in UNPACKERS else packed

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        try:
            with self.bytes() as stream, io.TextIOWrapper(stream, encoding) as text:
                yield text
        except UnicodeError:
            raise wrong_encoding(self.name) from None

    def encoding(self) -> str:
        with self.bytes() as stream:
            sample = stream.read(ENCODING_SAMPLE_BYTES) + stream.readline(ENCODING_SAMPLE_BYTES)
            # In UTF-16 a line break has a second byte.
            sample += stream.read(len(sample) % 2 if b"\0" in sample else 0)
        match = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1).best()
        if match is None:
            raise wrong_encoding(self.name)
        return match.encoding

    def _packed(self) -> IO[Any]:
        if not self.member:
            return self.path.open("rb")
        with zipfile.ZipFile(self.path) as archive:
            return archive.open(self.member)


def find_files(path_text: str) -> list[DataFile]:
    """The data files that a path, a folder or a wildcard stands for, in order of name."""
    path = Path(path_text.strip().strip('"')).expanduser()
    if path.is_file():
        paths = [path]
    elif path.is_dir() and path_text.strip():
        paths = [found for found in path.rglob("*") if _is_data(found.relative_to(path).as_posix())]
    else:
        paths = [Path(found) for found in glob.glob(str(path), recursive=True)]
    files = [file for found in sorted(paths) if found.is_file() for file in _contents(found)]
    if not files:
        raise RidershedError(
            tr(
                "No fare file was found at '{path}'. Give a CSV, TSV, Parquet or xlsx file, "
                "a folder of them, or a wildcard such as trips_*.csv.",
                path=path_text,
            )
        )
    return files


def workbook_rows(file: DataFile, sheet: str) -> tuple[str, list[str], list[list[str]]]:
    """The name of the chosen sheet, the names of all, and its cells as text."""
    from osgeo import gdal

    address = f"/vsizip/{file.path}/{file.member}" if file.member else str(file.path)
    options = {"OGR_XLSX_HEADERS": "DISABLE", "OGR_XLSX_FIELD_TYPES": "STRING"}
    with _reading(file.name), gdal.ExceptionMgr(useExceptions=True), gdal.config_options(options):
        workbook = gdal.OpenEx(address, gdal.OF_VECTOR, allowed_drivers=["XLSX"])
        names = [workbook.GetLayer(at).GetName() for at in range(workbook.GetLayerCount())]
        chosen = _sheet_position(names, sheet, file.name)
        table = workbook.GetLayer(chosen)
        columns = range(table.GetLayerDefn().GetFieldCount())
        rows = [[row.GetFieldAsString(at) for at in columns] for row in table]
    return names[chosen], names, rows


def wrong_encoding(name: str) -> RidershedError:
    return RidershedError(
        tr(
            "{file} is not text in the expected encoding. Set ENCODING to the file's own, such "
            "as utf-8, gbk, cp949 or cp1252, or save the file as UTF-8.",
            file=name,
        )
    )


def damaged(name: str, cause: object) -> RidershedError:
    return RidershedError(
        tr(
            "{file} could not be read: {cause}. Check that it is complete, or export it again "
            "as CSV.",
            file=name,
            cause=cause,
        )
    )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise damaged(name, error) from None


def _sheet_position(names: list[str], wanted: str, file: str) -> int:
    folded = [name.strip().casefold() for name in names]
    if wanted.casefold() in folded:
        return folded.index(wanted.casefold())
    number = wanted or "1"
    if number.isdecimal() and 1 <= int(number) <= len(names):
        return int(number) - 1
    raise RidershedError(
        tr(
            "{file} has no sheet '{sheet}'. Set SHEET to one of: {sheets}.",
            file=file,
            sheet=number,
            sheets=listing(names, 20),
        )
    )


def _is_data(name: str) -> bool:
    """Whether a file in a folder or an archive is data, rather than a note or a hidden file."""
    path = PurePosixPath(name.lower())
    hidden = any(part.startswith((".", "~$", "__macosx", "_success")) for part in path.parts)
    is_note = path.name.startswith(("readme", "licen"))
    return path.suffix in DATA_SUFFIXES and not hidden and not is_note


def _contents(path: Path) -> list[DataFile]:
    if path.suffix.lower() in UNSUPPORTED or ".tar." in path.name.lower():
        raise damaged(path.name, tr("its format is not supported"))
    if path.suffix.lower() != ".zip":
        return [DataFile(path)]
    with _reading(path.name), zipfile.ZipFile(path) as archive:
        names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
    return [DataFile(path, name) for name in names if _is_data(name)]
