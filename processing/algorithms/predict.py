from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ...core.language import tr
from .. import model_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class Predict(Algorithm):
    group_id = "forecast"

    def displayName(self) -> str:
        return tr("Forecast a plan")

    def manual(self) -> list[str]:
        return [
            tr("Forecasts the trips of new stations or a rezoning, against the no-build case."),
            tr(
                "Prepare the plan's stations with the same steps and settings as the model's. "
                "Stations that the no-build case lacks are new: the model predicts their trips, "
                "with 80% and 95% intervals from its errors on held-out stations."
            ),
            tr(
                "Existing trips are the observed ones, times the ratio of the model's predictions "
                "with and without the plan. Only land use and journeys enter that ratio, not the "
                "drift in centralities that any extension causes. A new station takes trips from "
                "its neighbours in proportion to the ground that they already served."
            ),
        ]

    def definitions(self) -> list[Definition]:
        daily = parameters.number(
            "DAILY_FACTOR",
            tr("Daily factor"),
            tr("Trips a day over the sum of the model's periods. If blank, the observed ratio."),
            None,
            0.01,
        )
        return [
            model_parameters.model_input(),
            parameters.stations(),
            parameters.station_id(),
            parameters.layer(
                "PAIRS", tr("Pairs"), tr("The plan's rail distances and times."), optional=True
            ),
            parameters.layer(
                "BASELINE",
                tr("No-build stations"),
                tr(
                    "Such as a future year without the project. If blank, the model's own stations."
                ),
                [parameters.POINTS, parameters.POLYGONS],
                optional=True,
            ),
            parameters.layer(
                "BASELINE_PAIRS",
                tr("No-build pairs"),
                tr("The no-build case's rail distances and times. If blank, the model's own."),
                optional=True,
            ),
            parameters.number(
                "ANNUAL_FACTOR",
                tr("Days a year"),
                tr("Turns a day's trips into a year's. Count a weekend day as part of a weekday."),
                300,
                1,
                1000,
            ),
            parameters.advanced(daily),
            *_outputs(),
        ]

    def execute(self, job: Job) -> None:
        from ...core.boosting.forecast import forecast
        from ...core.boosting.forecast_tables import ForecastTables
        from ...core.boosting.model_file import read_model
        from ...core.boosting.plans import read_plan
        from ..forecast_outputs import write_forecast

        model, layer, progress = read_model(job.path("MODEL")), job.layer("INPUT"), job.progress
        pairs = job.optional_layer("PAIRS", geometry=False)
        build, no_build = read_plan(model, job.stations(layer), pairs, progress), None
        if job.given("BASELINE"):
            pairs = job.optional_layer("BASELINE_PAIRS", geometry=False)
            no_build = read_plan(model, job.stations(job.layer("BASELINE")), pairs, progress)
        result = forecast(model, build, no_build, progress.part(0, 0.5))
        factors = job.optional_number("DAILY_FACTOR"), job.number("ANNUAL_FACTOR")
        write_forecast(job, layer, ForecastTables(result, *factors))


def _outputs() -> list[Definition]:
    return [
        parameters.sink(
            "OUTPUT",
            tr("Forecast flows"),
            tr("The plan's flow between each pair; from a station model, its ridership."),
            optional=True,
        ),
        parameters.sink(
            "RIDERSHIP",
            tr("Forecast ridership"),
            tr("The stations with their forecast, its change and the new stations' intervals."),
            parameters.ANY_GEOMETRY,
            optional=True,
        ),
        parameters.sink(
            "CHANGE",
            tr("Change"),
            tr("Every pair, or from a station model every station, with and without the plan."),
            parameters.ANY_GEOMETRY,
            optional=True,
        ),
        parameters.sink(
            "SUMMARY",
            tr("Summary"),
            tr("Gross, diverted and net trips, and passenger-km, by period, day and year."),
            optional=True,
        ),
        parameters.report(),
        QgsProcessingOutputNumber("GROSS_TRIPS", tr("Daily trips at new stations")),
        QgsProcessingOutputNumber("DIVERTED_TRIPS", tr("Daily trips diverted from neighbours")),
        QgsProcessingOutputNumber("NET_TRIPS", tr("Net new daily trips")),
    ]
