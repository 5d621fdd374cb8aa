"""A private DuckDB database that streams the files, spills to disk and can be cancelled."""

from __future__ import annotations

import csv
import glob
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pandas as pd

from ..errors import RidershedError, listing
from ..language import tr
from ..progress import Progress, thread_count
from .files import TEXTS, DataFile, damaged, wrong_encoding
from .sheets import Row, Sheet

Result = TypeVar("Result")

MEMORY_LIMIT_MB = 800
COPY_CHARACTERS = 1 << 22
POLL_SECONDS = 0.1
LINE_BREAK_IN_CELL = "quoted new lines"
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class QuotedLineBreaks(Exception):
    """A cell holds a line break, or a quote is never closed. DuckDB cannot tell which."""


def literal(text: str) -> str:
    """Text as an SQL string: the only way in which users' text enters a query."""
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def select(columns: str, source: str, clauses: str = "") -> str:
    # Users' text reaches these parts only through literal().
    return f"SELECT {columns} FROM {source} {clauses}"  # nosec B608


class Database:
    def __init__(self, folder: Path, rewrites: bool) -> None:
        settings: dict[str, Any] = {
            "threads": thread_count(),
            "memory_limit": f"{MEMORY_LIMIT_MB + 50 * thread_count()}MB",
            "temp_directory": str(folder / "spill"),
            "preserve_insertion_order": False,
        }
        self.connection = duckdb.connect(config={**OFFLINE, **settings})
        self.connection.execute(
            "SET TimeZone = 'UTC'; SET enable_progress_bar = true; "
            "SET enable_progress_bar_print = false"
        )
        self._rewrites = rewrites
        self._copies = (folder / f"{number}.csv" for number in count())
        self._names: dict[str, str] = {}

    def view(self, name: str, query: str) -> None:
        self.connection.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")

    def frame(self, query: str, progress: Progress) -> pd.DataFrame:
        return self.watch(lambda: self.connection.execute(query).df(), progress)

    def number(self, query: str, progress: Progress) -> int:
        return int(self.frame(query, progress).iloc[0, 0])

    def watch(self, work: Callable[[], Result], progress: Progress) -> Result:
        """Run a long query while moving the bar, and interrupt it if the user cancels."""
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(work)
            try:
                while not wait([running], POLL_SECONDS).done:
                    progress.check()
                    if (percent := self.connection.query_progress()) > 0:
                        progress.advance(percent / 100)
            finally:
                while not running.done():
                    self.connection.interrupt()
                    wait([running], POLL_SECONDS)
        progress.advance(1)
        return running.result()

    def scan(self, sheet: Sheet, progress: Progress) -> str:
        """SQL for a sheet's rows as text: `c0`, `c1`..., and `surplus` for a cell too many."""
        names = [f"c{at}" for at in range(len(sheet.columns))]
        if sheet.file.suffix == ".parquet":
            texts = ", ".join(f"#{at + 1}::VARCHAR AS {name}" for at, name in enumerate(names))
            return f"({select(f'{texts}, NULL AS surplus', _parquet(sheet.file))})"
        in_place = (
            sheet.encoding == "utf-8-sig"
            and sheet.start <= 1
            and not self._rewrites
            and not sheet.file.member
            and sheet.file.path.suffix in TEXTS
        )
        path = sheet.file.path if in_place else self._plain_copy(sheet, progress)
        self._names[str(path)] = sheet.name
        columns = ", ".join(f"{name}: 'VARCHAR'" for name in [*names, "surplus"])
        return (
            f"read_csv({literal(glob.escape(str(path)))}, columns={{{columns}}}, "
            f"header={in_place and sheet.start == 1}, delim={literal(sheet.delimiter or ',')}, "
            f"""quote='"', escape='"', auto_detect=false, null_padding=true, """
            f"strict_mode=false, hive_partitioning=false)"
        )

    def explain(self, error: duckdb.Error) -> Exception:
        """DuckDB's own message quotes the faulty row, card id and all, so it is never shown."""
        message = str(error)
        named = [name for path, name in self._names.items() if path in message]
        name = _some_of(named or self._names.values())
        if not self._rewrites and LINE_BREAK_IN_CELL in message:
            return QuotedLineBreaks()
        if "Invalid unicode" in message:
            return wrong_encoding(name)
        if line := re.search(r"CSV Error on Line: (\d+)", message):
            return _stray_quote(name, line[1])
        if isinstance(error, duckdb.OutOfMemoryException) or "No space left" in message:
            return RidershedError(
                tr(
                    "There is not enough memory or room in {folder} for these files. Free some "
                    "disk space, or import fewer days at a time.",
                    folder=tempfile.gettempdir(),
                )
            )
        return damaged(name, type(error).__name__)

    def _plain_copy(self, sheet: Sheet, progress: Progress) -> Path:
        """The rows of data as UTF-8 text, for a file that DuckDB cannot open as it is."""
        path = next(self._copies)
        with path.open("w", encoding="utf-8", newline="") as copy:
            writer = csv.writer(copy, delimiter=sheet.delimiter or ",")
            if sheet.cells is not None:
                writer.writerows(_on_one_line(sheet.cells[sheet.start :], progress))
                return path
            with sheet.file.text(sheet.encoding) as text:
                list(islice(csv.reader(text, delimiter=sheet.delimiter), sheet.start))
                if self._rewrites:
                    rows = csv.reader(text, delimiter=sheet.delimiter, strict=True)
                    try:
                        writer.writerows(_on_one_line(rows, progress))
                    except csv.Error:
                        raise _stray_quote(sheet.name, sheet.start + rows.line_num) from None
                while block := text.read(COPY_CHARACTERS):
                    progress.check()
                    copy.write(block)
        return path


def _on_one_line(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    for row in rows:
        progress.check()
        yield [cell.replace("\n", " ").replace("\r", " ") for cell in row]


def _stray_quote(name: str, row: object) -> RidershedError:
    return damaged(name, tr("its quotes do not match, at or above row {row}", row=row))


def _some_of(names: Iterable[str]) -> str:
    return listing(list(names) or ["INPUT"], 3)


def with_database(work: Callable[[Database], Result]) -> Result:
    """Do the work in a database whose temporary files are gone afterwards, come what may."""

    def attempt(rewrites: bool) -> Result:
        with _database(rewrites) as database:
            return work(database)

    try:
        return attempt(rewrites=False)
    except QuotedLineBreaks:
        return attempt(rewrites=True)


def parquet_sample(file: DataFile, size: int) -> tuple[Row, list[Row]]:
    try:
        with _database(rewrites=False) as database:
            query = select("COLUMNS(*)::VARCHAR", _parquet(file), f"LIMIT {size}")
            result = database.connection.execute(query)
            header = [column[0] for column in result.description]
            return header, [[cell or "" for cell in row] for row in result.fetchall()]
    except RidershedError:
        raise damaged(file.name, tr("it is damaged, or packed in an archive")) from None


@contextmanager
def _database(rewrites: bool) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="ridershed-") as folder:
        database = Database(Path(folder), rewrites)
        try:
            yield database
        except (
            duckdb.InvalidInputException,
            duckdb.IOException,
            duckdb.NotImplementedException,
            duckdb.OutOfMemoryException,
        ) as error:
            raise database.explain(error) from None
        except duckdb.Error as error:
            # Faults in a query have classes of their own, and must not be blamed on the file.
            raise (database.explain(error) if type(error) is duckdb.Error else error) from None
        finally:
            database.connection.close()


def _parquet(file: DataFile) -> str:
    return f"read_parquet({literal(glob.escape(str(file.path)))}, hive_partitioning=false)"
