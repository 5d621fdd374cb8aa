"""What QGIS calls to load and unload the plugin."""

from typing import Any

from qgis.core import QgsApplication

from .core import language
from .processing.provider import RidershedProvider


class RidershedPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: RidershedProvider | None = None
        language.use(QgsApplication.locale())

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = RidershedProvider()
            self.provider.register()

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
