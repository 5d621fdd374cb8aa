"""The parameters that the spatial algorithms share, and how they are read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.language import tr
from . import parameters
from .algorithm import Definition

if TYPE_CHECKING:
    from ..core.spatial.moran import Weighting
    from ..core.spatial.sample import Sites
    from .job import Job
    from .layers.layer import Layer


def kernel_definitions() -> list[Definition]:
    return [
        parameters.choice(
            "KERNEL",
            tr("Kernel"),
            tr(
                "How a station's weight falls with distance. bisquare reaches zero at the "
                "bandwidth; gaussian never does, and gives smoother maps."
            ),
            ["bisquare", "gaussian"],
        ),
        parameters.flag(
            "ADAPTIVE",
            tr("Adaptive bandwidth"),
            tr(
                "If on, a bandwidth is a number of nearest stations, which suits a network that "
                "is dense in the centre. If off, it is a distance."
            ),
            True,
        ),
    ]


def distance_definition() -> Definition:
    help = tr(
        "ground is metres on the Earth, in any CRS. planar is straight lines in the layer's own "
        "coordinates and units, as other GWR programs measure them."
    )
    return parameters.advanced(
        parameters.choice("DISTANCE", tr("Distance"), help, ["ground", "planar"])
    )


def weighting_definitions() -> list[Definition]:
    definitions = [
        parameters.choice(
            "WEIGHTS",
            tr("Weights for Moran's I"),
            tr(
                "knn weighs the nearest stations equally, and band all those within a distance. "
                "inverse_distance weighs those within the distance by 1/d. Each station's weights "
                "sum to one."
            ),
            ["knn", "band", "inverse_distance"],
        ),
        parameters.integer(
            "NEIGHBOURS", tr("Nearest stations"), tr("How many the knn weights use."), 8, 1, 500
        ),
        parameters.number(
            "BAND",
            tr("Distance band"),
            tr(
                "For band and inverse_distance weights, in metres or planar units. If blank, the "
                "least distance that gives every station a neighbour."
            ),
            None,
        ),
    ]
    return [parameters.advanced(definition) for definition in definitions]


def read_weighting(job: Job) -> Weighting:
    from ..core.spatial.moran import Weighting

    return Weighting(job.choice("WEIGHTS"), job.integer("NEIGHBOURS"), job.optional_number("BAND"))


def read_sites(
    job: Job, layer: Layer, distance: str = "ground", fitted_on: Layer | None = None
) -> Sites:
    """A layer's stations. Planar ones to predict at go into the CRS that the model is fitted in."""
    from ..core.spatial.places import Places
    from ..core.spatial.sample import Sites

    id_field = job.text("STATION_ID")
    if fitted_on is not None and not layer.find(id_field):
        id_field = ""
    if distance == "ground":
        return Sites.of(layer, Places(layer.station_lonlat()), id_field)

    from .layers.projection import transform_coordinates, wgs84

    crs = layer.crs if fitted_on is None else fitted_on.crs
    if crs.isGeographic():
        job.progress.warn(
            tr("Planar distances are in degrees in this CRS, which distorts them. Use ground.")
        )
    xy = layer.native_points()
    if layer.crs != crs or (crs.isValid() and layer.find("station_lon")):
        lonlat = layer.station_lonlat()
        xy = transform_coordinates(lonlat, wgs84(), crs, layer.transforms, layer.name)
    return Sites.of(layer, Places(xy, planar=True), id_field)
