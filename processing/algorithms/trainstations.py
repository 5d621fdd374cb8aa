from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import model_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class TrainStations(Algorithm):
    group_id = "models"

    def displayName(self) -> str:
        return tr("Train a station model")

    def manual(self) -> list[str]:
        return [
            tr("Learns each station's entries, exits or total from what lies around it."),
            tr(
                "'recommended' suits 50 to 500 stations: small trees on the Poisson loss, started "
                "from a ridge regression, and tested by nested validation on three draws of five "
                "folds."
            ),
            tr(
                "'shenzhen' is the Shenzhen paper's grid of 27 settings on squared error. The "
                "report gives the whole grid, with each fitted R² beside its held-out one."
            ),
        ]

    def definitions(self) -> list[Definition]:
        blocked = parameters.flag(
            "SPATIAL_FOLDS",
            tr("Spatially blocked folds"),
            tr("Hold out whole sectors of the city: a harder test, like a line to a new district."),
        )
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.variables(),
            parameters.fields(
                "TARGETS",
                tr("Targets"),
                tr("The ridership fields. If blank, the first period's entries, exits and total."),
            ),
            *model_parameters.training_options(
                ["recommended", "shenzhen"], tr("The best forecasts, or the paper's recipe.")
            ),
            parameters.advanced(blocked),
            *model_parameters.training_outputs(
                tr("The stations with their fitted and held-out ridership, and the residuals."),
                parameters.ANY_GEOMETRY,
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.boosting.station_training import train_stations
        from ..model_outputs import write_model
        from ..styles.effects import residual_styles

        layer = job.layer("INPUT")
        model, predictions = train_stations(
            job.stations(layer),
            job.names("VARIABLES"),
            job.names("TARGETS"),
            job.choice("PRESET"),
            job.choice("ENGINE"),
            job.integer("SEED"),
            job.flag("SPATIAL_FOLDS"),
            job.progress,
        )
        style = residual_styles(list(model.targets), predictions)
        job.outputs.layer("OUTPUT", layer.with_columns(predictions), style)
        write_model(job, model)
