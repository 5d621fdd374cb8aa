from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsWkbTypes

from ...core.errors import RidershedError, listing
from ...core.language import tr
from .. import parameters
from ..algorithm import Definition
from ..study import StudyStep, registered

if TYPE_CHECKING:
    from ..job import Job


class AnyLinks(StudyStep):
    group_id = "network"
    icon_name = "linksfromsequence"

    def displayName(self) -> str:
        return tr("Links from any source")

    def manual(self) -> list[str]:
        return [
            tr("Makes the rail network's links from a links table, a station list or drawn lines."),
            tr("The layer's fields and geometry say which of these it is."),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.layer(
                "LINKS",
                tr("Rail network"),
                tr(
                    "A links table (from_station, to_station, line), a station list (line, "
                    "sequence, station), or the lines as drawn."
                ),
            ),
            parameters.sink("OUTPUT", tr("Links"), tr("One row for each link of each line.")),
        ]

    def execute(self, job: Job) -> None:
        from ...core.network.drawn import links_from_lines
        from ...core.network.fields import usual_field
        from ...core.network.rail import USUAL_FROM_FIELDS, USUAL_TO_FIELDS
        from ...core.network.sequence import USUAL_ORDER_FIELDS, links_from_sequence

        layer, progress = job.layer("LINKS"), job.progress
        if usual_field(layer, USUAL_FROM_FIELDS) and usual_field(layer, USUAL_TO_FIELDS):
            job.outputs.layer("OUTPUT", layer.rows)
        elif QgsWkbTypes.geometryType(layer.wkb_type) == Qgis.GeometryType.Line:
            drawn = registered("linksfromlines")
            progress.info(tr("Running '{algorithm}'.", algorithm=drawn.displayName()))
            stations = job.stations(job.layer("INPUT"))
            tolerance = drawn.parameterDefinition("TOLERANCE").defaultValue()
            links = links_from_lines(stations, layer, layer.shapes(), "", "", tolerance, progress)
            job.outputs.layer("OUTPUT", links)
        elif usual_field(layer, USUAL_ORDER_FIELDS):
            job.outputs.layer("OUTPUT", links_from_sequence(layer, "", "", "", progress))
        else:
            raise RidershedError(
                tr(
                    "{layer} is not a links table, a station list or drawn lines. Its fields are: "
                    "{fields}. Rename them, or run 'Links from a station list' first.",
                    layer=layer.name,
                    fields=listing(layer.rows.columns, 30),
                )
            )
