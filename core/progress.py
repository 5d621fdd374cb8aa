"""The one object through which long work reports, logs and learns that it should stop."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TypeVar

from .errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 8


def _ignore(_: object) -> None:
    """Progress that nobody listens to."""


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_THREADS)


@dataclass(frozen=True)
class Progress:
    on_fraction: Callable[[float], None] = _ignore
    on_info: Callable[[str], None] = _ignore
    on_warning: Callable[[str], None] = _ignore
    is_cancelled: Callable[[], bool] = lambda: False
    warnings: list[str] = field(default_factory=list)
    """Every warning so far, for the report."""

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def advance(self, fraction: float) -> None:
        self.check()
        self.on_fraction(fraction)

    def info(self, message: str) -> None:
        self.on_info(message)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self.on_warning(message)

    def part(self, start: float, end: float) -> Progress:
        """Progress for a step that fills this stretch of the whole."""
        return replace(
            self, on_fraction=lambda done: self.on_fraction(start + done * (end - start))
        )

    def without_bar(self) -> Progress:
        """Progress that logs and cancels, for work whose caller moves the bar."""
        return replace(self, on_fraction=_ignore)

    def each(self, items: Sequence[Item]) -> Iterator[tuple[Item, Progress]]:
        """Each item with its equal part of the bar."""
        for index, item in enumerate(items):
            self.advance(index / len(items))
            yield item, self.part(index / len(items), (index + 1) / len(items))
        self.advance(1)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Do the work on all cores, and return the results in the items' order."""

        def unless_cancelled(item: Item) -> Result:
            self.check()
            return work(item)

        results = []
        # Threads, because a worker process would open another QGIS window on Windows.
        with ThreadPoolExecutor(thread_count()) as pool:
            try:
                for result in pool.map(unless_cancelled, items):
                    results.append(result)
                    self.advance(len(results) / len(items))
            finally:
                pool.shutdown(cancel_futures=True)
        return results
