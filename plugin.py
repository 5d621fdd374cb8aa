"""What QGIS calls to load and unload the plugin."""

import sys
from typing import Any

from qgis.core import Qgis, QgsApplication
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QAction, QIcon
from qgis.PyQt.QtWidgets import QPushButton

from .core import language
from .core.dependencies import packages
from .core.errors import listing
from .core.language import tr
from .processing.algorithm import icon_path
from .processing.dependencies import use_packages_folder
from .processing.provider import RidershedProvider

MENU = "&Ridershed"


class RidershedPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: RidershedProvider | None = None
        self.actions: list[QAction] = []
        self.notice: Any = None
        self.panel: Any = None
        language.use(QgsApplication.locale())
        use_packages_folder()

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = RidershedProvider()
            self.provider.register()

    def initGui(self) -> None:
        self.initProcessing()
        install = QAction(QIcon(icon_path("installdependencies")), tr("Install dependencies…"))
        install.triggered.connect(self.offer_installation)
        toggle = QAction(QIcon(icon_path("ridershed")), tr("Ridershed panel"))
        toggle.setCheckable(True)
        toggle.triggered.connect(self.show_panel)
        demo = QAction(QIcon(icon_path("demodata")), tr("Load the demo city"))
        demo.triggered.connect(self.load_demo)
        self.actions = [toggle, demo, install]
        self.iface.addToolBarIcon(toggle)
        for action in self.actions:
            self.iface.addPluginToMenu(MENU, action)
        if missing := packages.missing():
            self._show_notice(listing((package.name for package in missing), 3))

    def unload(self) -> None:
        if self.actions:
            from .ui.dependency_dialog import close_dialog

            close_dialog()
            self._remove_notice()
            self._remove_panel()
            self.iface.removeToolBarIcon(self.actions[0])
        while self.actions:
            self.iface.removePluginMenu(MENU, self.actions.pop())
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
            _forget_algorithms()

    def show_panel(self, visible: bool = True) -> None:
        """The panel is built on first use, so that it costs QGIS's start nothing."""
        if self.panel is None:
            from .ui.panel import Panel

            self.panel = Panel(self.iface)
            self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
            self.panel.visibilityChanged.connect(self.actions[0].setChecked)
        self.panel.setUserVisible(visible)
        self.actions[0].setChecked(visible)

    def load_demo(self) -> None:
        self.show_panel()
        self.panel.turn_to(0)
        self.panel.start_run(self.panel.start)

    def offer_installation(self) -> None:
        from .ui.dependency_dialog import show_dialog

        self._remove_notice()
        show_dialog(self.iface.mainWindow())

    def _remove_panel(self) -> None:
        if self.panel is not None:
            self.panel.shut_down()
            self.iface.removeDockWidget(self.panel)
            self.panel.deleteLater()
            self.panel = None

    def _show_notice(self, missing: str) -> None:
        bar = self.iface.messageBar()
        text = tr("These Python packages are missing: {packages}.", packages=missing)
        self.notice = bar.createMessage("Ridershed", text)
        button = QPushButton(tr("Install dependencies…"))
        button.clicked.connect(self.offer_installation)
        self.notice.layout().addWidget(button)
        bar.pushWidget(self.notice, Qgis.MessageLevel.Warning, 0)

    def _remove_notice(self) -> None:
        if self.notice is not None and not sip.isdeleted(self.notice):
            self.iface.messageBar().popWidget(self.notice)
        self.notice = None


def _forget_algorithms() -> None:
    """QGIS forgets only what `import` statements load. Left behind, the modules that the provider
    found would hide every algorithm once the plugin is upgraded or enabled again."""
    found = tuple(f"{__package__}.processing.{name}." for name in ("algorithms", "models"))
    for name in [name for name in sys.modules if name.startswith(found)]:
        del sys.modules[name]
