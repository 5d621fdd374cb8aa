"""The Processing provider: thin algorithms between QGIS layers and `core`."""
