"""The Processing provider, which finds the algorithms and the shipped models."""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

from qgis import utils
from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import algorithms, models
from .algorithm import Algorithm, icon_path


class RidershedProvider(QgsProcessingProvider):
    def __init__(self) -> None:
        super().__init__()
        self._menu_entries: list[Any] = []

    def register(self) -> None:
        QgsApplication.processingRegistry().addProvider(self)

    def id(self) -> str:
        return "ridershed"

    def name(self) -> str:
        return "Ridershed"

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return icon_path("ridershed")

    def load(self) -> bool:
        if utils.iface is not None:
            from processing.gui.ProviderActions import ProviderContextMenuActions

            from .designer import EditStudy

            self._menu_entries = [EditStudy()]
            ProviderContextMenuActions.registerProviderContextMenuActions(self._menu_entries)
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        if self._menu_entries:
            from processing.gui.ProviderActions import ProviderContextMenuActions

            ProviderContextMenuActions.deregisterProviderContextMenuActions(self._menu_entries)
            self._menu_entries = []

    def loadAlgorithms(self) -> None:
        for algorithm in algorithm_classes() + algorithm_classes(models):
            self.addAlgorithm(algorithm())


def algorithm_classes(package: ModuleType = algorithms) -> list[type[Algorithm]]:
    modules = [
        importlib.import_module(f"{package.__name__}.{module.name}")
        for module in pkgutil.iter_modules(package.__path__)
    ]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, Algorithm)
        and member.__module__ == module.__name__
    ]
