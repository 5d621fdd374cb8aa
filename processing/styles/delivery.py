"""Give an output layer its aliases and style: inside its GeoPackage, and when QGIS loads it."""

from collections import deque
from collections.abc import Callable

from osgeo import gdal
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
)

from ...core import labels

Style = Callable[[QgsVectorLayer], None]

# QGIS holds no Python reference to a post-processor, and a batch run makes many.
_post_processors: deque["_Dresser"] = deque(maxlen=1000)


def deliver_style(destination: str, style: Style | None, context: QgsProcessingContext) -> None:
    if context.willLoadLayerOnCompletion(destination):
        _post_processors.append(_Dresser(style))
        context.layerToLoadOnCompletionDetails(destination).setPostProcessor(_post_processors[-1])
    if style and destination.partition("|")[0].lower().endswith(".gpkg"):
        _store_in_geopackage(destination, style)


def dress(layer: QgsVectorLayer, style: Style | None) -> None:
    for index, name in enumerate(layer.fields().names()):
        if labels.label(name) != name:
            layer.setFieldAlias(index, labels.label(name))
    if style and layer.isSpatial():
        style(layer)


def _store_in_geopackage(destination: str, style: Style) -> None:
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(destination, "output", "ogr", options)
    if not layer.isSpatial():
        return
    dress(layer, style)
    styles = layer.styleManager()
    default = styles.currentStyle()
    save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)  # new in 3.44
    # GDAL warns of each name over 30 characters, although SQLite stores it whole.
    with gdal.quiet_errors():
        for name in styles.styles():
            styles.setCurrentStyle(name)
            save(name, "", name == default, "")


class _Dresser(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: Style | None) -> None:
        super().__init__()
        self.style = style

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        dress(layer, self.style)
        layer.triggerRepaint()
