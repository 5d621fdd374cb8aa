"""An explanation's charts, linked to each other and to the map."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qgis.core import QgsFeatureRequest, QgsVectorLayer
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QBoxLayout, QComboBox, QPushButton, QWidget

from ..core import labels
from ..core.language import tr
from . import result_layers
from .background import Background
from .chart_view import LAYOUT_PAUSE_MS, ChartView
from .look import Text, column, fill, labelled
from .study import Study

if TYPE_CHECKING:
    from ..core.boosting.design import Feature
    from ..core.explain.explanation import Explanation

MEASURES = ("permutation", "gain", "shap")
LETTERS_FOR_TWO_COLUMNS = 95
MAPPED = "ridershed/mapped_effect"
VIEW = "view"
"""The study keeps what is shown as the choices of this name."""


class Explorer(QWidget):
    wants_in_view = pyqtSignal(QWidget)

    def __init__(
        self, iface: Any, study: Study, background: Background, effects_layer: Callable[[], Any]
    ) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self._iface, self._study, self._effects_layer = iface, study, effects_layer
        self._ranked: list[str] = []
        self._sentences: dict[str, list[str]] = {}
        self._awaited: ChartView | None = None
        self._pause = QTimer(self, objectName="pause", singleShot=True, interval=LAYOUT_PAUSE_MS)
        self.boxes = {k: QComboBox() for k in ("TARGET", "MEASURE", "VARIABLE", "SIDE", "STATION")}
        self.findings, self.thresholds = Text(role="done"), Text()
        self.importance = ChartView(tr("Which variables matter (click a bar)"), background)
        self.curve = ChartView(tr("How trips change with it"), background)
        self.station = ChartView(tr("Why this station has its ridership"), background)
        self.select_button = QPushButton(tr("Select a station on the map"))
        self._side_row = labelled(tr("Side"), self.boxes["SIDE"])
        self._columns = QBoxLayout(QBoxLayout.Direction.TopToBottom, self)
        self._lay_out()

        for key, box in self.boxes.items():
            box.activated.connect(lambda _, k=key, b=box: self.choose(**{k: b.currentData()}))
        self.importance.paper.picked.connect(self._pick_bar)
        self._pause.timeout.connect(self._reveal)
        for chart in (self.curve, self.station):
            chart.paper.presented.connect(self._pause.start)
        self.select_button.clicked.connect(self._start_selecting)
        iface.mapCanvas().selectionChanged.connect(self._follow_selection)
        self.hide()

    def _lay_out(self) -> None:
        boxes = self.boxes
        overview = [
            labelled(tr("Period"), boxes["TARGET"]),
            self.findings,
            self.importance,
            labelled(tr("Ranked by"), boxes["MEASURE"]),
        ]
        detail = [
            labelled(tr("Variable"), boxes["VARIABLE"]),
            self._side_row,
            self.curve,
            self.thresholds,
            labelled(tr("Station"), boxes["STATION"]),
            self.select_button,
            self.station,
        ]
        self._columns.setContentsMargins(0, 0, 0, 0)
        self._columns.setSpacing(10)
        for widgets in (overview, detail):
            layout = column()
            for widget in widgets:
                layout.addWidget(widget)
            layout.addStretch()
            self._columns.addLayout(layout)

    def open(self, explanation: Explanation, sentences: dict[str, list[str]]) -> None:
        """`sentences` holds each target's findings."""
        self.explanation, self._sentences = explanation, sentences
        self._ranked = explanation.leading_variables()
        self.show()
        self._show_view()
        layer = self._effects_layer()
        # A reopened project keeps whatever style the user left.
        if layer is not None and not layer.customProperty(MAPPED):
            self._map_effect()

    def clear(self) -> None:
        self.explanation = None
        for chart in (self.importance, self.curve, self.station):
            chart.clear()
        self.hide()

    def detach(self) -> None:
        self._iface.mapCanvas().selectionChanged.disconnect(self._follow_selection)

    def choose(self, **view: str) -> None:
        self._study.choose(VIEW, **view)
        self._show_view()
        if view.keys() & {"TARGET", "VARIABLE", "SIDE"}:
            self._map_effect()

    def resizeEvent(self, event: Any) -> None:
        is_wide = self.width() > LETTERS_FOR_TWO_COLUMNS * self.fontMetrics().averageCharWidth()
        directions = QBoxLayout.Direction
        self._columns.setDirection(directions.LeftToRight if is_wide else directions.TopToBottom)
        for at in range(self._columns.count()):
            self._columns.setStretch(at, int(is_wide))

    def _offer(self, key: str, titles: dict[str, str], usual: str = "") -> str:
        chosen = self._study.choice(VIEW, key)
        fill(self.boxes[key], titles, chosen if chosen in titles else usual)
        return self.boxes[key].currentData()

    def _feature(self) -> Feature:
        from ..core.boosting.design import Feature

        return Feature(self.boxes["VARIABLE"].currentData(), self.boxes["SIDE"].currentData())

    def _fill_boxes(self, explanation: Explanation) -> None:
        from .saved import importance_charts, wording

        design = explanation.model.design
        target = self._offer("TARGET", {t: labels.title(t) for t in explanation.model.targets})
        self._offer("MEASURE", {name: importance_charts.measure_title(name) for name in MEASURES})
        variables = dict.fromkeys([*self._ranked, *(name for name, _ in design.features)])
        strongest = [*explanation.drivers(target), design.features[0]][0]
        titles = {name: labels.title(name) for name in variables}
        variable = self._offer("VARIABLE", titles, strongest.variable)
        sides = {s: wording.side_title(s) for name, s in design.features if name == variable}
        self._offer("SIDE", sides, strongest.side)
        self._side_row.setVisible(explanation.model.of_pairs)
        self._offer("STATION", {name: name for name in ["", *sorted(design.stations.index)]})

    def _show_view(self) -> None:
        from .saved import effect_charts, findings, importance_charts

        if (explanation := self.explanation) is None:
            return
        self._fill_boxes(explanation)
        target, measure, variable, side, station = (b.currentData() for b in self.boxes.values())
        self.findings.say(*self._sentences[target])
        found = explanation.thresholds_of(target, self._feature()).itertuples()
        self.thresholds.say(*map(findings.threshold_sentence, found))
        self.importance.paper.marked = f"{variable}@{side}"

        name = f"curve_{target}_{variable}_{side}"
        self.curve.present(name, effect_charts.curve_chart, explanation, variable, [target], [side])
        name, chart = f"importance_{target}_{measure}", importance_charts.importance_chart
        self.importance.present(name, chart, explanation, [target], measure)
        if not station:
            self.station.clear()
            return
        design = explanation.model.design
        end = side if side in design.sides else design.sides[0]
        place = design.stations.index.get_loc(station)
        name = f"{station}_{target}_{end}"
        self.station.present(name, effect_charts.station_chart, explanation, target, place, end)

    def _map_effect(self) -> None:
        from .saved import effect_style, wording

        layer, feature = self._effects_layer(), self._feature()
        # A journey's effect belongs to no one station.
        if self.explanation is None or layer is None or feature.side == "pair":
            return
        target = self.boxes["TARGET"].currentData()
        styles, own_style = layer.styleManager(), tr("Chosen in the panel")
        styles.addStyleFromLayer(own_style)
        styles.setCurrentStyle(own_style)
        effect_style(self.explanation, target, feature)(layer)
        names = {"target": labels.title(target), "variable": wording.feature_title(feature)}
        layer.setName(tr("{target}: effect of {variable}", **names))
        layer.setCustomProperty(MAPPED, True)
        layer.triggerRepaint()
        result_layers.show_only(self._study.project, [layer])

    def _pick_bar(self, gid: str) -> None:
        variable, _, side = gid.rpartition("@")
        self._awaited = self.curve
        self.choose(VARIABLE=variable, SIDE=side)

    def _reveal(self) -> None:
        """Scroll to the chart that a click asked for, now that its height is known."""
        if self._awaited and self._awaited.paper.picture:
            self.wants_in_view.emit(self._awaited)
            self._awaited = None

    def _start_selecting(self) -> None:
        if (layer := self._effects_layer()) is not None:
            result_layers.show_only(self._study.project, [layer])
            self._iface.setActiveLayer(layer)
        self._iface.actionSelect().trigger()

    def _follow_selection(self, layer: Any) -> None:
        """Explain the one selected feature, in any layer that names the model's stations."""
        if self.explanation is None or not isinstance(layer, QgsVectorLayer):
            return
        if layer.selectedFeatureCount() != 1:
            return
        from .saved import USUAL_ID_FIELDS

        feature = next(layer.getFeatures(QgsFeatureRequest(layer.selectedFeatureIds()[0])), None)
        fields = [self._study.choice("model", "STATION_ID") or "", *USUAL_ID_FIELDS]
        for at in map(layer.fields().lookupField, fields):
            name = str(feature[at]).strip() if feature is not None and at >= 0 else None
            if name in self.explanation.model.design.stations.index:
                self._awaited = self.station
                self.choose(STATION=str(name))
                return
