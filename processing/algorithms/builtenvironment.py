from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.language import tr
from .. import area_parameters, parameters
from ..algorithm import Algorithm, Definition

if TYPE_CHECKING:
    from ...core.areas.catchments import Catchments
    from ...core.areas.environment import Variables
    from ...core.progress import Progress
    from ...core.stations import Stations
    from ..job import Job


SOURCES = (
    *("POIS", "POPULATION", "POPULATION_RASTER", "BUILDINGS", "ROADS"),
    *("BUS_STOPS", "BUS_ROUTES", "BIKE_DOCKS", "ENTRANCES", "PRICES"),
)
FIRST_SHOWN = "population_density"
SCHEMES = [
    "values",
    *(
        f"{source}_{paper}"
        for source in ("amap", "baidu", "osm")
        for paper in ("suzhou", "shenzhen")
    ),
    "table",
]


class BuiltEnvironment(Algorithm):
    group_id = "areas"

    def displayName(self) -> str:
        return tr("Built environment")

    def manual(self) -> list[str]:
        return [
            tr(
                "Measures land use, population, buildings, roads and feeder transport in each "
                "catchment. Give the layers that you have; each adds its own variables."
            ),
            tr(
                "Layers may be in any CRS. A polygon or raster cell on a catchment's edge counts "
                "by the share of its area inside. Land-use mix is the entropy of the POI classes, "
                "from 0 (one class) to 1 (all equal). A catchment beyond a polygon or raster "
                "layer's coverage gets NULL, and the log names those partly beyond it."
            ),
            tr("A field left blank is found by its usual name, and the log says which was used."),
        ]

    def definitions(self) -> list[Definition]:
        unclassified = parameters.sink(
            "UNCLASSIFIED",
            tr("Unclassified POI categories"),
            tr("Each category that has no class, with its number of POIs."),
            optional=True,
        )
        unclassified.setCreateByDefault(False)
        return [
            area_parameters.catchments(),
            parameters.station_id(),
            *_poi_definitions(),
            *_land_definitions(),
            *_transport_definitions(),
            _layer("PRICES", tr("House prices"), tr("Sales, estates or zones with a price.")),
            parameters.field(
                "PRICE_FIELD", tr("Price"), tr("The price, best per square metre."), "PRICES"
            ),
            area_parameters.measured_catchments(),
            unclassified,
        ]

    def execute(self, job: Job) -> None:
        from ...core.areas import environment
        from ...core.areas.measured import record_variables
        from ..layers.areas import read_catchments, updated
        from ..styles.areas import by_variables

        environment.require_one_population(job.given("POPULATION"), job.given("POPULATION_RASTER"))
        layer = job.layer("INPUT")
        stations = job.stations(layer, located=False)
        catchments = read_catchments(layer, stations.id_field)
        variables = environment.area(catchments)
        given = list(filter(job.given, SOURCES))
        if not given:
            job.progress.warn(tr("No layer was given, so only the catchments' area is measured."))
        for name, progress in job.progress.each(given):
            variables |= _measure(name, job, stations, catchments, progress)
        result = updated(layer, record_variables(layer, variables, job.progress))
        shown = sorted(list(variables)[1:], key=lambda name: (name != FIRST_SHOWN, "poi" in name))
        job.outputs.layer("OUTPUT", result, by_variables(result, shown))


def _measure(
    name: str, job: Job, stations: Stations, catchments: Catchments, progress: Progress
) -> Variables:
    """Read one of the layers, and measure its variables."""
    from ...core.areas import environment, fields
    from ..layers.areas import read_features, read_grid, wanted_fields

    windows = catchments.windows()
    if name == "POIS":
        return _pois(job, catchments, progress)
    if name == "BUILDINGS":
        chosen = job.text("FLOORS_FIELD"), job.text("HEIGHT_FIELD")
        wanted = chosen if any(chosen) else wanted_fields("", fields.FLOORS + fields.HEIGHT)
        buildings = read_features(job, name, windows, wanted)
        floors = environment.floors_of(buildings, *chosen, job.number("STOREY_HEIGHT"), progress)
        return environment.floor_area_ratio(catchments, buildings, floors, progress)
    if name == "POPULATION_RASTER":
        per_km2 = job.flag("RASTER_PER_KM2")
        return environment.gridded_population(catchments, read_grid(job, name), per_km2, progress)
    if name == "ROADS":
        junctions = job.choice("JUNCTIONS")
        return environment.roads(catchments, read_features(job, name, windows), junctions, progress)
    if name == "BUS_STOPS":
        return environment.bus_stops(catchments, read_features(job, name, windows), progress)
    if name == "ENTRANCES":
        field = job.text("ENTRANCE_STATION")
        table = job.layer(name, wanted_fields(field, fields.STATION), geometry=False)
        return environment.entrances(stations, table, field, progress)
    measure, parameter, usual = {
        "POPULATION": (environment.population, "POPULATION_FIELD", fields.POPULATION),
        "BUS_ROUTES": (environment.bus_routes, "ROUTE_FIELD", fields.ROUTE),
        "BIKE_DOCKS": (environment.bike_docks, "BIKE_FIELD", ()),
        "PRICES": (environment.house_price, "PRICE_FIELD", fields.PRICE),
    }[name]
    field = job.text(parameter)
    return measure(
        catchments, read_features(job, name, windows, wanted_fields(field, usual)), field, progress
    )


