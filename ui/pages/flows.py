"""The page that imports fare files, after a look at their first rows."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsMapLayer
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from ...core.dependencies import packages
from ...core.flows.headers import ROLES
from ...core.language import tr
from ...processing import parameters
from .. import result_layers, steps
from ..controls import ColumnControl
from ..form import inputs_of
from ..look import Text, restyle_font
from ..study import Result
from .page import Desk, Page

if TYPE_CHECKING:
    from ...core.flows.preview import Preview

TYPING_PAUSE_MS = 250
VISIBLE_ROWS = 4
ORDER_OF_COLUMNS = (
    *("ORIGIN", "DESTINATION", "ENTRY_TIME", "EXIT_TIME", "CARD", "STATION", "TIME"),
    *("DIRECTION", "COUNT", "HOUR", "DATE"),
)


class FlowsPage(Page):
    name, icon = "flows", "importtrips"
    shown_files = (steps.RIDERSHIP, steps.FLOW_LINES)

    def __init__(self, desk: Desk) -> None:
        purpose = tr(
            "Choose the fare records, and check their columns. If you have a table of flows "
            "already, skip this page."
        )
        super().__init__(desk, tr("Flows"), tr("Count the trips"), purpose, tr("Import"))
        self.preview: Preview | None = None
        self.table, self.unreadable = QTableWidget(), Text(role="caution")
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().hide()
        self.table.hide()
        restyle_font(self.table, 0.9)
        self._columns = {role: ColumnControl() for roles in ROLES.values() for role in roles}
        self._inputs = {name: set(inputs_of(name)) for name in ROLES}
        self._previewed = ("", "", "")
        self._is_new_file = False
        self._pause = QTimer(self, objectName="pause", singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._read_preview)
        self._build_form()

    def _build_form(self) -> None:
        form = self.form
        definitions: dict[str, Any] = {}
        for importer in reversed(ROLES):
            definitions |= inputs_of(importer)
        records = self.section(tr("Fare files"))
        form.add(records, definitions["INPUT"], label=tr("File or folder"))
        form.rows["INPUT"].control.edited.connect(self._note_new_file)
        records.addWidget(self.unreadable)
        records.addWidget(self.table)
        form.add(records, parameters.choice("IMPORTER", tr("Each row is"), "", list(ROLES)))
        for key in ("LAYOUT", "MATRIX_ROWS", *ORDER_OF_COLUMNS):
            form.add(records, definitions[key], control=self._columns.get(key))
        stations = self.section(tr("Stations"))
        form.add_from(stations, "importtrips", ["STATIONS", "STATION_ID", "ALIASES"])
        when = self.section(tr("Time"))
        form.add_from(when, "importtrips", ["PERIODS", "DAYS", "DAY_COUNT", "FILTER"])
        more = self.section(tr("More options"), folded=True)
        for key in dict.fromkeys([*inputs_of("importtrips"), *definitions]):
            if key not in form.rows:
                form.add(more, definitions[key], control=self._columns.get(key))

    def hidden_rows(self) -> set[str]:
        hidden = set(self.form.rows) - self._inputs[self.form["IMPORTER"]] - {"IMPORTER"}
        return hidden if self.form["LAYOUT"] == "matrix" else hidden | {"MATRIX_ROWS"}

    def steps(self) -> list[steps.Step]:
        return steps.importing(self.form.values())

    def layer_titles(self) -> dict[str, str]:
        return {
            steps.RIDERSHIP: tr("Ridership"),
            steps.FLOW_LINES: tr("Flow lines"),
            steps.FLOWS: tr("Flows"),
            steps.UNMATCHED: tr("Unmatched names"),
        }

    def hand_on(self, folder: Path, layers: dict[str, QgsMapLayer]) -> None:
        self.offer("model", "FLOWS", layers.get(steps.FLOWS))
        ridership = layers.get(steps.RIDERSHIP)
        if ridership is not None and ridership.isSpatial():
            # The same stations, with the ridership that a station model needs.
            self.offer("stations", "INPUT", ridership, self.form["STATIONS"])
            if self.study.choice("stations", "INPUT") == ridership.id():
                self.study.choose("stations", STATION_ID=self.form["STATION_ID"])

    def salvage(self, folder: Path) -> bool:
        """The table of unmatched names is the way out of an import that they stopped."""
        title = {str(steps.UNMATCHED): tr("Unmatched names")}
        return bool(result_layers.add_results(self.study.project, folder, title))

    def present(self, content: Result) -> None:
        counts = {name.lower(): f"{count:,.0f}" for name, count in content.values.items()}
        text = tr(
            "{rows_read} rows were read. Of {trips_found} trips, {trips_kept} are on the chosen "
            "days and pass the cleaning. The report accounts for the rest.",
            **counts,
        )
        self.summary.say(text)

    def refresh(self) -> None:
        importer = self.study.choice(self.name, "IMPORTER", next(iter(ROLES)))
        for role, control in self._columns.items():
            control.columns = self.preview.columns if self.preview else []
            control.recognised = self.preview.roles[importer].get(role, "") if self.preview else ""
        super().refresh()
        wanted = str(self.form["INPUT"] or ""), self.form["ENCODING"], self.form["SHEET"]
        if wanted != self._previewed and not packages.missing():
            self._previewed = wanted
            self._pause.start()

    def _note_new_file(self, *_: object) -> None:
        self._is_new_file = not self.form.is_refreshing

    def _read_preview(self) -> None:
        path, encoding, sheet = self._previewed

        def read() -> Any:
            from ...core.flows.preview import preview

            return preview(path, encoding, sheet) if path else None

        self.desk.background.request(self.table, read, self._show_preview, self._show_unreadable)

    def _show_unreadable(self, cause: str) -> None:
        self._show_preview(None)
        self.unreadable.say(cause)

    def _show_preview(self, preview: Preview | None) -> None:
        self.preview = preview
        self.unreadable.say()
        self.table.setVisible(preview is not None)
        if preview:
            self._fill_table(preview)
            if self._is_new_file:
                self._is_new_file = False
                self._adopt(preview)
        self.refresh()

    def _adopt(self, preview: Preview) -> None:
        """Choose the importer that fits, and forget the columns of the file before."""
        gone = {role: "" for role in self._columns if self.form[role] not in preview.columns}
        self.study.choose(self.name, **gone, IMPORTER=preview.importer or self.form["IMPORTER"])

    def _fill_table(self, preview: Preview) -> None:
        table = self.table
        table.clear()
        table.setRowCount(len(preview.rows))
        table.setColumnCount(len(preview.columns))
        table.setHorizontalHeaderLabels(preview.columns)
        for row, cells in enumerate(preview.rows):
            for at, cell in enumerate(cells):
                table.setItem(row, at, QTableWidgetItem(cell))
        table.resizeColumnsToContents()
        table.resizeRowsToContents()
        edges = table.horizontalHeader(), table.horizontalScrollBar()
        frame = sum(edge.sizeHint().height() for edge in edges) + 2 * table.frameWidth()
        table.setFixedHeight(frame + min(VISIBLE_ROWS, table.rowCount()) * table.rowHeight(0))
