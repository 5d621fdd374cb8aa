from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class LinksFromSequence(Algorithm):
    group_id = "network"

    def displayName(self) -> str:
        return tr("Links from a station list")

    def manual(self) -> list[str]:
        return [
            tr("Makes the rail network's links from a table of each line's stations in order."),
            tr(
                "Each station is linked to the next one on its line, in both directions. "
                "A loop ends on its first station. List a branch under a line name of its own, "
                "starting at the junction."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.layer("INPUT", tr("Station list"), tr("One row for each stop of a line.")),
            parameters.field(
                "LINE",
                tr("Line"),
                tr("The line's name. If blank, a field such as 'line' or 'route' is used."),
            ),
            parameters.field(
                "ORDER",
                tr("Order"),
                tr(
                    "The stop's number along its line. If blank, a field such as 'sequence' or "
                    "'order' is used."
                ),
            ),
            parameters.field(
                "STATION",
                tr("Station"),
                tr("The station's id. If blank, a field such as 'station' or 'name' is used."),
            ),
            parameters.sink("OUTPUT", tr("Links"), tr("One row for each link of each line.")),
        ]

    def execute(self, job: Job) -> None:
        from ...core.network.sequence import links_from_sequence

        stops = job.layer("INPUT", geometry=False)
        links = links_from_sequence(
            stops, job.text("LINE"), job.text("ORDER"), job.text("STATION"), job.progress
        )
        job.outputs.layer("OUTPUT", links)
