from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import network_inputs, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class Network(Algorithm):
    group_id = "network"

    def displayName(self) -> str:
        return tr("Measure the rail network")

    def manual(self) -> list[str]:
        return [
            tr(
                "Adds each station's centralities and mean travel time, and lists the distance, "
                "time and transfers between every two stations."
            ),
            tr(
                "Degree counts adjacent stations. Closeness is (N-1) divided by the sum of the "
                "shortest distances to all other stations, in hops and in km. Betweenness is the "
                "share of fewest-hop paths between other stations that pass through."
            ),
            tr(
                "A pair takes its quickest route, dwell and transfers included; of equally quick "
                "routes, the one with fewest transfers, then the shortest. Links run both ways, "
                "and their length is the ground distance between their stations."
            ),
            tr(
                "In a disconnected network, pairs with no route are NULL, closeness is scaled by "
                "the share of stations in reach, and only the largest part has a mean travel time."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *network_inputs.definitions(),
            parameters.sink(
                "OUTPUT",
                tr("Stations with network variables"),
                tr("The stations and their fields, with the network variables added."),
                parameters.ANY_GEOMETRY,
            ),
            parameters.sink(
                "PAIRS",
                tr("Station pairs"),
                tr("The km, minutes and transfers from each station to each other one."),
                optional=True,
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.network.centrality import measure_network
        from ..styles.network import centralities

        layer = job.layer("INPUT")
        network = network_inputs.read(job, layer)
        variables, journeys = measure_network(network, job.progress)
        job.outputs.layer("OUTPUT", layer.with_columns(variables), centralities(variables))
        if job.outputs.wanted("PAIRS"):
            job.outputs.layer("PAIRS", journeys.table(network.stations.ids))
