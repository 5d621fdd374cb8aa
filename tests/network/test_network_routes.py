import networkx as nx
import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException, QgsProcessingOutputLayerDefinition

from ridershed.tests.network import towns
from ridershed.tests.support import Log, frame, layer, opened, run

ROW = {"a": (0, 0), "b": (1000, 0), "c": (3000, 0), "d": (3000, 2000)}


@pytest.mark.parametrize("seed", range(6))
def test_centralities_match_networkx(seed):
    places, rows = towns.random_town(seed, side=6)
    result = run("network", INPUT=towns.stations(places), LINKS=towns.links(rows))
    ours = frame(result["OUTPUT"]).set_index("station")
    metres = towns.ground_metres(places)
    graph = nx.Graph([(a, b, {"km": metres(a, b) / 1000}) for a, b, *_ in rows])
    for column, expected in {
        "degree": dict(graph.degree),
        "closeness": nx.closeness_centrality(graph),
        "closeness_km": nx.closeness_centrality(graph, distance="km"),
        "betweenness": nx.betweenness_centrality(graph),
    }.items():
        assert ours[column].to_dict() == pytest.approx(expected, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_pairs_match_an_independent_router(seed):
    places, rows = towns.random_town(seed)
    best = dict(nx.all_pairs_dijkstra_path_length(towns.platform_graph(places, rows, 2)))
    for (origin, destination), pair in towns.pairs(places, rows, TRANSFER=2).iterrows():
        if destination not in best[origin]:
            assert pair.isna().all()
            continue
        minutes, rest = divmod(best[origin][destination], 10**12)
        boardings, metres = divmod(rest, 10**8)
        assert pair.tolist() == [metres / 1000, minutes - 2, boardings - 1]


@pytest.mark.parametrize("seed", range(4))
def test_reordering_and_an_untimed_extension_change_no_pair(seed):
    places, rows = towns.random_town(seed)
    rows = [(a, b, line, np.nan if at % 4 == 0 else m) for at, (a, b, line, m) in enumerate(rows)]
    before = towns.pairs(places, rows)
    end, _, line, _ = rows[0]
    plan = {"A new": (-9000, -7000), **dict(reversed(places.items())), "A far": (-30000, 0)}
    turned = [(b, a, line, minutes) for a, b, line, minutes in reversed(rows)]
    after = towns.pairs(plan, [(end, "A new", line, np.nan), ("A new", "A far", "A", 1), *turned])
    pd.testing.assert_frame_equal(after.loc[before.index], before, check_exact=True)


def test_time_includes_dwell_and_transfers():
    rows = [("a", "b", "Red", 2.37), ("b", "c", "red", None), ("c", "d", "Blue", 3)]
    minutes = towns.pairs(ROW, rows, SPEED=60, DWELL=1, TRANSFER=4)["minutes"]
    assert minutes["a", "b"] == 2.37
    assert minutes["d", "a"] == pytest.approx(3 + 4 + (2 + 1) + 2.37, abs=0.005)


def test_each_direction_keeps_its_own_minutes():
    rows = [("a", "b", "1", 2), ("b", "a", "1", 3), ("b", "c", "1", None), ("c", "b", "1", 7)]
    minutes = towns.pairs(ROW, rows)["minutes"]
    assert (minutes["a", "c"], minutes["c", "a"]) == (9, 10)


def test_a_disconnected_network_is_named_and_null():
    places = {**ROW, "e": (0, 5000), "f": (0, 9000)}
    rows, log = [("a", "b", "1", 2), ("b", "c", "1", 4), ("d", "e", "2", 1)], Log()
    result = run("network", log, INPUT=towns.stations(places), LINKS=towns.links(rows))
    stations = frame(result["OUTPUT"]).set_index("station")
    assert "3 parts: [a, b, c], [d, e], [f]" in log.text
    assert stations["mean_minutes"].dropna().to_dict() == {"a": 4, "b": 3, "c": 5}
    assert stations["closeness"]["d"] < stations["closeness"]["a"]
    assert np.isnan(stations["closeness"]["f"])
    assert frame(result["PAIRS"]).notna().sum().tolist() == [30, 30, 8, 8, 8]


def test_a_second_run_replaces_its_columns(tmp_path):
    rows = towns.links([("a", "b"), ("b", "c"), ("c", "d")])
    first = run("network", INPUT=towns.stations(ROW), LINKS=rows)["OUTPUT"]
    second = run("network", INPUT=first, LINKS=rows, PAIRS=tmp_path / "pairs.csv")
    pd.testing.assert_frame_equal(frame(second["OUTPUT"]), frame(first))
    assert pd.read_csv(second["PAIRS"])["transfers"].tolist() == [0] * 12


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "x", "1")], "not in field 'station'.*: x"),
        ([("a", "b", "1"), ("b", None, "1")], "'to_station'.*rows: 2"),
        ([("a", "b", "1", -1.0)], "'minutes'.*rows: 1"),
        ([("a", "a", "1")], "has no links"),
    ],
)
def test_bad_links_are_named(rows, message):
    with pytest.raises(QgsProcessingException, match=message):
        towns.pairs(ROW, rows)


