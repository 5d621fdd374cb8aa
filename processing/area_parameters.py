"""Parameters that several station-area algorithms have."""

from qgis.core import QgsProcessingParameterDefinition as Parameter

from ..core.language import tr
from . import parameters


def catchments() -> Parameter:
    help = tr("One polygon for each station, from 'Catchments' or your own.")
    return parameters.layer("INPUT", tr("Catchments"), help, [parameters.POLYGONS])


def measured_catchments() -> Parameter:
    help = tr("The catchments with all their fields, and the new variables.")
    return parameters.sink("OUTPUT", tr("Catchments with variables"), help, parameters.POLYGONS)


def entrance_station() -> Parameter:
    help = tr("The field with each entrance's station id. If blank, one such as 'station' is used.")
    return parameters.field("ENTRANCE_STATION", tr("Entrance's station"), help, "ENTRANCES")


def junctions() -> Parameter:
    help = tr(
        "Where roads join. 'shared_vertices' keeps bridges apart from the roads below. "
        "'all_crossings' suits lines drawn straight across each other. 'auto' takes the second "
        "if most lines that meet share no vertex."
    )
    options = ["auto", "shared_vertices", "all_crossings"]
    return parameters.advanced(parameters.choice("JUNCTIONS", tr("Road junctions"), help, options))


def raster_band() -> Parameter:
    help = tr("The band that holds the values.")
    return parameters.advanced(parameters.integer("RASTER_BAND", tr("Raster band"), help, 1, 1))
