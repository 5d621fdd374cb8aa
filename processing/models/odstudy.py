from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.errors import RidershedError
from ...core.language import tr
from .. import parameters
from .. import study_parameters as shared
from ..algorithm import Definition
from ..algorithms.network import Network
from ..algorithms.trainod import TrainOd
from ..study import Study
from .anyflows import AnyFlows

if TYPE_CHECKING:
    from ..job import Job


class OdStudy(Study):
    def displayName(self) -> str:
        return tr("Study flows between stations")

    def manual(self) -> list[str]:
        return [
            tr("Goes from fare files and map layers to an explained model of flows, in one run."),
            tr(
                "It imports the fares, measures the rail network and each station's catchment, "
                "trains a flow model for each period, and explains it. The preset 'suzhou' makes "
                "it the Suzhou paper's workflow."
            ),
            self.editing_manual(),
        ]

    def definitions(self) -> list[Definition]:
        help = tr("Such as am;pm. If blank, every period but 'all_day'.")
        return [
            *shared.stations_and_links(),
            *shared.fares("FLOWS"),
            *shared.surroundings(),
            parameters.text("TARGETS", tr("Periods to model"), help),
            shared.variables(),
            *shared.Lender(TrainOd).inputs(shared.TRAINING),
            *shared.model_outputs(TrainOd),
            shared.Lender(AnyFlows).output("OUTPUT", "observed_flows"),
            shared.Lender(Network).output("PAIRS", "pairs"),
            *shared.preparation_outputs(),
        ]

    def check(self, job: Job) -> None:
        if job.given("INPUT") == job.given("FLOWS"):
            raise RidershedError(tr("Give either fare files (INPUT) or a table of flows (FLOWS)."))
