from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.language import tr
from .. import parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    import numpy as np

    from ..job import Job


class ConvertCoordinates(Algorithm):
    group_id = "areas"

    def displayName(self) -> str:
        return tr("Convert Chinese map coordinates")

    def manual(self) -> list[str]:
        return [
            tr(
                "Moves a layer from AMap, Tencent or Baidu to its true place in WGS 84. Their "
                "coordinates are hundreds of metres off, which ruins an 800 m catchment."
            ),
            tr(
                "The published offset is inverted for every vertex. Fields are kept as they are, "
                "those that hold coordinates too. Convert a layer only once: nothing in it shows "
                "whether it is still offset."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            parameters.layer(
                "INPUT",
                tr("Offset layer"),
                tr("Points, lines or polygons. A layer with no CRS is read as degrees."),
                [parameters.ANY_GEOMETRY],
            ),
            parameters.choice(
                "SOURCE",
                tr("Coordinate system"),
                tr("'gcj02' for AMap and Tencent, 'bd09' for Baidu."),
                ["gcj02", "bd09"],
            ),
            parameters.sink(
                "OUTPUT",
                tr("Layer in WGS 84"),
                tr("The same features in their true places."),
                parameters.ANY_GEOMETRY,
            ),
        ]

    def execute(self, job: Job) -> None:
        from ...core.areas.china import to_wgs84
        from ..styles.areas import plain

        layer, source = job.layer("INPUT"), job.choice("SOURCE")

        def true_places(xy: np.ndarray) -> np.ndarray:
            # Neither system has an EPSG code, so exports often come with no CRS at all.
            offset = layer.project(xy) if layer.crs.isValid() else xy
            return to_wgs84(offset, source, layer.name, job.progress)

        job.outputs.layer("OUTPUT", layer.moved_to_wgs84(true_places), plain)
