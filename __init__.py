"""Ridershed: explain and forecast metro ridership in QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    # Imported here so that `core` can be used without QGIS.
    from .plugin import RidershedPlugin

    return RidershedPlugin(iface)
