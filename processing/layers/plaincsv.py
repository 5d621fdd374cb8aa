"""Plain CSV tables, which QGIS misreads if they have a title or are not in UTF-8."""

from collections.abc import Sequence
from pathlib import Path

from qgis.core import QgsVectorLayer

from ...core.flows.plaintables import read_table
from ...core.tables import find_field, missing_field
from .layer import Layer
from .reading import IfPresent, has_only_stored_fields


def is_plain_csv(layer: QgsVectorLayer) -> bool:
    """Whether the file is all there is: no geometry, types, options, filter, edits or joins."""
    path = Path(layer.source())
    return (
        layer.providerType() == "ogr"
        and path.suffix.lower() in (".csv", ".tsv")
        and path.is_file()
        and not path.with_suffix(".csvt").exists()
        and not (layer.isSpatial() or layer.isEditable() or layer.subsetString())
        and has_only_stored_fields(layer)
    )


def read_plain_csv(title: str, layer: QgsVectorLayer, wanted: Sequence[str] | None) -> Layer:
    rows = read_table(Path(layer.source()), title)
    if wanted is None:
        return Layer(title, rows)
    found = {name: find_field(list(rows.columns), name) for name in wanted if name}
    for name, field in found.items():
        if field is None and not isinstance(name, IfPresent):
            raise missing_field(title, name, list(rows.columns))
    return Layer(title, rows[list(dict.fromkeys(filter(None, found.values())))])
