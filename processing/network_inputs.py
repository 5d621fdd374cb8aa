"""What the network algorithms share, so that they all find the same routes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis

from ..core.language import tr
from . import parameters
from .algorithm import Definition

if TYPE_CHECKING:
    import pandas as pd

    from ..core.network.rail import RailNetwork
    from ..core.stations import Stations
    from .job import Job
    from .layers.layer import Layer


def definitions() -> list[Definition]:
    timing = [
        parameters.number(
            "SPEED",
            tr("Running speed (km/h)"),
            tr("Times the links that have no minutes, over the straight line between stations."),
            default=40,
            minimum=1,
            maximum=600,
        ),
        parameters.number(
            "DWELL",
            tr("Dwell (minutes)"),
            tr("Added to each link that has no minutes. Given minutes include their stop."),
            default=0.5,
            maximum=60,
        ),
        parameters.number(
            "TRANSFER",
            tr("Transfer time (minutes)"),
            tr("The walk and the wait at each change of line."),
            default=5,
            maximum=120,
        ),
    ]
    return [
        parameters.stations(),
        parameters.station_id(),
        parameters.layer(
            "LINKS",
            tr("Links"),
            tr("A table with from_station, to_station, line and, if known, minutes."),
        ),
        *map(parameters.advanced, timing),
    ]


def read(job: Job, stations: Layer) -> RailNetwork:
    from ..core.network.rail import RailNetwork, Timing

    timing = Timing(job.number("SPEED"), job.number("DWELL"), job.number("TRANSFER"))
    links = job.layer("LINKS", geometry=False)
    return RailNetwork.build(job.stations(stations), links, timing, job.progress)


def drawn(links: pd.DataFrame, stations: Stations, source: Layer) -> Layer:
    """The links as straight lines, in the CRS of the layer that the stations came from."""
    from ..core.network.drawn import link_shapes
    from .layers.layer import Layer

    table = Layer("", links, crs=source.crs, transforms=source.transforms)
    shapes = link_shapes(links, stations.ids, stations.lonlat)
    return table.with_shapes(shapes, Qgis.WkbType.LineString)
