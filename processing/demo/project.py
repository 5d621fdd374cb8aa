"""The demo city's styled layers, in a project of their own or in any other."""

from pathlib import Path

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsLayerTreeGroup,
    QgsProject,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.language import tr
from ..layers.writing import write_failure
from .styles import LAND, demo_styles

UTM_ZONE = "EPSG:32624"
SHOWN = {
    *("stations", "line_shapes", "roads", "buildings", "parks", "water", "built_up"),
    *("plan_stations", "plan_extension", "plan_rezoning"),
}


def add_demo_layers(
    geopackage: Path, project: QgsProject, parent: QgsLayerTreeGroup | None = None
) -> dict[str, QgsVectorLayer]:
    """Add every layer, styled and grouped, and return them by their names in the file."""
    styles, layers = demo_styles(), {}
    options = QgsVectorLayer.LayerOptions(project.transformContext(), loadDefaultStyle=False)
    for heading, titles in _legend().items():
        group = (project.layerTreeRoot() if parent is None else parent).addGroup(heading)
        for name, title in titles.items():
            layer = QgsVectorLayer(f"{geopackage}|layername={name}", title, "ogr", options)
            if layer.isSpatial():
                styles[name](layer)
            layers[name] = project.addMapLayer(layer, addToLegend=False)
            node = group.addLayer(layer)
            node.setItemVisibilityChecked(name in SHOWN)
            node.setExpanded(name in SHOWN)
    return layers


def write_project(geopackage: Path, path: Path) -> None:
    project = QgsProject()
    project.setFileName(str(path))
    project.setTitle(tr("Ridershed demo city (synthetic)"))
    project.setFilePathStorage(Qgis.FilePathType.Relative)
    project.setCrs(QgsCoordinateReferenceSystem(UTM_ZONE), adjustEllipsoid=True)
    project.setBackgroundColor(QColor(LAND))
    town = add_demo_layers(geopackage, project)["buildings"]
    view = QgsCoordinateTransform(town.crs(), project.crs(), project).transformBoundingBox(
        town.extent()
    )
    view.scale(1.06)
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(view, project.crs()))
    try:
        if not project.write():
            raise write_failure(path.name, project.error())
    finally:
        # Windows cannot delete a file that a layer still has open.
        project.clear()


def _legend() -> dict[str, dict[str, str]]:
    """Groups and the titles of their layers, from the top of the map down."""
    return {
        tr("Plan"): {
            "plan_stations": tr("Planned stations"),
            "plan_extension": tr("Extension"),
            "plan_lines": tr("Planned station list"),
            "plan_entrances": tr("Planned entrances"),
            "plan_pois": tr("Planned POIs"),
            "plan_population": tr("Planned population"),
        },
        tr("Metro"): {
            "stations": tr("Stations"),
            "entrances": tr("Entrances"),
            "line_shapes": tr("Rail lines"),
            "lines": tr("Station list"),
        },
        tr("Built environment"): {
            "plan_rezoning": tr("Rezoning"),
            "bus_stops": tr("Bus stops"),
            "bus_routes": tr("Bus routes"),
            "bike_docks": tr("Bike docks"),
            "pois": tr("POIs"),
            "prices": tr("House price"),
            "roads": tr("Roads"),
            "water": tr("Water"),
            "parks": tr("Parks"),
            "population": tr("Population"),
            "buildings": tr("Buildings"),
            "built_up": tr("Built-up area"),
        },
    }
