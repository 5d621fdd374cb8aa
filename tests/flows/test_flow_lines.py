import pytest
import shapely
from qgis.core import QgsProcessingException, QgsVectorLayer

from ridershed.tests.flows.fares import write
from ridershed.tests.support import Log, frame, layer, opened, run, shapes

POINTS = [shapely.Point(500_000 + 4000 * at, 5_000_000) for at in range(3)]
FLOWS = {"origin": list("ABACAX"), "destination": list("BACAAA"), "am": [90, 9, 30, 0, 5, 1]}


def draw(flows, log=None, **parameters):
    stations = layer({"name": list("ABC")}, POINTS, "EPSG:32633")
    return run("flowlines", log, INPUT=stations, FLOWS=flows, **parameters)["OUTPUT"]


def width_and_colour(lines, value):
    symbol = lines.renderer().symbolForValue(value)
    top = symbol.symbolLayer(0)
    return top.arrowWidth() if hasattr(top, "arrowWidth") else top.width(), symbol.color()


def test_lines_run_from_origin_to_destination_and_bend_right(tmp_path):
    log = Log()
    lines = opened(draw(layer(FLOWS), log, OUTPUT=tmp_path / "lines.gpkg"))
    assert list(frame(lines)["am"]) == [9, 30, 90]
    back, _, out = map(shapely.get_coordinates, shapes(lines))
    assert out[[0, -1]] == pytest.approx(shapely.get_coordinates(POINTS[:2]), abs=0.01)
    assert out[:, 1].mean() < 5_000_000 - 100 < 5_000_000 + 100 < back[:, 1].mean()
    assert width_and_colour(lines, 90)[0] > 3 * width_and_colour(lines, 9)[0]
    assert "not among the stations: X" in log.text


def test_losses_are_blue_and_gains_red(tmp_path):
    flows = layer(FLOWS | {"change": [-40.0, 40.0, 2.0, None, 0.0, 0.0]})
    lines = opened(draw(flows, TARGET="change", OUTPUT=tmp_path / "lines.gpkg"))
    loss, gain = (width_and_colour(lines, value)[1] for value in (-40, 40))
    assert loss.blue() > loss.red()
    assert gain.red() > gain.blue()


def test_flows_that_match_no_station_are_refused():
    with pytest.raises(QgsProcessingException, match="station id"):
        draw(layer({"origin": ["X"], "destination": ["Y"], "am": [1]}))


def test_a_csv_table_is_read_as_a_spreadsheet_saves_it(tmp_path):
    text = "Flows in July\n\nOrigin;Destination;am\nA;B;1,5\n;;\nB;C;20\n"
    path = write(tmp_path, text, encoding="utf-16")
    assert list(frame(draw(path))["am"]) == [1.5, 20]


def test_a_filter_on_a_csv_table_is_respected(tmp_path):
    flows = QgsVectorLayer(str(write(tmp_path, "origin,destination,am\nA,B,1\nB,C,2\n")))
    flows.setSubsetString("origin = 'B'")
    assert list(frame(draw(flows, TARGET="am"))["am"]) == [2]
