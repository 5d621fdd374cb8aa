"""A run's outputs. They are held back until it succeeds, so a failure harms no earlier file."""

from __future__ import annotations

import os
import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from qgis.core import (
    QgsFeatureSink,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsVariantUtils,
)

from ..core.errors import Cancelled, RidershedError, listing
from ..core.language import tr
from ..core.progress import Progress
from .destinations import (
    address_of,
    is_file,
    is_temporary,
    locate,
    overwrites,
    temporary_geopackage,
)
from .layers.layer import Layer
from .layers.writing import fields_of, write_failure, write_features
from .styles.delivery import Style, deliver_style

if TYPE_CHECKING:
    from ..core.report.document import Report

FIELD_NAME_BYTES = {".shp": 10, ".dbf": 10, ".shz": 10, ".tab": 31, ".mif": 31}
MOST_CELLS_IN_MEMORY = 5_000_000
"""A memory layer takes about 90 bytes a value, so a larger temporary output goes to a file."""


class Outputs:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        progress: Progress,
    ) -> None:
        self._progress = progress
        self._algorithm = algorithm
        self._parameters = parameters
        self._context = context
        self._layers: dict[str, tuple[Layer, Style | None]] = {}
        self._files: dict[Path, bytes] = {}
        self._results: dict[str, Any] = {}
        self._destinations: dict[str, str] = {}
        for definition in algorithm.destinationParameterDefinitions():
            if self.wanted(definition.name()):
                self._claim(definition.name())

    def wanted(self, name: str) -> bool:
        """Whether the user asked for this output; if not, it need not be computed."""
        value = self._parameters.get(name)
        return not (QgsVariantUtils.isNull(value) or value == "")

    def protect(self, source: str) -> None:
        """Refuse to go on if an output would overwrite this input."""
        for name, destination in self._destinations.items():
            if overwrites(destination, source):
                raise RidershedError(
                    tr(
                        "{output} would overwrite the input {path}. Choose another file for it.",
                        output=name,
                        path=locate(source)[0],
                    )
                )

    def layer(self, name: str, content: Layer | pd.DataFrame, style: Style | None = None) -> None:
        if not self.wanted(name):
            return
        layer = content if isinstance(content, Layer) else Layer("", content)
        self._require_whole_names(name, list(layer.rows.columns))
        self._layers[name] = layer, style

    def file(self, name: str, content: bytes) -> None:
        if self.wanted(name):
            path = self._algorithm.parameterAsFileOutput(self._parameters, name, self._context)
            self._files[Path(path)] = content
            self._results[name] = path

    def folder(self, name: str, files: dict[str, bytes]) -> None:
        if self.wanted(name):
            path = self._algorithm.parameterAsFileOutput(self._parameters, name, self._context)
            self._files.update({Path(path) / file: content for file, content in files.items()})
            self._results[name] = path

    def report(self, build: Callable[[], Report]) -> None:
        """Build the `REPORT` output, if it is wanted."""
        if self.wanted("REPORT"):
            self.file("REPORT", build().html().encode())

    def value(self, name: str, value: float | str | None) -> None:
        self._results[name] = value

    def commit(self) -> dict[str, Any]:
        """Write it all. Until an earlier file is touched, a cancel still leaves no trace."""
        paths = {name: locate(address)[0] for name, address in self._destinations.items()}
        new = [name for name in self._layers if name not in paths or not paths[name].exists()]
        try:
            for name in new:
                self._write_layer(name, self._progress)
        except (Cancelled, RidershedError) as error:
            # The open sink lives in the traceback, and holds its file.
            traceback.clear_frames(error.__traceback__)
            for name in paths.keys() & new:
                paths[name].unlink(missing_ok=True)
            raise
        for path, content in self._files.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except OSError as error:
                raise write_failure(str(path), error.strerror) from error
        for name, (_, style) in self._layers.items():
            if name not in new:
                self._write_layer(name, replace(self._progress, is_cancelled=lambda: False))
            deliver_style(self._results[name], style, self._context)
        return self._results

    def _claim(self, name: str) -> None:
        """Check a destination before the work starts, so that no long run ends in vain."""
        destination = address_of(self._parameters[name], self._context)
        if not is_file(destination):
            return
        path = locate(destination)[0]
        nearest = next(place for place in [path, *path.parents] if place.exists())
        if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
            raise write_failure(str(path), tr("the place is not writable"))
        for other, taken in self._destinations.items():
            if overwrites(destination, taken):
                raise RidershedError(
                    tr(
                        "{first} and {second} would both be written to {path}. "
                        "Give each its own file.",
                        first=other,
                        second=name,
                        path=path,
                    )
                )
        self._destinations[name] = destination

    def _require_whole_names(self, name: str, fields: list[str]) -> None:
        suffix = locate(self._destinations.get(name, ""))[0].suffix.lower()
        limit = FIELD_NAME_BYTES.get(suffix)
        if limit and (long := [field for field in fields if len(field.encode()) > limit]):
            raise RidershedError(
                tr(
                    "{output}: a {suffix} file would truncate the field names {fields}. "
                    "Save it as a GeoPackage (.gpkg).",
                    output=name,
                    suffix=suffix,
                    fields=listing(long, 4),
                )
            )

    def _write_layer(self, name: str, progress: Progress) -> None:
        layer, value = self._layers[name][0], self._parameters[name]
        if layer.rows.size > MOST_CELLS_IN_MEMORY and is_temporary(
            address_of(value, self._context)
        ):
            value = temporary_geopackage(value, name, self._context)
        if name in self._destinations:
            path = locate(self._destinations[name])[0]
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix.lower() == ".csv":
                layer = replace(layer, rows=_without_formulas(layer.rows))
        fields = fields_of(layer)
        flags = QgsFeatureSink.SinkFlags()
        if (key := layer.find("fid")) and not layer.rows[key].is_unique:
            flags |= QgsFeatureSink.SinkFlag.RegeneratePrimaryKey
        sink, self._results[name] = self._algorithm.parameterAsSink(
            {name: value}, name, self._context, fields, layer.wkb_type, layer.crs, flags
        )
        write_features(layer, fields, sink, name, progress)


def _without_formulas(rows: pd.DataFrame) -> pd.DataFrame:
    """Quote text that a spreadsheet would run as a formula."""

    def quoted(value: Any) -> Any:
        is_formula = isinstance(value, str) and re.match(r"[=@]|[-+].*[(|!]", value)
        return f"'{value}" if is_formula else value

    texts = [name for name, dtype in rows.dtypes.items() if dtype.kind == "O"]
    return rows.assign(**{name: rows[name].map(quoted) for name in texts})
