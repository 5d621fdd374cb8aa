from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.errors import RidershedError
from ...core.language import tr
from .. import area_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    import numpy as np

    from ...core.stations import Stations
    from ..job import Job


class Catchments(Algorithm):
    group_id = "areas"

    def displayName(self) -> str:
        return tr("Catchments")

    def manual(self) -> list[str]:
        return [
            tr("Draws the area around each station in which its surroundings are measured."),
            tr(
                "Distances are ground metres in any CRS. A walking area holds each place from "
                "which the way to the nearest road, and along the roads to an entrance, is within "
                "the radius. Every road can be walked in both directions, so filter out motorways."
            ),
            tr(
                "The output keeps the stations' fields, and adds their longitude and latitude. "
                "Variables that were measured in earlier catchments are removed."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.stations(),
            parameters.station_id(),
            parameters.number(
                "RADIUS",
                tr("Radius (m)"),
                tr("Metres on the ground. Both studies use 800, a walk of about ten minutes."),
                800,
                10,
                20_000,
            ),
            parameters.choice(
                "METHOD",
                tr("Method"),
                tr("'circle' measures in a straight line, and 'walk' along the roads."),
                ["circle", "walk"],
            ),
            parameters.layer(
                "ROADS",
                tr("Roads"),
                tr("The streets and footpaths, for walking areas."),
                [parameters.LINES],
                optional=True,
            ),
            parameters.layer(
                "ENTRANCES",
                tr("Entrances"),
                tr("Where walks start. A station with no entrance starts at its own point."),
                [parameters.POINTS],
                optional=True,
            ),
            area_parameters.entrance_station(),
            parameters.flag(
                "EXCLUSIVE",
                tr("Give overlaps to the nearest station"),
                tr(
                    "A place in several catchments stays only in that of the station nearest in "
                    "a straight line, so nobody is counted twice."
                ),
            ),
            *map(parameters.advanced, self._rare_definitions()),
            parameters.sink(
                "OUTPUT", tr("Catchments"), tr("One polygon for each station."), parameters.POLYGONS
            ),
        ]

    def _rare_definitions(self) -> list[Definition]:
        return [
            parameters.choice(
                "DECAY",
                tr("Distance decay"),
                tr(
                    "Later steps weigh what lies inside by this curve of its straight distance "
                    "from the station, where the weight is 1."
                ),
                ["none", "linear", "exponential", "gaussian"],
            ),
            parameters.number(
                "HALF_DISTANCE",
                tr("Distance of half weight (m)"),
                tr("Where the decay reaches a half. If blank, at half the radius."),
                None,
                5,
            ),
            parameters.number(
                "OFF_ROAD",
                tr("Reach beside a road (m)"),
                tr("How far a walking area extends to the side of a road."),
                100,
                20,
                2000,
            ),
            parameters.number(
                "ROAD_DISTANCE",
                tr("Greatest distance to a road (m)"),
                tr("A station further from every road is named in the log, and gets a circle."),
                400,
            ),
            area_parameters.junctions(),
        ]

    def execute(self, job: Job) -> None:
        from qgis.core import Qgis

        from ...core.areas import drawing
        from ...core.areas.measured import record_catchments
        from ..layers.areas import updated
        from ..styles.areas import outlines

        layer = job.layer("INPUT")
        stations = job.stations(layer)
        radius, method, exclusive = (
            job.number("RADIUS"),
            job.choice("METHOD"),
            job.flag("EXCLUSIVE"),
        )
        settings: dict[str, Any] = {
            "radius": _tidy(radius),
            "method": method,
            "exclusive": exclusive,
        }
        if job.choice("DECAY") != "none":
            half = job.optional_number("HALF_DISTANCE") or radius / 2
            settings |= {"decay": job.choice("DECAY"), "half_distance": _tidy(half)}
        if method == "walk":
            shapes = _walking_areas(job, stations)
            settings |= {
                "off_road": _tidy(job.number("OFF_ROAD")),
                "from_entrances": job.given("ENTRANCES"),
                "junctions": job.choice("JUNCTIONS"),
            }
        else:
            if job.given("ROADS") or job.given("ENTRANCES"):
                job.progress.warn(tr("Roads and entrances are used only by the method 'walk'."))
            shapes = drawing.circles(stations, radius, job.progress.part(0, 0.7))
        if exclusive:
            shapes = drawing.exclusive(stations, shapes, job.progress.part(0.7, 1))
        kind = Qgis.WkbType.MultiPolygon if exclusive or method == "walk" else Qgis.WkbType.Polygon
        result = updated(layer, record_catchments(stations, settings, job.progress))
        job.outputs.layer("OUTPUT", result.with_shapes(shapes, kind), outlines)


def _walking_areas(job: Job, stations: Stations) -> np.ndarray:
    from ...core.areas import fields, walking
    from ..layers.areas import read_features, wanted_fields

    if not job.given("ROADS"):
        raise RidershedError(tr("The method 'walk' needs a road layer. Choose one in ROADS."))
    distances = map(job.number, ("RADIUS", "OFF_ROAD", "ROAD_DISTANCE"))
    walk = walking.Walk(job.choice("JUNCTIONS"), *distances)
    field, entrances = job.text("ENTRANCE_STATION"), None
    if job.given("ENTRANCES"):
        around = walking.entrance_windows(stations)
        entrances = read_features(job, "ENTRANCES", around, wanted_fields(field, fields.STATION))
    starts = walking.starting_points(stations, entrances, field, job.progress)
    roads = read_features(job, "ROADS", walk.windows(starts))
    return walking.walking_areas(stations, starts, roads, walk, job.progress.part(0, 0.7))


def _tidy(metres: float) -> float:
    return int(metres) if metres.is_integer() else metres
