from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProcessingContext

from ...core.language import tr
from .. import parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job

# Tram, metro, rail, cable tram, funicular and monorail, then their extended equivalents.
RAIL_TYPES = "0-2, 5, 7, 12, 100-199, 300-699, 900-999, 1400-1499"


class ImportGtfs(Algorithm):
    group_id = "network"

    def displayName(self) -> str:
        return tr("Import a GTFS feed")

    def manual(self) -> list[str]:
        return [
            tr("Reads the stations, timed links and entrances of a GTFS feed's rail routes."),
            tr(
                "Stops become one station if they share a parent, if transfers.txt joins them "
                "within 500 m, or if they share a name and lie within 300 m (100 m for two "
                "parents). Stations of one name that are farther apart stay separate."
            ),
            tr(
                "A link's minutes are the median over all trains, from one departure to the next, "
                "so they include the dwell. A train that skips stations of its own line makes no "
                "link; an express with a route of its own is a line of its own."
            ),
        ]

    def definitions(self) -> list[Definition]:
        route_types = parameters.text(
            "ROUTE_TYPES",
            tr("Route types"),
            tr("GTFS route types, as numbers and ranges. For metros alone: 1, 400-404."),
            RAIL_TYPES,
        )
        merge_within = parameters.number(
            "MERGE_WITHIN",
            tr("Merge stations within (m)"),
            tr("Makes one interchange of stations this close, though the feed does not join them."),
            default=0,
            maximum=1000,
        )
        return [
            parameters.file(
                "INPUT",
                tr("GTFS feed"),
                tr("The feed's ZIP file, its folder, or any text file in that folder."),
                tr("GTFS feeds (*.zip *.txt)"),
            ),
            parameters.advanced(route_types),
            parameters.advanced(merge_within),
            parameters.sink(
                "STATIONS", tr("Stations"), tr("Each station's id and name."), parameters.POINTS
            ),
            parameters.sink(
                "LINKS",
                tr("Links"),
                tr("One row for each link of each line."),
                parameters.LINES,
                optional=True,
            ),
            parameters.sink(
                "ENTRANCES",
                tr("Entrances"),
                tr("Each entrance and its station."),
                parameters.POINTS,
                optional=True,
            ),
            parameters.sink(
                "ALIASES",
                tr("Station aliases"),
                tr("The ids, codes and names by which fare records may call each station."),
                optional=True,
            ),
        ]

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        # QGIS would refuse a folder, for not matching the file filter.
        feed = Path(self.parameterAsString(parameters, "INPUT", context))
        if feed.name and feed.is_dir():
            parameters = {**parameters, "INPUT": str(feed / "stops.txt")}
        return super().checkParameterValues(parameters, context)

    def execute(self, job: Job) -> None:
        import pandas as pd
        import shapely

        from ...core.network.drawn import link_shapes
        from ...core.network.gtfs.importing import import_feed
        from ..layers.layer import Layer
        from ..styles import network as styles

        route_types = job.text("ROUTE_TYPES") or RAIL_TYPES
        feed = import_feed(job.path("INPUT"), route_types, job.number("MERGE_WITHIN"), job.progress)
        place = ["lon", "lat"]
        for name, rows, style in [
            ("STATIONS", feed.stations, styles.named_stations),
            ("ENTRANCES", feed.entrances, styles.entrances),
        ]:
            points = shapely.points(rows[place].to_numpy())
            layer = Layer.geographic(rows.drop(columns=place), points, Qgis.WkbType.Point)
            job.outputs.layer(name, layer, style)
        ids = pd.Index(feed.stations["station"])
        lines = link_shapes(feed.links, ids, feed.stations[place].to_numpy())
        links = Layer.geographic(feed.links, lines, Qgis.WkbType.LineString)
        job.outputs.layer("LINKS", links, styles.by_line(feed.links, feed.colours))
        job.outputs.layer("ALIASES", feed.aliases)
