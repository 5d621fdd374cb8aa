"""The panel's choices and results, kept in the project. docs/panel.md gives the format."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core.language import tr

SCOPE, KEY = "ridershed", "study"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Result:
    """A page's last successful run."""

    folder: Path
    basis: str
    """A digest of the choices that it was made from."""
    values: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    layers: dict[str, str] = field(default_factory=dict)
    """The id of each file's layer in the project."""


class Study(QObject):
    changed = pyqtSignal()
    closed = pyqtSignal()
    """The project that the study belonged to is gone."""

    def __init__(self, project: QgsProject, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.choices: dict[str, dict[str, Any]] = {}
        self.results: dict[str, Result] = {}
        self.refusal = ""
        """Why the project's study cannot be used; it is then left as it is."""
        self._read()
        for signal, slot in self._connections():
            signal.connect(slot)

    def detach(self) -> None:
        for signal, slot in self._connections():
            signal.disconnect(slot)

    def choice(self, page: str, key: str, default: Any = None) -> Any:
        return self.choices.get(page, {}).get(key, default)

    def choose(self, page: str, **values: Any) -> None:
        self.choices.setdefault(page, {}).update(values)
        self._save()

    def is_chosen(self, layer_id: str) -> bool:
        return any(layer_id in own.values() for own in self.choices.values())

    def result(self, page: str) -> Result | None:
        result = self.results.get(page)
        return result if result and result.folder.is_dir() else None

    def record(self, page: str, result: Result) -> None:
        self.results[page] = result
        self._save()

    def restart(self, choices: dict[str, dict[str, Any]]) -> None:
        self.choices, self.results = choices, {}
        self._save()

    def _connections(self) -> list[tuple[Any, Any]]:
        return [
            (self.project.cleared, self._reopen),
            (self.project.readProject, self._reopen),
            # Relative paths depend on where the project is being saved.
            (self.project.writeProject, self._write),
            (self.project.layersAdded, self._announce),
            (self.project.layersRemoved, self._announce),
            (self.project.homePathChanged, self._announce),
        ]

    def _announce(self, *_: object) -> None:
        self.changed.emit()

    def _reopen(self, *_: object) -> None:
        self._read()
        self.closed.emit()
        self.changed.emit()

    def _save(self) -> None:
        self._write()
        self.changed.emit()

    def _write(self, *_: object) -> None:
        if self.refusal or not (self.choices or self.results):
            return
        results = {page: asdict(result) for page, result in self.results.items()}
        stored = {"format_version": FORMAT_VERSION, "choices": self.choices, "results": results}
        self.project.writeEntry(SCOPE, KEY, json.dumps(stored, default=self._stored_path))

    def _read(self) -> None:
        self.choices, self.results, self.refusal = {}, {}, ""
        text, present = self.project.readEntry(SCOPE, KEY)
        if not present:
            return
        try:
            stored = json.loads(text, object_hook=self._restored_path)
            if stored["format_version"] <= FORMAT_VERSION:
                results = {page: Result(**own) for page, own in stored["results"].items()}
                choices = {page: dict(own) for page, own in stored["choices"].items()}
                self.choices, self.results = choices, results
                return
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        self.refusal = tr(
            "This project's study was saved by a newer Ridershed, or is damaged. Update the "
            "plugin, or start a new project."
        )

    def _stored_path(self, path: Path) -> dict[str, str]:
        return {"path": str(path), "in_project": self.project.writePath(path.as_posix())}

    def _restored_path(self, entry: dict[str, Any]) -> Any:
        """Beside the project if it moved with it, and otherwise where it was."""
        if "in_project" not in entry:
            return entry
        moved = Path(self.project.readPath(entry["in_project"]))
        found = (moved.parent if "*" in moved.name else moved).exists()
        return moved if found else Path(entry["path"])
