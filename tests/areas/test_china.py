"""GCJ-02 and BD-09 back to WGS 84."""

import numpy as np
import pytest
import shapely
from qgis.core import QgsProcessingException

from ridershed.core.areas.china import bd09_of_gcj02, gcj02_of_wgs84, to_wgs84
from ridershed.core.progress import Progress
from ridershed.tests.support import Log, frame, layer, run, shapes

# The example that the coordtransform library publishes, for the point 116.404, 39.915.
BEIJING = (116.404, 39.915)
PUBLISHED_GCJ02 = (116.41024449916938, 39.91640428150164)
PUBLISHED_BD09 = (116.41036949371029, 39.92133699351021)


def test_the_offsets_match_published_values():
    np.testing.assert_allclose(gcj02_of_wgs84(np.array([BEIJING]))[0], PUBLISHED_GCJ02, 0, 1e-10)
    np.testing.assert_allclose(bd09_of_gcj02(np.array([BEIJING]))[0], PUBLISHED_BD09, 0, 1e-10)


@pytest.mark.parametrize("source", ["gcj02", "bd09"])
def test_the_way_back_is_within_a_millimetre_all_over_china(source):
    true = np.random.default_rng(0).uniform((74, 18), (135, 53), (20_000, 2))
    offset = gcj02_of_wgs84(true) if source == "gcj02" else bd09_of_gcj02(gcj02_of_wgs84(true))
    assert np.abs(to_wgs84(offset, source, "", Progress()) - true).max() * 111_000 < 1e-3


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:4490", ""])
def test_a_layer_keeps_its_fields_heights_and_places_abroad(crs):
    log = Log()
    lines = [shapely.LineString([(*PUBLISHED_GCJ02, 7), (2, 48, 9)]), None]
    output = run("convertcoordinates", log, INPUT=layer({"n": [*"ab"]}, lines, crs))["OUTPUT"]
    corners = shapely.get_coordinates(shapes(output), include_z=True)
    np.testing.assert_allclose(corners, [(*BEIJING, 7), (2, 48, 9)], 0, 1e-8)
    assert output.crs().authid() == "EPSG:4326"
    assert list(frame(output)["n"]) == ["a", "b"]
    assert "outside China" in log.text


def test_a_layer_with_nothing_in_china_is_refused():
    with pytest.raises(QgsProcessingException, match="nothing in China"):
        run("convertcoordinates", INPUT=layer({"n": [1]}, [shapely.Point(2, 48)]))
