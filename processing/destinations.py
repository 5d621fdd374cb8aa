"""The addresses of layers and files, in the forms that Processing passes them."""

import os
import re
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
)

DATABASE_ADDRESS = re.compile(r"""ogr:dbname='(?P<path>.+?)' +table="(?P<layer>.+?)".*""")
FILE_ADDRESS = re.compile(r"(?P<path>[^|]*)(.*\|layername=(?P<layer>[^|]*))?.*")


def address_of(value: Any, context: QgsProcessingContext) -> str:
    """A destination parameter's value as text."""
    value = value.sink if isinstance(value, QgsProcessingOutputLayerDefinition) else value
    if isinstance(value, QgsProperty):
        value = value.value(context.expressionContext())[0]
    return str(value)


def is_temporary(address: str) -> bool:
    return address.startswith(("TEMPORARY_OUTPUT", "memory:"))


def is_file(address: str) -> bool:
    has_provider = re.match(r"\w{2,}:", address) and not DATABASE_ADDRESS.match(address)
    return not (has_provider or is_temporary(address))


def locate(address: str) -> tuple[Path, str | None]:
    """The file that a source or destination names, and the layer in it, if it names one."""
    parts = DATABASE_ADDRESS.fullmatch(address) or FILE_ADDRESS.match(address)
    return (Path(os.path.realpath(parts["path"])), parts["layer"]) if parts else (Path(), None)


def overwrites(destination: str, source: str) -> bool:
    path, layer = locate(destination)
    source_path, source_layer = locate(source)
    return path == source_path and (layer is None or source_layer in (None, layer))


def temporary_geopackage(value: Any, name: str, context: QgsProcessingContext) -> Any:
    """The same destination, with a file in place of its memory layer."""
    path = QgsProcessingUtils.generateTempFilename(f"{name.lower()}.gpkg", context)
    if not isinstance(value, QgsProcessingOutputLayerDefinition):
        return path
    moved = QgsProcessingOutputLayerDefinition(value)
    moved.sink = QgsProperty.fromValue(path)
    return moved
