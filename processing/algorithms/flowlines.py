from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class FlowLines(Algorithm):
    group_id = "flows"

    def displayName(self) -> str:
        return tr("Flow lines")

    def manual(self) -> list[str]:
        return [
            tr("Draws the flows between stations as curved arrows, wider for more passengers."),
            tr(
                "Each line bends to the right of its direction, so the two directions of a pair "
                "lie apart. The largest flows are drawn on top, and the many small ones as a "
                "haze. A field with negative values, such as a change, is drawn in blue for "
                "losses and red for gains."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.layer(
                "FLOWS", tr("Flows"), tr("A table with origin, destination and the flows.")
            ),
            parameters.field(
                "TARGET",
                tr("Flow to draw"),
                tr("If blank, all_day or else the first numeric field."),
                "FLOWS",
            ),
            parameters.advanced(
                parameters.integer(
                    "MAX_LINES", tr("Most lines"), tr("Keeps the largest flows; 0 keeps all."), 0
                )
            ),
            parameters.sink(
                "OUTPUT",
                tr("Flow lines"),
                tr("A line for each pair with a flow, from its origin to its destination."),
                parameters.LINES,
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.flows.lines import flow_lines
        from ..layers.flowlines import flow_layer
        from ..styles.flows import flow_style

        layer = job.layer("INPUT")
        flows = job.layer("FLOWS", geometry=False)
        lines = flow_lines(
            job.stations(layer), flows, job.text("TARGET"), job.integer("MAX_LINES"), job.progress
        )
        style = flow_style(lines.target, lines.values)
        job.outputs.layer("OUTPUT", flow_layer(lines, flows, layer), style)
