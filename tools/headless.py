"""QGIS without a desktop, for the demo, the tests and the benchmarks."""

import atexit
import functools
import os
import sys
from pathlib import Path

from qgis.core import QgsApplication

from ..plugin import RidershedPlugin


@functools.cache
def start_qgis() -> tuple[QgsApplication, RidershedPlugin]:
    """Start QGIS once, with Processing and the plugin loaded."""
    profile = Path(os.environ["QGIS_CUSTOM_CONFIG_PATH"]) / "profiles" / "default"
    application = QgsApplication([os.fsencode(sys.argv[0])], True, str(profile))
    application.initQgis()
    atexit.register(application.exitQgis)

    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = RidershedPlugin(None)
    plugin.initProcessing()
    return application, plugin
