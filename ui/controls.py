"""A widget for each kind of Processing parameter, with QGIS's own pickers for layers and fields."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsProject, QgsVectorLayer
from qgis.core import QgsProcessingParameterDefinition as Parameter
from qgis.gui import (
    QgsCheckableComboBox,
    QgsDoubleSpinBox,
    QgsFieldComboBox,
    QgsFileWidget,
    QgsMapLayerComboBox,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QLineEdit

from ..core.language import tr
from ..processing import parameters
from .look import fill

LAYER_FILTERS = {
    parameters.POINTS: Qgis.LayerFilter.PointLayer,
    parameters.LINES: Qgis.LayerFilter.LineLayer,
    parameters.POLYGONS: Qgis.LayerFilter.PolygonLayer,
    parameters.ANY_GEOMETRY: Qgis.LayerFilter.HasGeometry,
    parameters.TABLE: Qgis.LayerFilter.VectorLayer,
}


class Control:
    """`edited` is the widget's signal of a change that the user may have made."""

    widget: Any
    edited: Any

    def value(self) -> Any:
        """What the algorithm is given."""
        raise NotImplementedError

    def stored(self) -> Any:
        """What the project keeps."""
        return self.value()

    def show(self, stored: Any) -> None:
        raise NotImplementedError


class LayerControl(Control):
    def __init__(self, definition: Parameter, blank: str = "") -> None:
        self.widget = QgsMapLayerComboBox()
        filters = Qgis.LayerFilters(Qgis.LayerFilter.RasterLayer)
        if definition.type() == "source":
            first, *others = (LAYER_FILTERS[kind] for kind in definition.dataTypes())
            filters = Qgis.LayerFilters(first)
            for other in others:
                filters |= other
        self.widget.setFilters(filters)
        self.widget.setAllowEmptyLayer(True, blank)
        # Not `layerChanged`: the box moves to a neighbour by itself when its layer is removed.
        self.edited = self.widget.activated

    def value(self) -> Any:
        return self.widget.currentLayer()

    def stored(self) -> str:
        return "" if self.value() is None else self.value().id()

    def show(self, stored: Any) -> None:
        self.widget.setLayer(QgsProject.instance().mapLayer(stored or ""))
        if self.stored() != stored:
            self.widget.setCurrentIndex(0)


class FieldControl(Control):
    def __init__(self, layer: Callable[[], QgsVectorLayer | None]) -> None:
        self.widget, self._layer = QgsFieldComboBox(), layer
        self.widget.setAllowEmptyFieldName(True)
        self.edited = self.widget.activated

    def value(self) -> str:
        return self.widget.currentField()

    def show(self, stored: Any) -> None:
        if self.widget.layer() is not self._layer():
            self.widget.setLayer(self._layer())
        self.widget.setField(stored or "")
        self.widget.setEnabled(self._layer() is not None)


class FieldsControl(Control):
    """Some of a layer's numeric fields."""

    def __init__(self, layer: Callable[[], QgsVectorLayer | None]) -> None:
        self.widget, self._layer = QgsCheckableComboBox(), layer
        self.widget.setDefaultText(tr("Automatic"))
        self.edited = self.widget.model().dataChanged
        self._names: list[str] = []

    def value(self) -> list[str]:
        return list(self.widget.checkedItemsData())

    def show(self, stored: Any) -> None:
        layer = self._layer()
        fields = [] if layer is None else layer.fields()
        titles = {f.name(): f.displayName() for f in fields if f.isNumeric() and f.name() != "fid"}
        if self._names != list(titles):
            self._names = list(titles)
            self.widget.clear()
            for name, title in titles.items():
                self.widget.addItemWithCheckState(title, Qt.CheckState.Unchecked, name)
        for at, name in enumerate(self._names):
            state = Qt.CheckState.Checked if name in (stored or []) else Qt.CheckState.Unchecked
            if self.widget.itemCheckState(at) != state:
                self.widget.setItemCheckState(at, state)


class ChoiceControl(Control):
    def __init__(self, titles: dict[str, str]) -> None:
        self.widget, self.titles = QComboBox(), titles
        self.edited = self.widget.activated

    def value(self) -> str:
        return self.widget.currentData()

    def show(self, stored: Any) -> None:
        fill(self.widget, self.titles, stored)


