"""Reading and drawing off the desktop's thread, which so never waits for a file or a chart."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal

from ..core.errors import RidershedError

Callback = Callable[[Any], None]


class Background(QObject):
    _ended = pyqtSignal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1, "ridershed-panel")
        self._wanted: dict[Hashable, tuple[Future, Callback, Callback]] = {}
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def request(
        self, purpose: Hashable, work: Callable[[], Any], then: Callback, failed: Callback
    ) -> None:
        """Do the work, in place of any earlier work for the same purpose."""
        self.withdraw(purpose)
        future = self._pool.submit(work)
        self._wanted[purpose] = future, then, failed
        future.add_done_callback(lambda done: self._ended.emit(purpose, done))

    def withdraw(self, purpose: Hashable) -> None:
        if purpose in self._wanted:
            self._wanted.pop(purpose)[0].cancel()

    def is_idle(self) -> bool:
        return not self._wanted

    def close(self) -> None:
        self._wanted.clear()
        self._pool.shutdown(cancel_futures=True)

    def _deliver(self, purpose: Hashable, future: Future) -> None:
        if purpose not in self._wanted or self._wanted[purpose][0] is not future:
            return
        _, then, failed = self._wanted.pop(purpose)
        try:
            outcome = future.result()
        except (RidershedError, OSError, ImportError) as error:
            failed(str(error))
        else:
            then(outcome)
