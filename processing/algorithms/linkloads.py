from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ...core.language import tr
from .. import network_inputs, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class LinkLoads(Algorithm):
    group_id = "forecast"

    def displayName(self) -> str:
        return tr("Link loads")

    def manual(self) -> list[str]:
        return [
            tr("Maps the passengers on each link, by line and direction, with their passenger-km."),
            tr(
                "Each flow takes the route that 'Measure the rail network' gives its pair under "
                "the same settings. Routes with the same time, transfers and distance share it "
                "equally. Frequency, crowding and fares are not modelled."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *network_inputs.definitions(),
            parameters.layer(
                "FLOWS",
                tr("Flows"),
                tr("Observed or forecast flows: origin, destination and a field for each period."),
            ),
            parameters.fields(
                "TARGETS",
                tr("Periods"),
                tr("The fields of the flows to load. If blank, all that count passengers."),
                parent="FLOWS",
            ),
            parameters.sink(
                "OUTPUT",
                tr("Link loads"),
                tr("A line for each direction of each link, drawn on the right of its travel."),
                parameters.LINES,
            ),
            QgsProcessingOutputNumber(
                "PASSENGER_KM", tr("Passenger-km of all_day, or else of the first period")
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.network.loads import PASSENGER_KM, flow_fields, link_loads
        from ..styles.network import loads_by_period

        layer = job.layer("INPUT")
        network = network_inputs.read(job, layer)
        flows = job.layer("FLOWS", geometry=False)
        fields = flow_fields(flows, job.names("TARGETS"), job.progress)
        loads = link_loads(network, flows, fields, job.progress)
        lines = network_inputs.drawn(loads, network.stations, layer)
        job.outputs.layer("OUTPUT", lines, loads_by_period(loads[fields]))
        travelled = loads[("all_day" if "all_day" in fields else fields[0]) + PASSENGER_KM]
        job.outputs.value("PASSENGER_KM", None if travelled.hasnans else float(travelled.sum()))
