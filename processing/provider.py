"""The Processing provider, which finds the algorithms and the shipped models."""

import importlib
import pkgutil
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import algorithms
from .algorithm import Algorithm, icon_path

MODELS = Path(__file__).with_name("models")


class RidershedProvider(QgsProcessingProvider):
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

    def loadAlgorithms(self) -> None:
        for algorithm in algorithm_classes():
            self.addAlgorithm(algorithm())


def algorithm_classes() -> list[type[Algorithm]]:
    modules = [
        importlib.import_module(f"{algorithms.__name__}.{module.name}")
        for module in pkgutil.iter_modules(algorithms.__path__)
    ]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, Algorithm)
        and member.__module__ == module.__name__
    ]
