from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ...core.language import tr
from .. import parameters
from .. import study_parameters as shared
from ..algorithm import Definition
from ..algorithms.linkloads import LinkLoads
from ..algorithms.predict import Predict
from ..study import Study

if TYPE_CHECKING:
    from ..job import Job

NUMBERS = ("GROSS_TRIPS", "DIVERTED_TRIPS", "NET_TRIPS")


class Scenario(Study):
    def displayName(self) -> str:
        return tr("Forecast a scenario")

    def manual(self) -> list[str]:
        return [
            tr("Goes from a plan's stations, lines and land use to its forecast, in one run."),
            tr(
                "Give the whole city as planned, with the kinds of layer and the settings that the "
                "study had. The plan is measured as the study's stations were, the model forecasts "
                "it, and a flow model's forecast is loaded on the links."
            ),
            tr(
                "The plan is compared with the model's own stations. For another no-build case, "
                "such as a future year, give those of its layers that differ from the plan's."
            ),
            self.editing_manual(),
        ]

    def definitions(self) -> list[Definition]:
        predict = shared.Lender(Predict)
        return [
            *predict.inputs(["MODEL"]),
            *shared.stations_and_links(),
            *shared.surroundings(),
            *_no_build(),
            *predict.inputs(["ANNUAL_FACTOR", "DAILY_FACTOR"]),
            predict.output("REPORT", "report"),
            predict.output("RIDERSHIP", "ridership"),
            predict.output("OUTPUT", "forecast"),
            predict.output("CHANGE", "change"),
            predict.output("SUMMARY", "summary"),
            shared.Lender(LinkLoads).output("OUTPUT", "link_loads"),
            shared.catchments_output(),
            *(
                QgsProcessingOutputNumber(number.name().lower(), number.description())
                for number in predict.inputs(NUMBERS)
            ),
        ]

    def check(self, job: Job) -> None:
        from ...core.boosting.model_file import read_model

        read_model(job.path("MODEL"))


def _no_build() -> list[Definition]:
    help = tr("Give it only if the no-build case differs from the plan in this.")

    def layer(name: str, label: str, *kinds: object) -> Definition:
        return parameters.layer(name, label, help, kinds, optional=True)

    land_use = [
        layer("BASELINE_POIS", tr("No-build POIs"), parameters.ANY_GEOMETRY),
        layer("BASELINE_POPULATION", tr("No-build population"), parameters.ANY_GEOMETRY),
        parameters.raster("BASELINE_POPULATION_RASTER", tr("No-build population raster"), help),
        layer("BASELINE_BUILDINGS", tr("No-build buildings"), parameters.POLYGONS),
        layer("BASELINE_ENTRANCES", tr("No-build entrances"), parameters.TABLE),
    ]
    return [
        layer("BASELINE", tr("No-build stations"), parameters.POINTS, parameters.POLYGONS),
        layer("BASELINE_LINKS", tr("No-build rail network"), parameters.TABLE),
        *map(parameters.advanced, land_use),
    ]
