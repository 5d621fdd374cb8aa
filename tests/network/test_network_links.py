from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException

from ridershed.tests.network import towns
from ridershed.tests.support import Log, layer, run

STOPS = {"Route": ["R"] * 4, "Stop Sequence": ["10", "2", "1", "11"], "站名": list("cbaa")}
FORK = {"a": (0, 0), "b": (1000, 0), "c": (3000, 600), "d": (3000, -600)}
SQUARE = {"a": (1000, 0), "b": (2000, 1000), "c": (1000, 2000), "d": (0, 1000)}
ROW = {"a": (0, 30), "b": (1000, -120), "c": (2000, 60), "d": (3050, 0)}
RING = [(0, 0), (2000, 0), (2000, 2000), (0, 2000), (0, 0)]


def test_a_list_is_read_by_usual_names_in_numeric_order():
    links = run("linksfromsequence", INPUT=layer(STOPS))["OUTPUT"]
    assert towns.link_set(links) == {("a", "b", "R"), ("b", "c", "R"), ("a", "c", "R")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Stop Sequence": ["1", "2", "2", "3"]}, "several stations at number 2: b, a"),
        ({"Stop Sequence": ["1", None, "2", "3"]}, "empty in these rows: 2"),
        ({"Stop Sequence": ["1", "x", "2", "3"]}, "must hold numbers"),
        ({"Route": ["R", None, None, "R"]}, "'Route'.*rows: 2, 3"),
        ({"Route": list("PQRS")}, "No line .* has two stations"),
    ],
)
def test_a_bad_list_is_named(change, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("linksfromsequence", INPUT=layer(STOPS | change))


def test_an_unrecognised_field_is_asked_for():
    with pytest.raises(QgsProcessingException, match="Choose the LINE field"):
        run("linksfromsequence", INPUT=layer(pd.DataFrame(STOPS).rename(columns={"Route": "x"})))


def traced(places, pieces, names=None, log=None):
    shapes = [shapely.LineString(np.array(piece) + towns.ORIGIN) for piece in pieces]
    lines = layer({"name": names or ["R"] * len(pieces)}, shapes, towns.CRS)
    return towns.link_set(
        run("linksfromlines", log, INPUT=towns.stations(places), LINES=lines)["OUTPUT"]
    )


@pytest.mark.parametrize(
    ("places", "pieces", "expected"),
    [
        pytest.param(ROW, [[(0, 0), (3000, 0)]], "ab bc cd", id="stations off the line"),
        pytest.param(
            ROW, [[(3000, 0), (1530, 0)], [(0, 0), (1500, 0)]], "ab bc cd", id="gap, reversed"
        ),
        pytest.param(
            ROW, [[(0, 0), (3000, 0)], [(3000, 15), (0, 15)]], "ab bc cd", id="double track"
        ),
        pytest.param(ROW, [[(0, 0), (3000, 0), (0, 5)]], "ab bc cd", id="out and back"),
        pytest.param(ROW, [[(0, 0), (3000, 0)]] * 2, "ab bc cd", id="drawn twice"),
        pytest.param(SQUARE, [RING], "ab bc cd ad", id="loop"),
        pytest.param(SQUARE, [[*RING[:-1], (0, 20)]], "ab bc cd ad", id="loop not quite closed"),
        pytest.param(SQUARE, [[*RING[:-1], (0, 900)]], "ab bc cd", id="horseshoe"),
        pytest.param(
            FORK,
            [[(0, 0), (1500, 0)], [(1500, 0), (3000, 600)], [(3000, -600), (1500, 0)]],
            "ab bc bd",
            id="fork between stations",
        ),
        pytest.param(
            FORK,
            [[(0, 0), (1500, 0), (3000, 600)], [(1490, -10), (3000, -600)]],
            "ab bc bd",
            id="branch from mid-line",
        ),
        pytest.param(
            FORK,
            [[(0, 0), (1500, 0), (3000, 600)], [(0, 0), (1500, 0), (3000, -600)]],
            "ab bc bd",
            id="each branch drawn whole",
        ),
        pytest.param(
            FORK,
            [[(0, 0), (1000, 0), (3000, 600), (3000, -600), (1000, 0)]],
            "ab bc cd bd",
            id="loop at the end",
        ),
        pytest.param(
            {"a": (0, 0), "b": (2000, 0), "c": (1000, 1000), "d": (1000, -1000)},
            [[(0, 0), (2000, 0), (1000, 1000), (1000, -1000)]],
            "ab bc cd",
            id="crosses itself",
        ),
    ],
)
def test_drawn_lines(places, pieces, expected):
    assert traced(places, pieces) == {(*pair, "R") for pair in expected.split()}


def test_passing_lines_far_stations_and_gaps_are_reported():
    places = {"a": (0, 0), "b": (1000, 0), "c": (2000, 0), "d": (1150, 900), "e": (1150, -900)}
    places |= {"far": (0, 700), "f": (4000, 0), "g": (5000, 0)}
    pieces = [[(0, 0), (2000, 0)], [(4000, 0), (5000, 0)], [(1150, 900), (1150, -900)]]
    log = Log()
    links = traced(places, pieces, ["R", "R", "B"], log)
    assert links == {("a", "b", "R"), ("b", "c", "R"), ("f", "g", "R"), ("d", "e", "B")}
    for words in ["far (700 m)", "B / b (150 m)", "do not meet: R."]:
        assert words in log.text


@pytest.mark.parametrize("seed", range(10))
def test_a_winding_line_cut_at_random_gives_its_stations_in_order(seed):
    random = np.random.default_rng(seed)
    heading = np.cumsum(random.normal(0, 0.2, 100)).clip(-1.4, 1.4)
    path = np.cumsum(100 * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
    places = {f"s{at:02}": path[at] + random.normal(0, 25, 2) for at in range(0, 100, 9)}
    cuts = [0, *sorted(random.choice(np.arange(1, 99), 15, replace=False)), 99]
    pieces = [
        path[start : end + 1][:: random.choice([1, -1])] + random.normal(0, 4, 2)
        for start, end in pairwise(cuts)
    ]
    assert traced(places, pieces) == {(*pair, "R") for pair in pairwise(places)}


def test_lines_elsewhere_point_at_the_crs():
    with pytest.raises(QgsProcessingException, match="CRS"):
        traced(ROW, [[(0, 9000), (3000, 9000)]])


def test_a_station_can_say_which_lines_stop():
    stations = layer(
        {"station": list("abc"), "stops": ["slow; Fast", "Slow", None]},
        shapely.points([(0, 0), (0.01, 0), (0.02, 0)]),
    )
    lines = {"line": ["Slow", "Fast"]}
    inputs = {"INPUT": stations, "STATION_LINES": "stops"}
    track = [shapely.LineString([(0, 0), (0.02, 0)])] * 2
    links = run("linksfromlines", LINES=layer(lines, track), **inputs)["OUTPUT"]
    assert towns.link_set(links) == {("a", "b", "Slow"), ("b", "c", "Slow"), ("a", "c", "Fast")}
    with pytest.raises(QgsProcessingException, match="'a' lists line 'Fast'"):
        run("linksfromlines", LINES=layer({"line": ["Slow", "Quick"]}, track), **inputs)
