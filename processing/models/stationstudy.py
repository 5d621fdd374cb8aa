from ...core.language import tr
from .. import parameters
from .. import study_parameters as shared
from ..algorithm import Definition
from ..algorithms.comparemodels import CompareModels
from ..algorithms.screenvariables import ScreenVariables
from ..algorithms.spatialregression import SpatialRegression
from ..algorithms.trainstations import TrainStations
from ..study import Study
from .choosetargets import NUMBERS, ChooseTargets


class StationStudy(Study):
    def displayName(self) -> str:
        return tr("Study station ridership")

    def manual(self) -> list[str]:
        return [
            tr("Goes from fare files and map layers to explained models of ridership, in one run."),
            tr(
                "It measures each station, screens the variables, fits MGWR to entries, exits and "
                "their total, trains and explains a boosted model, and compares it with OLS, GWR "
                "and MGWR. The screen feeds the regressions only, as in the Shenzhen paper."
            ),
            tr("With no fare files, the stations must have ridership fields of their own."),
            self.editing_manual(),
        ]

    def definitions(self) -> list[Definition]:
        screen, comparison = shared.Lender(ScreenVariables), shared.Lender(CompareModels)
        options = [*screen.inputs(["MAX_CORRELATION"]), *comparison.inputs(["KERNEL"])]
        return [
            *shared.stations_and_links(),
            *shared.fares(),
            *shared.surroundings(),
            *shared.Lender(ChooseTargets).inputs(["TARGETS"]),
            shared.variables(),
            *shared.Lender(TrainStations).inputs(shared.TRAINING),
            *map(parameters.advanced, options),
            *shared.model_outputs(TrainStations),
            screen.output("OUTPUT", "screening"),
            screen.output("REPORT", "screening_report", tr("Screening report")),
            *(output for number in NUMBERS for output in _regression_outputs(number)),
            comparison.output("SCORES", "comparison", tr("Comparison of models")),
            comparison.output("REPORT", "comparison_report", tr("Comparison report")),
            *shared.preparation_outputs(),
        ]


def _regression_outputs(number: int) -> list[Definition]:
    regression = shared.Lender(SpatialRegression)
    return [
        regression.output(
            "OUTPUT", f"mgwr_{number}", tr("Local coefficients of target {number}", number=number)
        ),
        regression.output(
            "REPORT", f"mgwr_report_{number}", tr("MGWR report of target {number}", number=number)
        ),
    ]
