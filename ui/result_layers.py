"""The panel's results as layers, in one group at the top of the legend."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from qgis.core import QgsLayerTreeGroup, QgsMapLayer, QgsProject, QgsVectorLayer

from ..core import labels
from ..core.language import tr

MARK = "ridershed/result"


def add_results(
    project: QgsProject, folder: Path, titles: Mapping[str, str]
) -> dict[str, QgsVectorLayer]:
    """Add those of the files that were written and hold something, the first on top."""
    options = QgsVectorLayer.LayerOptions(project.transformContext())
    options.loadAllStoredStyles = True
    layers: dict[str, QgsVectorLayer] = {}
    for name, title in titles.items():
        if not (folder / name).is_file():
            continue
        layer = QgsVectorLayer(str(folder / name), title, "ogr", options)
        if not layer.featureCount():
            continue
        for index, field in enumerate(layer.fields()):
            if not field.alias() and labels.label(field.name()) != field.name():
                layer.setFieldAlias(index, labels.label(field.name()))
        if "station" in layer.fields().names():
            layer.setDisplayExpression("station")
        project.addMapLayer(layer, addToLegend=False)
        node = _group(project).insertLayer(len(layers), layer)
        node.setCustomProperty(MARK, True)
        node.setItemVisibilityChecked(False)
        node.setExpanded(False)
        layers[name] = layer
    return layers


def is_result(project: QgsProject, layer: QgsMapLayer) -> bool:
    node = project.layerTreeRoot().findLayer(layer)
    return node is not None and bool(node.customProperty(MARK))


def show_only(project: QgsProject, layers: Iterable[QgsMapLayer]) -> None:
    """Show these results and hide the others, which would cover them."""
    shown = {layer.id() for layer in layers}
    for node in project.layerTreeRoot().findLayers():
        if node.customProperty(MARK):
            node.setExpanded(node.layerId() in shown)
            node.setItemVisibilityChecked(False)
            if node.layerId() in shown:
                node.setItemVisibilityCheckedParentRecursive(True)


def remove_layers(project: QgsProject, ids: Iterable[str]) -> None:
    """Remove the layers, but for any with unsaved edits, and the groups that this empties."""
    root = project.layerTreeRoot()
    for layer in map(project.mapLayer, ids):
        if layer is None or layer.isModified():
            continue
        node = root.findLayer(layer)
        group = root if node is None else node.parent()
        project.removeMapLayer(layer)
        if group is not root and not group.children():
            group.parent().removeChildNode(group)


def _group(project: QgsProject) -> QgsLayerTreeGroup:
    root = project.layerTreeRoot()
    for group in root.findGroups(True):
        if group.customProperty(MARK):
            return group
    group = root.insertGroup(0, tr("Ridershed results"))
    group.setCustomProperty(MARK, True)
    return group
