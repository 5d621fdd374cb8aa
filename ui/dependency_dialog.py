"""Say which packages are missing, and install them in the background on one click."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsApplication, QgsTask
from qgis.gui import QgsCollapsibleGroupBoxBasic, QgsFileWidget
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from ..core.dependencies import packages
from ..core.errors import Cancelled, RidershedError
from ..core.language import tr
from ..core.progress import Progress
from ..processing import dependencies
from ..processing.algorithm import icon_path

_dialog: DependencyDialog | None = None


def ensure_dependencies(
    parent: QWidget | None, when_ready: Callable[[], None] | None = None
) -> bool:
    """Whether all required packages are present. If not, offer to install them, without waiting;
    `when_ready` is called once they are installed."""
    if not packages.missing():
        return True
    show_dialog(parent).when_ready = when_ready
    return False


def show_dialog(parent: QWidget | None) -> DependencyDialog:
    """Open the dialog, or bring it forward if it is open."""
    global _dialog
    if _dialog is None or sip.isdeleted(_dialog):
        _dialog = DependencyDialog(parent)
    elif not _dialog.isVisible():
        _dialog.describe()
    _dialog.show()
    _dialog.raise_()
    return _dialog


def close_dialog() -> None:
    """Stop any installation and remove the dialog, as the plugin unloads."""
    global _dialog
    if _dialog is not None and not sip.isdeleted(_dialog):
        _dialog.reject()
        _dialog.deleteLater()
    _dialog = None


class InstallTask(QgsTask):
    logged = pyqtSignal(str)

    def __init__(self, with_lightgbm: bool, wheels: str) -> None:
        super().__init__(tr("Install dependencies"))
        self.with_lightgbm = with_lightgbm
        self.wheels = wheels
        self.warnings: list[str] = []
        self.outcome = tr("Cancelled. Install again to add what is still missing.")

    def run(self) -> bool:
        progress = Progress(
            on_fraction=lambda done: self.setProgress(100 * done),
            on_info=self.logged.emit,
            is_cancelled=self.isCanceled,
            warnings=self.warnings,
        )
        try:
            dependencies.install(self.with_lightgbm, self.wheels, progress)
            self.outcome = tr("Ridershed is ready. There is no need to restart QGIS.")
        except Cancelled:
            pass
        except RidershedError as error:
            self.outcome = str(error)
        # The dialog tells the outcome, so QGIS need not announce a failed task as well.
        return True


class DependencyDialog(QDialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.when_ready: Callable[[], None] | None = None
        self.task: InstallTask | None = None
        self.setWindowTitle(tr("Ridershed: install dependencies"))
        self.setWindowIcon(QIcon(icon_path("installdependencies")))
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 80)

        self.status = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.lightgbm = QCheckBox(tr("Also install LightGBM, which trains faster"), checked=True)
        self.wheels = QgsFileWidget()
        self.wheels.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.offline = QgsCollapsibleGroupBoxBasic(tr("Without a connection"))
        QFormLayout(self.offline).addRow(tr("Folder of wheels"), self.wheels)
        self.offline.setCollapsed(True)
        self.bar = QProgressBar(visible=False, maximum=0)
        self.log = QPlainTextEdit(readOnly=True, visible=False)

        buttons = QDialogButtonBox()
        self.install_button = buttons.addButton(
            tr("Install"), QDialogButtonBox.ButtonRole.ActionRole
        )
        self.close_button = buttons.addButton(tr("Close"), QDialogButtonBox.ButtonRole.RejectRole)
        self.install_button.setDefault(True)
        self.install_button.clicked.connect(self.install)
        self.close_button.clicked.connect(self.cancel_or_close)
        self.lightgbm.toggled.connect(self._update_controls)

        layout = QVBoxLayout(self)
        for widget in (self.status, self.lightgbm, self.offline, self.bar, self.log, buttons):
            layout.addWidget(widget)
        self.describe()

    def describe(self) -> None:
        if missing := packages.missing():
            text = tr(
                "Ridershed needs Python packages that this QGIS lacks: {packages}.\n\nThey will be "
                "downloaded with pip into your QGIS profile. QGIS's own packages stay as they are.",
                packages=packages.names(missing),
            )
        else:
            text = tr("All required packages are present.")
        self._say(text, packages.outdated_advice())

    def install(self) -> None:
        self.task = InstallTask(self.lightgbm.isChecked(), self.wheels.filePath())
        self.task.logged.connect(self.log.appendPlainText)
        self.task.taskCompleted.connect(self._finish)
        self.task.taskTerminated.connect(self._finish)
        self.log.clear()
        self.log.show()
        self._say(tr("Installing. You can go on working in QGIS."))
        QgsApplication.taskManager().addTask(self.task)

    def cancel_or_close(self) -> None:
        if self.task:
            self.task.cancel()
        else:
            self.reject()

    def reject(self) -> None:
        self.when_ready = None
        if self.task:
            self.task.cancel()
        super().reject()

    def _finish(self) -> None:
        if sip.isdeleted(self) or self.task is None:
            return
        task, self.task = self.task, None
        failed = bool(packages.missing())
        self.log.setVisible(failed or bool(task.warnings))
        self.offline.setCollapsed(not failed)
        self._say(task.outcome, *task.warnings)
        if self.when_ready and not failed:
            when_ready, self.when_ready = self.when_ready, None
            when_ready()

    def _say(self, *paragraphs: str) -> None:
        self.status.setText("\n\n".join(filter(None, paragraphs)))
        self._update_controls()
        self.layout().activate()
        self.resize(self.width(), self.layout().totalHeightForWidth(self.width()))

    def _update_controls(self) -> None:
        busy = self.task is not None
        required, optional = bool(packages.missing()), bool(packages.missing(optional=True))
        self.lightgbm.setVisible(optional)
        self.lightgbm.setEnabled(not busy)
        self.offline.setVisible((required or optional) and not busy)
        self.bar.setVisible(busy)
        self.install_button.setVisible(required or optional)
        self.install_button.setEnabled(not busy and (required or self.lightgbm.isChecked()))
        self.close_button.setText(tr("Cancel") if busy else tr("Close"))