def test_a_misplaced_station_is_named():
    with pytest.raises(QgsProcessingException, match=r"middle of the network: d\."):
        towns.pairs({**ROW, "d": (0, 4e6)}, [("a", "d", "1")])


@pytest.mark.parametrize("seed", range(4))
def test_loads_follow_the_routes_of_the_pairs(seed):
    places, rows = towns.random_town(seed)
    pairs = towns.pairs(places, rows)
    flows = pairs.reset_index().assign(am=np.random.default_rng(seed).poisson(3, len(pairs)) / 2)
    flows = flows.assign(am_change=flows["am"] - 2, am_low80=1.0, remark="x")
    result = run(
        "linkloads", INPUT=towns.stations(places), LINKS=towns.links(rows), FLOWS=layer(flows)
    )
    loads = frame(result["OUTPUT"]).set_index(["from_station", "to_station", "line"])

    graph, expected = towns.platform_graph(places, rows), dict.fromkeys(loads.index, 0.0)
    for flow in flows.dropna().itertuples():
        paths = list(nx.all_shortest_paths(graph, flow.origin, flow.destination, "weight"))
        for start, end in (step for path in paths for step in nx.utils.pairwise(path)):
            if isinstance(start, tuple) and isinstance(end, tuple):
                expected[start[0], end[0], start[1]] += flow.am / len(paths)
    assert loads["am"].to_dict() == pytest.approx(expected)
    assert result["PASSENGER_KM"] == pytest.approx((flows["am"] * flows["km"]).sum())
    change = (flows["am_change"] * flows["km"]).sum()
    assert loads["am_change_passenger_km"].sum() == pytest.approx(change)
    assert len(loads.columns) == 6


def test_flows_that_load_nothing_are_counted():
    flows = {"origin": list("aaab"), "destination": list("adca"), "am": [5, 7, 2, None]}
    inputs = {"INPUT": towns.stations(ROW), "LINKS": towns.links([("a", "b"), ("b", "c")])}
    log = Log()
    loads = frame(run("linkloads", log, FLOWS=layer(flows), **inputs)["OUTPUT"])
    assert loads["am"].tolist() == [2, 0, 2, 0]
    assert "one station, and load no link: am = 5" in log.text
    assert "no route, and load no link: am = 7" in log.text
    assert "left out of the loads: am = 1" in log.text
    with pytest.raises(QgsProcessingException, match=r"Flows.*: z\."):
        run("linkloads", FLOWS=layer({**flows, "origin": list("aaaz")}), **inputs)


@pytest.mark.parametrize("wrap", [str, QgsProcessingOutputLayerDefinition])
def test_many_temporary_pairs_go_to_a_file(monkeypatch, wrap):
    monkeypatch.setattr("ridershed.processing.outputs.MOST_CELLS_IN_MEMORY", 3)
    inputs = {"INPUT": towns.stations(ROW), "LINKS": towns.links([("a", "b")])}
    pairs = opened(run("network", PAIRS=wrap("TEMPORARY_OUTPUT"), **inputs)["PAIRS"])
    assert (pairs.providerType(), pairs.featureCount()) == ("ogr", 12)
