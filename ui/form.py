"""A page's choices. Labels, help and defaults come from the algorithms' own parameters."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from qgis.core import Qgis
from qgis.core import QgsProcessingParameterDefinition as Parameter
from qgis.PyQt.QtWidgets import QBoxLayout, QWidget

from .controls import Control, control_for
from .look import labelled
from .steps import algorithm, is_given
from .study import Study


@dataclass(frozen=True)
class Row:
    control: Control
    widget: QWidget
    label: str
    default: Any
    is_required: bool
    layer_key: str
    """For a field, the key of its layer."""


def inputs_of(name: str) -> dict[str, Parameter]:
    definitions = algorithm(name).parameterDefinitions()
    return {own.name(): own for own in definitions if not own.isDestination()}


class Form:
    def __init__(self, study: Study, page: str) -> None:
        self.rows: dict[str, Row] = {}
        self._study, self._page = study, page
        self.is_refreshing = False

    def add(
        self,
        layout: QBoxLayout,
        definition: Parameter,
        key: str = "",
        layer_key: str = "",
        control: Control | None = None,
        label: str = "",
        optional: bool = False,
    ) -> None:
        """Add a row, whose key is the parameter's name unless another is given."""
        key, label = key or definition.name(), label or definition.description()
        if definition.type() == "field":
            layer_key = layer_key or definition.parentLayerParameterName()
        control = control or control_for(definition, lambda: self[layer_key])
        control.widget.setObjectName(f"{self._page}.{key}")
        control.edited.connect(lambda *_: self._store(key))
        optional = optional or bool(definition.flags() & Qgis.ProcessingParameterFlag.Optional)
        widget = labelled(label, control.widget, definition.help())
        layout.addWidget(widget)
        self.rows[key] = Row(
            control, widget, label, definition.defaultValue(), not optional, layer_key
        )

    def add_from(self, layout: QBoxLayout, name: str, keys: Iterable[str]) -> None:
        definitions = inputs_of(name)
        for key in keys:
            self.add(layout, definitions[key])

    def add_rest(self, layout: QBoxLayout, name: str, but: Iterable[str] = ()) -> None:
        """Add every input of the algorithm that has no row yet."""
        taken = {*self.rows, *but}
        self.add_from(layout, name, [key for key in inputs_of(name) if key not in taken])

    def __getitem__(self, key: str) -> Any:
        return self.rows[key].control.value()

    def values(self) -> dict[str, Any]:
        """What the user sees is what runs: a hidden row is blank."""
        return {key: None if row.widget.isHidden() else self[key] for key, row in self.rows.items()}

    def stored(self) -> dict[str, Any]:
        shown = {key: row for key, row in self.rows.items() if not row.widget.isHidden()}
        return {key: row.control.stored() for key, row in shown.items()}

    def missing(self) -> list[str]:
        """The labels of the rows that must be filled in first."""
        return [
            row.label
            for key, row in self.rows.items()
            if row.is_required and not row.widget.isHidden() and not is_given(self[key])
        ]

    def glossary(self, message: str) -> str:
        """The rows that an algorithm's message names by parameter, where the label differs."""
        keys = dict.fromkeys(re.findall(r"(?<![(\w])[A-Z][A-Z_]+", message, re.ASCII))
        titles = {key: self.rows[key].label for key in keys if key in self.rows}
        unlike = (key for key in titles if titles[key].upper().replace(" ", "_") != key)
        return "\n".join(f"{key} = {titles[key]}" for key in unlike)

    def refresh(self) -> None:
        """Show the study's choices. Layers go first, since fields depend on them."""
        self.is_refreshing = True
        try:
            for key, row in sorted(self.rows.items(), key=lambda item: bool(item[1].layer_key)):
                row.control.show(self._study.choice(self._page, key, row.default))
        finally:
            self.is_refreshing = False

    def hide_only(self, keys: set[str]) -> None:
        """Hide these rows, and the fields of any layer that is hidden or not chosen."""
        for key, row in self.rows.items():
            is_idle = row.layer_key and (row.layer_key in keys or self[row.layer_key] is None)
            row.widget.setHidden(key in keys or bool(is_idle))

    def _store(self, key: str) -> None:
        if not self.is_refreshing:
            self._study.choose(self._page, **{key: self.rows[key].control.stored()})
