from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import network_inputs, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class LinksFromLines(Algorithm):
    group_id = "network"

    def displayName(self) -> str:
        return tr("Links from drawn lines")

    def manual(self) -> list[str]:
        return [
            tr("Makes the rail network's links from the lines as they are drawn on the map."),
            tr(
                "A station belongs to its nearest line within the tolerance, and to any other "
                "that is at most half the tolerance farther. From each station the line is "
                "followed to the next, round loops, into branches and across gaps of up to 50 m."
            ),
            tr(
                "A drawing cannot show that a line runs through a station without stopping. "
                "Check the interchanges in the log, and correct them with a field of lines."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.layer(
                "LINES",
                tr("Rail lines"),
                tr("The routes of the lines. A line may be drawn as several features."),
                [parameters.LINES],
            ),
            parameters.field(
                "LINE",
                tr("Line"),
                tr("The line's name. If blank, a field such as 'line' or 'route' is used."),
                parent="LINES",
            ),
            parameters.field(
                "STATION_LINES",
                tr("Lines that stop at each station"),
                tr(
                    "A field of the stations, such as 'Red; Blue'. Where it is filled in, it "
                    "decides instead of the distance."
                ),
            ),
            parameters.number(
                "TOLERANCE",
                tr("Tolerance (m)"),
                tr("How far a station may lie from its line, on the ground."),
                default=200,
                minimum=10,
                maximum=5000,
            ),
            parameters.sink(
                "OUTPUT", tr("Links"), tr("One row for each link of each line."), parameters.LINES
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.network.drawn import links_from_lines
        from ..styles.network import by_line

        layer, lines = job.layer("INPUT"), job.layer("LINES")
        stations = job.stations(layer)
        links = links_from_lines(
            stations,
            lines,
            lines.shapes(),
            job.text("LINE"),
            job.text("STATION_LINES"),
            job.number("TOLERANCE"),
            job.progress,
        )
        job.outputs.layer("OUTPUT", network_inputs.drawn(links, stations, layer), by_line(links))
