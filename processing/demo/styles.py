"""How each layer of the demo city looks: a quiet base map under a bold metro."""

from collections.abc import Mapping

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...core import labels, palette
from ...core.language import tr
from ..styles.delivery import Style
from ..styles.symbols import graduated

LAND = "#e6eedb"
TOWN = "#e9e3da"
WATER = "#b4d3e4"
PARK = "#bfdcae"
PLANNED = "#7b2d8e"
WHITE = "#ffffff"
LINE_COLOURS = (palette.BLUE, palette.ORANGE, palette.GREEN, palette.VERMILION, palette.PINK)
MINOR_LABELS_FROM_SCALE = 80_000


def demo_styles() -> dict[str, Style]:
    """The style of each layer that has a geometry, by its name in the GeoPackage."""
    entrances = _single(_marker(palette.INK, 1.5, "triangle"))
    return {
        "stations": _stations,
        "line_shapes": _lines,
        "entrances": entrances,
        "pois": _pois,
        "population": _population,
        "buildings": _buildings,
        "roads": _roads,
        "bus_stops": _single(_marker(palette.BLUE, 1.4, "square")),
        "bus_routes": _single(_line(palette.SKY, 0.4)),
        "bike_docks": _single(_marker(palette.GREEN, 1.6, "diamond")),
        "prices": _prices,
        "built_up": _single(_fill(TOWN)),
        "parks": _single(_fill(PARK)),
        "water": _single(_fill(WATER, outline_style="solid", outline_color="#93bcd3")),
        "plan_stations": _planned_stations,
        "plan_extension": _single(_line(PLANNED, 0.9, line_style="dot")),
        "plan_entrances": entrances,
        "plan_rezoning": _single(
            _fill("123,45,142,45", outline_style="dash", outline_color=PLANNED)
        ),
        "plan_pois": _pois,
        "plan_population": _population,
    }


def _stations(layer: QgsVectorLayer) -> None:
    """Interchanges and termini stand out, and keep their names when zoomed out."""
    kinds = {
        "interchange": (tr("Interchange"), _marker(WHITE, 3.1, outline=palette.INK, edge=0.55)),
        "terminus": (tr("Terminus"), _marker(palette.INK, 2.4, edge=0.3)),
        "stop": (tr("Station"), _marker(WHITE, 1.8, outline=palette.INK, edge=0.3)),
    }
    _categorise(layer, "kind", kinds)
    names = f"if(kind != 'stop' or @map_scale < {MINOR_LABELS_FROM_SCALE}, name, NULL)"
    _label(layer, names, palette.INK)


def _planned_stations(layer: QgsVectorLayer) -> None:
    kinds = {
        "extension": (tr("Extension"), _marker(WHITE, 2.4, outline=PLANNED, edge=0.6)),
        "infill": (tr("Infill station"), _marker(PLANNED, 3.4, "diamond", edge=0.3)),
    }
    _categorise(layer, "status", kinds)
    _label(layer, "name", PLANNED)


def _lines(layer: QgsVectorLayer) -> None:
    names = sorted(layer.uniqueValues(layer.fields().indexOf("line")))
    symbols = {
        name: (name, _cased(_line(colour, 1.1), _line(WHITE, 1.7)))
        for name, colour in zip(names, LINE_COLOURS, strict=True)
    }
    _categorise(layer, "line", symbols)
    obstacle = QgsPalLayerSettings()
    obstacle.drawLabels = False
    obstacle.obstacleSettings().setFactor(0.5)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(obstacle))
    layer.setLabelsEnabled(True)


def _roads(layer: QgsVectorLayer) -> None:
    kinds = {
        "highway": (tr("Highway"), _cased(_road("#fbe3a6", 26, 0.5), _road("#d9b877", 32, 0.75))),
        "avenue": (tr("Avenue"), _cased(_road(WHITE, 18, 0.44), _road("#bdb5a8", 24, 0.66))),
        "street": (tr("Street"), _road(WHITE, 10, 0.1)),
        "lane": (tr("Country lane"), _road("#fbfcf6", 8, 0.26)),
    }
    # Symbol levels let the roads' fills run through junctions, over every casing.
    for rank, (_, symbol) in enumerate(reversed(kinds.values()), start=1):
        symbol.symbolLayer(symbol.symbolLayerCount() - 1).setRenderingPass(rank)
    _categorise(layer, "kind", kinds)
    layer.renderer().setUsingSymbolLevels(True)