class ColumnControl(ChoiceControl):
    """A column of the fare file. Blank leaves it to the importer, which finds `recognised`."""

    def __init__(self) -> None:
        super().__init__({})
        self.columns: list[str] = []
        self.recognised = ""

    def show(self, stored: Any) -> None:
        blank = tr("{column} (found)", column=self.recognised) if self.recognised else ""
        self.titles = {"": blank} | {name: name for name in [*self.columns, stored] if name}
        super().show(stored)


class NumberControl(Control):
    def __init__(self, definition: Parameter) -> None:
        self.widget, default = QgsDoubleSpinBox(), definition.defaultValue()
        self._is_whole = definition.dataType() == Qgis.ProcessingNumberParameterType.Integer
        self._may_be_blank = default is None
        self.widget.setDecimals(0 if self._is_whole or (default or 0) >= 100 else 2)
        self.widget.setRange(definition.minimum() - self._may_be_blank, definition.maximum())
        self.widget.setKeyboardTracking(False)
        if self._may_be_blank:
            self.widget.setClearValue(self.widget.minimum(), tr("Automatic"))
        else:
            self.widget.setClearValue(default)
        self.edited = self.widget.valueChanged

    def value(self) -> float | None:
        number = self.widget.value()
        if self._may_be_blank and number == self.widget.minimum():
            return None
        return int(number) if self._is_whole else number

    def show(self, stored: Any) -> None:
        if self.value() != stored:
            self.widget.setValue(self.widget.minimum() if stored is None else stored)


class FlagControl(Control):
    def __init__(self) -> None:
        self.widget = QCheckBox()
        self.edited = self.widget.toggled

    def value(self) -> bool:
        return self.widget.isChecked()

    def show(self, stored: Any) -> None:
        self.widget.setChecked(bool(stored))


class TextControl(Control):
    def __init__(self) -> None:
        self.widget = QLineEdit()
        self.edited = self.widget.textEdited

    def value(self) -> str:
        return self.widget.text()

    def show(self, stored: Any) -> None:
        if self.value() != (stored or ""):
            self.widget.setText(stored or "")
            self.widget.setCursorPosition(0)


class FileControl(Control):
    def __init__(self, definition: Parameter) -> None:
        self.widget = QgsFileWidget()
        if definition.type() == "folderDestination":
            self.widget.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        else:
            self.widget.setFilter(definition.fileFilter())
        self.edited = self.widget.fileChanged

    def value(self) -> Path | None:
        # Windows' "Copy as path" adds the quotes.
        text = self.widget.filePath().strip().strip('"')
        return Path(text) if text else None

    def show(self, stored: Any) -> None:
        if self.value() != stored:
            self.widget.setFilePath(str(stored or ""))


def control_for(definition: Parameter, layer: Callable[[], QgsVectorLayer | None]) -> Control:
    """`layer` gives the layer whose fields a field parameter offers."""
    kind = definition.type()
    if kind in ("source", "raster"):
        return LayerControl(definition)
    if kind == "field":
        return FieldsControl(layer) if definition.allowMultiple() else FieldControl(layer)
    if kind == "enum":
        titles = _option_titles()
        return ChoiceControl({name: titles.get(name, name) for name in definition.options()})
    if kind == "number":
        return NumberControl(definition)
    if kind in ("file", "folderDestination"):
        return FileControl(definition)
    return FlagControl() if kind == "boolean" else TextControl()


def _option_titles() -> dict[str, str]:
    """The options of the main choices in words. Rare ones keep the names that their help uses."""
    return {
        "importtrips": tr("A trip"),
        "importtaps": tr("A tap in or out"),
        "importflows": tr("A count of trips"),
        "weekdays": tr("Weekdays"),
        "weekends": tr("Weekends"),
        "all": tr("All days"),
        "list": tr("Station list"),
        "lines": tr("Rail lines"),
        "links": tr("Links"),
        "no_rail": tr("None"),
        "circle": tr("Circle"),
        "walk": tr("Walk along roads"),
        "values": tr("As in the layer"),
        "trainod": tr("Flows between stations"),
        "trainstations": tr("Ridership of each station"),
        "recommended": tr("Recommended"),
        "suzhou": tr("Suzhou paper"),
        "shenzhen": tr("Shenzhen paper"),
    }
