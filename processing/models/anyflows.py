from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingFeedback

from ...core.errors import RidershedError
from ...core.language import tr
from .. import parameters
from ..algorithm import Definition
from ..algorithms.importflows import ImportFlows
from ..algorithms.importtaps import ImportTaps
from ..algorithms.importtrips import ImportTrips
from ..study import StudyStep, registered

if TYPE_CHECKING:
    from ..job import Job


class AnyFlows(StudyStep):
    group_id = "flows"
    icon_name = "importflows"

    def displayName(self) -> str:
        return tr("Flows from any source")

    def manual(self) -> list[str]:
        return [
            tr("Runs the importer that suits the fare files: trips, taps or counted flows."),
            tr("With no fare files, it passes on the flows and the stations that it is given."),
        ]

    def definitions(self) -> list[Definition]:
        importers = (ImportFlows(), ImportTaps(), ImportTrips())
        shared = {each.name(): each for importer in importers for each in importer.definitions()}
        files = shared.pop("INPUT")
        files.setFlags(files.flags() | Qgis.ProcessingParameterFlag.Optional)
        shared["RIDERSHIP"].setDataType(parameters.ANY_GEOMETRY)
        return [
            files,
            parameters.choice(
                "FARE_TYPE",
                tr("The fare files hold"),
                tr("A row for each trip, for each tap or for each count. 'auto' reads the header."),
                ["auto", "trips", "taps", "flows"],
            ),
            parameters.layer(
                "FLOWS",
                tr("Flows, instead of fare files"),
                tr("Origin, destination and a field for each period."),
                optional=True,
            ),
            *shared.values(),
        ]

    def perform(
        self, values: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        from ..job import Job

        job = Job(self, values, context, feedback)
        if not job.given("INPUT"):
            return super().perform(values, context, feedback)
        importer = registered(_importer_id(job))
        job.progress.info(tr("Running '{algorithm}'.", algorithm=importer.displayName()))
        return importer.run(values, context, feedback, catchExceptions=False)[0]

    def execute(self, job: Job) -> None:
        for source, output in [("FLOWS", "OUTPUT"), ("STATIONS", "RIDERSHIP")]:
            if job.given(source):
                job.outputs.layer(output, job.layer(source))


def _importer_id(job: Job) -> str:
    from ...core.flows.preview import NEEDED, preview

    if job.choice("FARE_TYPE") != "auto":
        return f"import{job.choice('FARE_TYPE')}"
    if job.choice("LAYOUT") != "long" or job.given("COUNT"):
        return "importflows"
    files = preview(job.text("INPUT"), job.text("ENCODING"), job.text("SHEET"))
    for importer, roles in NEEDED.items():
        if all(role in files.roles[importer] or job.given(role) for role in roles):
            return importer
    raise RidershedError(
        tr(
            "The header of {file} does not say whether it holds trips, taps or counted flows. "
            "Choose FARE_TYPE, and name the columns.",
            file=files.files[0],
        )
    )
