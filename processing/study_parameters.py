"""The studies' parameters. They are the algorithms' own, so their defaults cannot drift apart."""

from collections.abc import Iterable

from qgis.core import Qgis

from ..core.language import tr
from . import parameters
from .algorithm import Algorithm, Definition
from .algorithms.builtenvironment import BuiltEnvironment
from .algorithms.catchments import Catchments
from .algorithms.explain import Explain
from .algorithms.network import Network
from .models.anyflows import AnyFlows
from .models.anylinks import AnyLinks

FARES = ("INPUT", "FARE_TYPE", "ALIASES", "PERIODS", "DAYS", "FILTER", "DAY_COUNT")
RARE_FARES = (
    *("EXCLUDE_DATES", "CLEANING", "MAX_UNMATCHED", "TIME_FORMAT", "LAYOUT", "ORIGIN"),
    *("DESTINATION", "DATE", "ENTRY_TIME", "EXIT_TIME", "COUNT", "HOUR", "CARD", "STATION"),
    *("TIME", "DIRECTION", "ENTRY_VALUES"),
)
TIMING = ("SPEED", "DWELL", "TRANSFER")
CATCHMENTS = ("RADIUS", "METHOD", "EXCLUSIVE")
LAND_USE = (
    *("POIS", "POI_CATEGORY", "POI_SCHEME", "POI_TABLE", "POI_MEASURE", "POPULATION"),
    *("POPULATION_FIELD", "POPULATION_RASTER", "BUILDINGS", "FLOORS_FIELD", "HEIGHT_FIELD"),
    *("ROADS", "BUS_STOPS", "BUS_ROUTES", "ROUTE_FIELD", "BIKE_DOCKS", "ENTRANCES"),
    *("ENTRANCE_STATION", "PRICES", "PRICE_FIELD"),
)
TRAINING = ("PRESET", "SEED", "ENGINE")


class Lender:
    """Gives away an algorithm's definitions, each once."""

    def __init__(self, algorithm: type[Algorithm]) -> None:
        self._definitions = {each.name(): each for each in algorithm().definitions()}

    def inputs(self, names: Iterable[str]) -> list[Definition]:
        return [self._definitions.pop(name) for name in names]

    def output(self, name: str, new_name: str, label: str = "") -> Definition:
        """A study's outputs are all optional, and named in lower case as a model's must be."""
        output = self._definitions.pop(name)
        output.setName(new_name)
        output.setDescription(label or output.description())
        output.setFlags(output.flags() | Qgis.ProcessingParameterFlag.Optional)
        return output


def stations_and_links() -> list[Definition]:
    return [
        parameters.stations("STATIONS"),
        parameters.station_id("STATIONS"),
        *Lender(AnyLinks).inputs(["LINKS"]),
    ]


def fares(*others: str) -> list[Definition]:
    lender = Lender(AnyFlows)
    return [*lender.inputs(FARES + others), *map(parameters.advanced, lender.inputs(RARE_FARES))]


def surroundings() -> list[Definition]:
    return [
        *Lender(Catchments).inputs(CATCHMENTS),
        *Lender(BuiltEnvironment).inputs(LAND_USE),
        *Lender(Network).inputs(TIMING),
    ]


def variables() -> Definition:
    """Text, because the fields do not exist until the study has measured them."""
    help = tr("Such as population;degree. If blank, all that were measured; the log lists them.")
    return parameters.advanced(parameters.text("VARIABLES", tr("Variables"), help))


def model_outputs(trainer: type[Algorithm]) -> list[Definition]:
    training, explain = Lender(trainer), Lender(Explain)
    return [
        explain.output("REPORT", "report"),
        training.output("MODEL", "model"),
        training.output("SCORES", "scores"),
        training.output("OUTPUT", "predictions"),
        explain.output("IMPORTANCE", "importance"),
        explain.output("CURVES", "curves"),
        explain.output("THRESHOLDS", "thresholds"),
        explain.output("OUTPUT", "effects"),
    ]


def preparation_outputs() -> list[Definition]:
    fares = Lender(AnyFlows)
    return [
        catchments_output(),
        fares.output("UNMATCHED", "unmatched"),
        fares.output("REPORT", "import_report", tr("Import report")),
    ]


def catchments_output() -> Definition:
    return Lender(BuiltEnvironment).output("OUTPUT", "catchments")