def _buildings(layer: QgsVectorLayer) -> None:
    uses = {
        "homes": (tr("Homes"), _fill("#cfc1b1")),
        "business": (tr("Offices and shops"), _fill("#dfae9a")),
        "industry": (tr("Industry"), _fill("#b9b3c9")),
    }
    taller_is_darker = QgsProperty.fromExpression("darker(@value, 96 + min(floors, 30) * 1.5)")
    for _, symbol in uses.values():
        fill = symbol.symbolLayer(0)
        fill.setDataDefinedProperty(QgsSymbolLayer.Property.FillColor, taller_is_darker)
    _categorise(layer, "use", uses)


def _pois(layer: QgsVectorLayer) -> None:
    kinds = sorted(layer.uniqueValues(layer.fields().indexOf("category")))
    symbols = {
        kind: (labels.title(f"poi_{kind}"), _marker(colour, 0.9, edge=0))
        for kind, colour in zip(kinds, palette.SERIES, strict=True)
    }
    _categorise(layer, "category", symbols)


def _population(layer: QgsVectorLayer) -> None:
    graduated(layer, "residents", [100, 300, 600, 1200], [_fill(c) for c in palette.SEQUENTIAL])
    layer.setOpacity(0.7)


def _prices(layer: QgsVectorLayer) -> None:
    symbols = [_marker(colour, 1.4, edge=0) for colour in palette.SEQUENTIAL]
    graduated(layer, "price", [2500, 3000, 3750, 5000], symbols)


def _single(symbol: QgsSymbol) -> Style:
    return lambda layer: layer.setRenderer(QgsSingleSymbolRenderer(symbol.clone()))


def _categorise(
    layer: QgsVectorLayer, field: str, classes: Mapping[str, tuple[str, QgsSymbol]]
) -> None:
    categories = [
        QgsRendererCategory(value, symbol, title) for value, (title, symbol) in classes.items()
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))


def _label(layer: QgsVectorLayer, expression: str, colour: str) -> None:
    text = QgsTextFormat()
    text.setSize(8.5)
    text.setColor(QColor(colour))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.7)
    text.buffer().setOpacity(0.85)
    settings = QgsPalLayerSettings()
    settings.setFormat(text)
    settings.fieldName, settings.isExpression = expression, True
    settings.placement = Qgis.LabelPlacement.OrderedPositionsAroundPoint
    settings.offsetType = Qgis.LabelOffsetType.FromSymbolBounds
    settings.dist = 0.3
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def _marker(
    colour: str, size: float, shape: str = "circle", outline: str = WHITE, edge: float = 0.15
) -> QgsSymbol:
    return QgsMarkerSymbol.createSimple(
        {
            "name": shape,
            "color": colour,
            "size": str(size),
            "outline_color": outline,
            "outline_width": str(edge),
            "outline_style": "solid" if edge else "no",
        }
    )


def _fill(colour: str, **more: str) -> QgsSymbol:
    return QgsFillSymbol.createSimple({"color": colour, "outline_style": "no", **more})


def _line(colour: str, width: float, **more: str) -> QgsSymbol:
    round_ends = {"capstyle": "round", "joinstyle": "round"}
    return QgsLineSymbol.createSimple({"color": colour, "width": str(width), **round_ends, **more})


def _road(colour: str, metres: float, least_mm: float) -> QgsSymbol:
    """As wide as on the ground, but never too thin to see."""
    limits = f"3x:0,0,1,{least_mm},0,0"
    return _line(
        colour, metres, line_width_unit="RenderMetersInMapUnits", width_map_unit_scale=limits
    )


def _cased(line: QgsSymbol, casing: QgsSymbol) -> QgsSymbol:
    line.insertSymbolLayer(0, casing.symbolLayer(0).clone())
    return line
