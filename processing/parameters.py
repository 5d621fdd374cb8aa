"""Factories for parameters. Each takes a name, a label and the help that every parameter has."""

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from ..core.language import tr

POINTS = Qgis.ProcessingSourceType.VectorPoint
LINES = Qgis.ProcessingSourceType.VectorLine
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
ANY_GEOMETRY = Qgis.ProcessingSourceType.VectorAnyGeometry
TABLE = Qgis.ProcessingSourceType.Vector


def layer(
    name: str, label: str, help: str, kinds: Sequence[Any] = (TABLE,), optional: bool = False
) -> Parameter:
    source = QgsProcessingParameterFeatureSource(name, label, list(kinds), optional=optional)
    return _with_help(source, help)


def raster(name: str, label: str, help: str) -> Parameter:
    return _with_help(QgsProcessingParameterRasterLayer(name, label, optional=True), help)


def field(
    name: str, label: str, help: str, parent: str = "INPUT", optional: bool = True
) -> Parameter:
    chooser = QgsProcessingParameterField(name, label, None, parent, optional=optional)
    return _with_help(chooser, help)


def fields(
    name: str, label: str, help: str, parent: str = "INPUT", optional: bool = True
) -> Parameter:
    chooser = field(name, label, help, parent, optional)
    chooser.setAllowMultiple(True)
    return chooser


def choice(name: str, label: str, help: str, options: Sequence[str]) -> Parameter:
    """One of some untranslated strings; the first is the default."""
    chooser = QgsProcessingParameterEnum(
        name, label, list(options), defaultValue=options[0], usesStaticStrings=True
    )
    return _with_help(chooser, help)


def number(
    name: str,
    label: str,
    help: str,
    default: float | None,
    minimum: float = 0,
    maximum: float = 1e12,
) -> Parameter:
    """A decimal number, which is optional if it has no default."""
    kind = Qgis.ProcessingNumberParameterType.Double
    entry = QgsProcessingParameterNumber(
        name, label, kind, default, default is None, minimum, maximum
    )
    return _with_help(entry, help)


def integer(
    name: str,
    label: str,
    help: str,
    default: int | None,
    minimum: int = 0,
    maximum: int = 2**31 - 1,
) -> Parameter:
    entry = number(name, label, help, default, minimum, maximum)
    entry.setDataType(Qgis.ProcessingNumberParameterType.Integer)
    return entry


def flag(name: str, label: str, help: str, default: bool = False) -> Parameter:
    return _with_help(QgsProcessingParameterBoolean(name, label, default), help)


def text(
    name: str, label: str, help: str, default: str | None = None, optional: bool = True
) -> Parameter:
    return _with_help(QgsProcessingParameterString(name, label, default, optional=optional), help)


def file(
    name: str, label: str, help: str, file_filter: str = "", optional: bool = False
) -> Parameter:
    chooser = QgsProcessingParameterFile(name, label, optional=optional, fileFilter=file_filter)
    return _with_help(chooser, help)


def sink(name: str, label: str, help: str, kind: Any = TABLE, optional: bool = False) -> Parameter:
    return _with_help(QgsProcessingParameterFeatureSink(name, label, kind, optional=optional), help)


def file_output(
    name: str, label: str, help: str, file_filter: str, optional: bool = False
) -> Parameter:
    output = QgsProcessingParameterFileDestination(name, label, file_filter, optional=optional)
    return _with_help(output, help)


def folder_output(name: str, label: str, help: str, optional: bool = False) -> Parameter:
    output = QgsProcessingParameterFolderDestination(name, label, None, optional, not optional)
    return _with_help(output, help)


def advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return parameter


def stations(name: str = "INPUT", kinds: Sequence[Any] = (POINTS, POLYGONS)) -> Parameter:
    return layer(
        name, tr("Stations"), tr("One feature for each station: its point or its catchment."), kinds
    )


def station_id(parent: str = "INPUT") -> Parameter:
    return field(
        "STATION_ID",
        tr("Station id"),
        tr(
            "The field that names each station, as the flows and links do. If blank, a field "
            "such as 'station' or 'name' is used."
        ),
        parent,
    )


def variables() -> Parameter:
    return fields(
        "VARIABLES",
        tr("Variables"),
        tr(
            "The fields that may explain ridership. If blank, every numeric field is used but "
            "ids, coordinates, ridership and model outputs; the log lists them."
        ),
    )


def seed() -> Parameter:
    help = tr("The same inputs and seed give the same result.")
    return advanced(integer("SEED", tr("Random seed"), help, 0, maximum=10**9))


def report() -> Parameter:
    help = tr("One HTML file with the findings, charts and settings.")
    return file_output("REPORT", tr("Report"), help, tr("HTML files (*.html)"), optional=True)


def _with_help(parameter: Parameter, help: str) -> Parameter:
    parameter.setHelp(help)
    return parameter
