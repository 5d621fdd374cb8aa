"""The demo city as files, styled layers and a QGIS project."""