def _pois(job: Job, catchments: Catchments, progress: Progress) -> Variables:
    from ...core.areas import fields
    from ...core.areas.classes import classify
    from ...core.areas.pois import poi_variables
    from ..layers.areas import read_features, wanted_fields

    field, scheme = job.text("POI_CATEGORY"), job.choice("POI_SCHEME")
    usual = fields.CATEGORY + (fields.OSM_KEYS if scheme.startswith("osm_") else ())
    pois = read_features(job, "POIS", catchments.windows(), wanted_fields(field, usual))
    own_table = job.optional_layer("POI_TABLE", geometry=False)
    classification = classify(pois, field, scheme, own_table, progress)
    job.outputs.layer("UNCLASSIFIED", classification.unclassified)
    return poi_variables(catchments, pois, classification, job.choice("POI_MEASURE"), progress)


def _layer(name: str, label: str, help: str, kind: Any = parameters.ANY_GEOMETRY) -> Definition:
    return parameters.layer(name, label, help, [kind], optional=True)


def _poi_definitions() -> list[Definition]:
    return [
        _layer(
            "POIS",
            tr("Points of interest"),
            tr("Points, or polygons, which count at their centres."),
        ),
        parameters.field(
            "POI_CATEGORY", tr("POI category"), tr("The category's name or code."), "POIS"
        ),
        parameters.choice(
            "POI_SCHEME",
            tr("POI classes"),
            tr(
                "'values' makes each category a class. The next six sort AMap, Baidu or "
                "OpenStreetMap categories into Suzhou's four classes or Shenzhen's six. 'table' "
                "uses your own table."
            ),
            SCHEMES,
        ),
        _layer(
            "POI_TABLE",
            tr("Your own POI classes"),
            tr("A table with a category in its first field, and its class in the second."),
            parameters.TABLE,
        ),
        parameters.choice(
            "POI_MEASURE",
            tr("POI measure"),
            tr("POIs per km², as in the Suzhou study, or their number, as in Shenzhen's."),
            ["density", "count"],
        ),
    ]


def _land_definitions() -> list[Definition]:
    rare = [
        area_parameters.raster_band(),
        parameters.flag(
            "RASTER_PER_KM2",
            tr("The raster holds people per km²"),
            tr("Tick this for a density raster. Otherwise a cell's value is its number of people."),
        ),
        parameters.number(
            "STOREY_HEIGHT", tr("Height of a floor (m)"), tr("Turns heights into floors."), 3, 1, 20
        ),
    ]
    return [
        _layer("POPULATION", tr("Population"), tr("Census zones, grid cells or points.")),
        parameters.field(
            "POPULATION_FIELD",
            tr("People"),
            tr("The number of people, not a density."),
            "POPULATION",
        ),
        parameters.raster(
            "POPULATION_RASTER",
            tr("Population raster"),
            tr("People in each cell, instead of a population layer."),
        ),
        _layer(
            "BUILDINGS",
            tr("Buildings"),
            tr("Footprints, for the floor area ratio."),
            parameters.POLYGONS,
        ),
        parameters.field("FLOORS_FIELD", tr("Floors"), tr("The number of floors."), "BUILDINGS"),
        parameters.field(
            "HEIGHT_FIELD",
            tr("Height (m)"),
            tr("Used for the buildings that have no number of floors."),
            "BUILDINGS",
        ),
        *map(parameters.advanced, rare),
    ]


def _transport_definitions() -> list[Definition]:
    capacity = parameters.field(
        "BIKE_FIELD",
        tr("Bike capacity"),
        tr("A field to add up, such as the number of racks. If blank, each feature counts once."),
        "BIKE_DOCKS",
    )
    return [
        _layer(
            "ROADS",
            tr("Roads"),
            tr("Centre lines, for road and intersection density."),
            parameters.LINES,
        ),
        area_parameters.junctions(),
        _layer("BUS_STOPS", tr("Bus stops"), tr("One feature for each stop.")),
        _layer("BUS_ROUTES", tr("Bus routes"), tr("The routes' lines, or stops that name them.")),
        parameters.field(
            "ROUTE_FIELD",
            tr("Route"),
            tr("The route's name. A stop may list several, as in '10;14;196'."),
            "BUS_ROUTES",
        ),
        _layer("BIKE_DOCKS", tr("Bike docks"), tr("One feature for each docking station.")),
        parameters.advanced(capacity),
        _layer(
            "ENTRANCES",
            tr("Entrances"),
            tr("Each entrance counts for the station that it names, wherever it lies."),
            parameters.TABLE,
        ),
        area_parameters.entrance_station(),
    ]
