import pytest

from ridershed.tools.headless import start_qgis


@pytest.fixture(scope="session", autouse=True)
def qgis_with_plugin():
    start_qgis()
