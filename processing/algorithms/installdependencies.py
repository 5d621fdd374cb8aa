from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingFeedback, QgsProcessingOutputString

from ...core.language import tr
from .. import dependencies, parameters
from ..algorithm import Algorithm, Definition, progress_of


class InstallDependencies(Algorithm):
    group_id = "start"

    def displayName(self) -> str:
        return tr("Install dependencies")

    def manual(self) -> list[str]:
        return [
            tr("Installs the Python packages that Ridershed needs and this QGIS lacks."),
            tr(
                "Ready-built packages are downloaded with pip into a folder of your QGIS profile. "
                "Versions are chosen to fit QGIS's own packages, which are never changed or "
                "duplicated. No administrator rights and no restart are needed."
            ),
        ]

    def definitions(self) -> list[Definition]:
        wheels = parameters.file(
            "WHEELS",
            tr("Folder of wheels"),
            tr("Installs from the .whl files in this folder, with no connection."),
            optional=True,
        )
        wheels.setBehavior(Qgis.ProcessingFileParameterBehavior.Folder)
        return [
            parameters.flag(
                "LIGHTGBM",
                tr("Also install LightGBM, which trains faster"),
                tr("It is optional: if it cannot be installed, the rest still is."),
                default=True,
            ),
            parameters.advanced(wheels),
            QgsProcessingOutputString("INSTALLED", tr("Installed packages")),
            QgsProcessingOutputString("FOLDER", tr("Folder of the packages")),
        ]

    def perform(
        self, values: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        # No Job here: it needs the very packages that may be missing.
        added = dependencies.install(
            self.parameterAsBoolean(values, "LIGHTGBM", context),
            self.parameterAsFile(values, "WHEELS", context),
            progress_of(feedback),
        )
        return {"INSTALLED": ";".join(added), "FOLDER": str(dependencies.packages_folder())}
