"""The steps that let one model take any kind of fare file and rail network."""

import pytest
from qgis.core import QgsProcessingException

from ridershed.tests.support import Log, frame, layer, run

RECORDS = {
    "trips": "origin,destination,entry_time\nA,B,2025-03-03 07:10\nA,B,2025-03-03 08:10\n",
    "taps": "card,station,time,direction\n1,A,2025-03-03 07:10,in\n1,B,2025-03-03 07:30,out\n"
    "2,A,2025-03-03 08:10,in\n2,B,2025-03-03 08:30,out\n",
    "flows": "origin,destination,time,trips\nA,B,2025-03-03 07:00,2\nB,A,2025-03-03 08:00,0\n",
}


def morning_flow(tmp_path, text, **options):
    (tmp_path / "fares.csv").write_text(text)
    flows = frame(run("anyflows", INPUT=tmp_path / "fares.csv", **options)["OUTPUT"])
    return flows.set_index(["origin", "destination"]).loc[("A", "B"), "am"]


@pytest.mark.parametrize("kind", RECORDS)
def test_the_header_chooses_the_importer(tmp_path, kind):
    assert morning_flow(tmp_path, RECORDS[kind]) == 1


def test_named_columns_choose_the_importer_where_the_header_cannot(tmp_path):
    text = RECORDS["trips"].replace("origin,destination,entry_time", "von,nach,wann")
    with pytest.raises(QgsProcessingException, match="Choose FARE_TYPE"):
        morning_flow(tmp_path, text)
    assert morning_flow(tmp_path, text, ORIGIN="von", DESTINATION="nach", ENTRY_TIME="wann") == 1


def test_the_three_kinds_of_rail_network_give_the_same_links(today):
    def links(source):
        output = run("anylinks", INPUT=today["STATIONS"], LINKS=source)["OUTPUT"]
        rows = frame(output)[["from_station", "to_station", "line"]].values
        return output, {frozenset(row) for row in rows}

    table, from_list = links(today["LINKS"])
    assert len(from_list) == len(frame(today["LINKS"])) - 5
    assert links(table)[1] == from_list
    assert links(today["LINKS"].replace("=lines", "=line_shapes"))[1] == from_list
    with pytest.raises(QgsProcessingException, match=r"not a links table.*category"):
        links(today["POIS"])


def test_targets_are_named_one_by_one():
    fields = ["am_in", "am_out", "am_total", "pm_in"]
    stations = layer({"name": ["A", "B"], **{field: [1.0, 2.0] for field in fields}})
    found = run("choosetargets", INPUT=stations)
    assert [found[f"TARGET_{number}"] for number in (1, 2, 3)] == fields[:3]
    assert run("choosetargets", INPUT=stations, TARGETS="PM_IN") == dict.fromkeys(
        ["ALL", "TARGET_1"], "pm_in"
    )
    run("choosetargets", log := Log(), INPUT=stations, TARGETS=";".join(fields))
    assert "these: pm_in" in log.text
