from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import model_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class TrainOd(Algorithm):
    group_id = "models"

    def displayName(self) -> str:
        return tr("Train a flow model")

    def manual(self) -> list[str]:
        return [
            tr("Learns the flow between each pair of stations from what lies around both ends."),
            tr(
                "'recommended' starts from a gravity model and boosts trees on the Poisson loss. "
                "It keeps pairs with no trips, uses travel time and the stations' spacing, and is "
                "tuned for stations that it has not seen."
            ),
            tr(
                "'suzhou' is the Suzhou paper's recipe: squared error on flows of 3 or more, "
                "station variables only, and a Bayesian search on random folds."
            ),
            tr(
                "Each period gets its own model. A pair that the flows lack counts as zero; a "
                "station with no record at all is left out and named. The limit is 1,000 stations."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.variables(),
            parameters.layer(
                "FLOWS", tr("Flows"), tr("Origin, destination and a field for each period.")
            ),
            parameters.fields(
                "TARGETS",
                tr("Periods"),
                tr("The flow fields to model. If blank, every period but 'all_day'."),
                "FLOWS",
            ),
            parameters.layer(
                "PAIRS",
                tr("Pairs"),
                tr("Rail distance, time and transfers, from 'Measure the rail network'."),
                optional=True,
            ),
            *model_parameters.training_options(
                ["recommended", "suzhou"], tr("The best forecasts, or the paper's recipe.")
            ),
            *model_parameters.training_outputs(
                tr("Each pair's observed and fitted flow, and its flow as predicted when held out.")
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.boosting.od_training import train_od
        from ..model_outputs import write_model

        model, predictions = train_od(
            job.stations(job.layer("INPUT")),
            job.names("VARIABLES"),
            job.layer("FLOWS", geometry=False),
            job.names("TARGETS"),
            job.optional_layer("PAIRS", geometry=False),
            job.choice("PRESET"),
            job.choice("ENGINE"),
            job.integer("SEED"),
            job.progress,
        )
        job.outputs.layer("OUTPUT", predictions)
        write_model(job, model)
