from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.errors import RidershedError
from ...core.language import tr
from .. import area_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ..job import Job


class AddVariable(Algorithm):
    group_id = "areas"

    def displayName(self) -> str:
        return tr("Add a variable")

    def manual(self) -> list[str]:
        return [
            tr("Measures any other layer in each catchment, such as jobs, parks or cycle lanes."),
            tr(
                "'count' counts points and lines inside, and polygons whose centre is. 'distinct' "
                "counts the different values of a field. 'sum' takes from each line or polygon "
                "the share that lies inside, and 'mean' weighs each by its size inside. 'length' "
                "is in km, and 'area' is the km² that polygons cover."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            area_parameters.catchments(),
            parameters.layer(
                "LAYER",
                tr("Layer to measure"),
                tr("Points, lines or polygons, in any CRS."),
                [parameters.ANY_GEOMETRY],
                optional=True,
            ),
            parameters.field(
                "FIELD", tr("Field"), tr("The values for 'distinct', 'sum' and 'mean'."), "LAYER"
            ),
            parameters.raster(
                "RASTER", tr("Raster to measure"), tr("Instead of a layer, for 'sum' or 'mean'.")
            ),
            area_parameters.raster_band(),
            parameters.choice(
                "STATISTIC",
                tr("Statistic"),
                tr("What to work out for each catchment."),
                ["count", "distinct", "sum", "mean", "length", "area"],
            ),
            parameters.flag(
                "PER_KM2", tr("Per km²"), tr("Divide the result by the catchment's area.")
            ),
            parameters.text(
                "NAME", tr("Name"), tr("The name of the new field."), "variable", optional=False
            ),
            area_parameters.measured_catchments(),
        ]

    def execute(self, job: Job) -> None:
        from ...core.areas import custom
        from ...core.areas.measured import record_variables
        from ..layers.areas import read_catchments, read_features, read_grid, updated
        from ..styles.areas import by_variables

        if job.given("LAYER") == job.given("RASTER"):
            raise RidershedError(tr("Choose one thing to measure: either LAYER or RASTER."))
        layer = job.layer("INPUT")
        name, statistic, field = job.text("NAME"), job.choice("STATISTIC"), job.text("FIELD")
        custom.require_usable_name(layer, name, job.progress)
        catchments = read_catchments(layer)
        if job.given("RASTER"):
            variable = custom.from_grid(
                catchments, read_grid(job, "RASTER"), statistic, job.progress
            )
        else:
            features = read_features(job, "LAYER", catchments.windows(), [field])
            variable = custom.from_features(catchments, features, statistic, field, job.progress)
        if job.flag("PER_KM2"):
            variable = variable.per_km2(catchments)
        result = updated(layer, record_variables(layer, {name: variable}, job.progress))
        job.outputs.layer("OUTPUT", result, by_variables(result, [name]))
