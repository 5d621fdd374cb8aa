"""One run of an algorithm: typed access to its parameters, its progress and its outputs."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProperty,
    QgsRasterLayer,
    QgsVariantUtils,
    QgsVectorLayer,
)

from ..core.errors import RidershedError
from ..core.language import tr
from ..core.stations import Stations
from .algorithm import progress_of
from .layers.layer import Layer
from .layers.plaincsv import is_plain_csv, read_plain_csv
from .layers.reading import read_layer
from .outputs import Outputs


class Job:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.context = context
        self.progress = progress_of(feedback)
        self.outputs = Outputs(algorithm, parameters, context, self.progress)
        self._algorithm = algorithm
        self._parameters = parameters

    def given(self, name: str) -> bool:
        """Whether the parameter has a value, its default included."""
        value = self._raw(name)
        return not (QgsVariantUtils.isNull(value) or value in ("", []))

    def text(self, name: str) -> str:
        return self._algorithm.parameterAsString(self._parameters, name, self.context).strip()

    def names(self, name: str) -> list[str]:
        """A list of fields, given as a list or as text such as `a;b`."""
        entries = self._algorithm.parameterAsStrings(self._parameters, name, self.context)
        return [part.strip() for entry in entries for part in entry.split(";") if part.strip()]

    def number(self, name: str) -> float:
        return self._algorithm.parameterAsDouble(self._parameters, name, self.context)

    def optional_number(self, name: str) -> float | None:
        return self.number(name) if self.given(name) else None

    def integer(self, name: str) -> int:
        return self._algorithm.parameterAsInt(self._parameters, name, self.context)

    def flag(self, name: str) -> bool:
        return self._algorithm.parameterAsBoolean(self._parameters, name, self.context)

    def choice(self, name: str) -> str:
        """An enum's string. A model passes an index, which QGIS would read as the default."""
        options = self._algorithm.parameterDefinition(name).options()
        value = str(self._raw(name)) if self.given(name) else options[0]
        if value in options:
            return value
        with contextlib.suppress(ValueError, IndexError):
            return options[int(value)]
        raise RidershedError(
            tr(
                "{parameter} cannot be '{value}'. Choose one of: {options}.",
                parameter=name,
                value=value,
                options=", ".join(options),
            )
        )

    def path(self, name: str) -> Path:
        path = Path(self._algorithm.parameterAsFile(self._parameters, name, self.context))
        self.outputs.protect(str(path))
        return path

    def layer(self, name: str, fields: Sequence[str] | None = None, geometry: bool = True) -> Layer:
        """A vector input with its selection, filter and edits; all fields unless some are named."""
        source = self._algorithm.parameterAsSource(self._parameters, name, self.context)
        if source is None:
            raise RidershedError(self._algorithm.invalidSourceError(self._parameters, name))
        whole = self.whole_layer(name)
        title = f"{self._algorithm.parameterDefinition(name).description()} ({name})"
        bulk = None if self._is_part_of_layer(name) else whole
        if bulk is not None and is_plain_csv(bulk):
            return read_plain_csv(title, bulk, fields)
        return read_layer(title, source, bulk, fields, geometry, self.context, self.progress)

    def whole_layer(self, name: str) -> QgsVectorLayer | None:
        """The layer behind a vector input, which no output may overwrite from now on."""
        raw = self._raw(name)
        values = {name: raw.source if self._is_part_of_layer(name) else raw}
        whole = self._algorithm.parameterAsVectorLayer(values, name, self.context)
        if whole is not None:
            self.outputs.protect(whole.source())
        return whole

    def optional_layer(
        self, name: str, fields: Sequence[str] | None = None, geometry: bool = True
    ) -> Layer | None:
        return self.layer(name, fields, geometry) if self.given(name) else None

    def raster(self, name: str) -> QgsRasterLayer:
        raster = self._algorithm.parameterAsRasterLayer(self._parameters, name, self.context)
        if raster is None:
            raise RidershedError(self._algorithm.invalidRasterError(self._parameters, name))
        self.outputs.protect(raster.source())
        return raster

    def stations(self, layer: Layer, located: bool = True) -> Stations:
        """The layer's features as stations, identified by the `STATION_ID` parameter."""
        lonlat = layer.station_lonlat() if located else None
        return Stations.identify(layer, self.text("STATION_ID"), lonlat, self.progress)

    def _is_part_of_layer(self, name: str) -> bool:
        """A selection, a limit or a filter arrives wrapped in a source definition."""
        return isinstance(self._raw(name), QgsProcessingFeatureSourceDefinition)

    def _raw(self, name: str) -> Any:
        value = self._parameters.get(name)
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        if QgsVariantUtils.isNull(value):
            return self._algorithm.parameterDefinition(name).defaultValue()
        return value
