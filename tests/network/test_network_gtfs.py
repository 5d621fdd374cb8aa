import zipfile

import pytest
from qgis.core import QgsProcessingException

from ridershed.tests.network.towns import link_set
from ridershed.tests.support import Log, frame, opened, run, shared

# A hundredth of a degree is about 1.1 km.
FEED = {
    "stops.txt": """stop_id,stop_name,stop_lon,stop_lat,location_type,parent_station
A,Alpha,10.00,1,1,
A1,Alpha,10.00,1,0,A
AE,Alpha gate,10.0005,1,2,A
B1,Market Platform 1,10.01,1,,
B2,Market Platform 2,10.0105,1.001,,
C,Cross,10.02,1,1,
C1,Cross,10.02,1,0,C
D,Delta,10.03,1,,
007,Spur,10.02,0.99,,
K,King Street,10.021,1.002,1,
K1,King Street,10.021,1.002,0,K
NA,Market,10.02,1.02,,
BUS,Depot,10.05,1,,
""",
    "routes.txt": """route_id,route_short_name,route_type,route_color
r,Red,1,E31E24
g,Green,401
b,Bus,3
""",
    "trips.txt": """route_id,trip_id
r,local
r,back
r,express
r,branch
g,green
b,bus
""",
    "stop_times.txt": """trip_id,arrival_time,departure_time,stop_id,stop_sequence
local,23:57:00,23:58:00,A1,1
local,24:00:00,24:00:30,B1,2
local,24:07:00,24:09:00,D,10
local,24:03:00,24:03:30,C1,3
back,6:00:00,6:00:00,D,1
back,6:09:00,6:09:00,C1,2
back,6:18:00,6:18:00,B2,3
express,7:00:00,7:00:00,A1,1
express,7:04:00,7:04:00,D,2
branch,8:00:00,8:00:00,B1,1
branch,8:04:00,8:04:00,007,2
green,23:58:00,23:58:00,K1,1
green,00:02:00,00:02:00,NA,2
bus,9:00:00,9:00:00,D,1
bus,9:10:00,9:10:00,BUS,2
""",
    "frequencies.txt": "trip_id,start_time,end_time,headway_secs\nlocal,6:00:00,25:00:00,600\n",
    "transfers.txt": "from_stop_id,to_stop_id,transfer_type\nC1,K1,2\nD,BUS,2\nB1,NA,3\n",
}
MINUTES = {"A B1": 2.5, "B1 C": 3, "C D": 3.5, "007 B1": 4, "C NA": 4}


def imported(folder, edit=lambda name, text: text, inside="", **settings):
    with zipfile.ZipFile(folder / "feed.zip", "w") as archive:
        for name, text in FEED.items():
            if (content := edit(name, text)) is not None:
                archive.writestr(inside + name, content)
    return run("importgtfs", INPUT=folder / "feed.zip", **settings)


def minutes(result):
    links = frame(result["LINKS"])
    return dict(
        zip(links["from_station"] + " " + links["to_station"], links["minutes"], strict=True)
    )


def test_interchanges_branches_expresses_and_times(tmp_path):
    result = imported(tmp_path)
    stations = frame(result["STATIONS"]).set_index("station")["name"].to_dict()
    names = ["Spur", "Alpha", "Market", "Cross", "Delta", "Market"]
    assert stations == dict(zip(["007", "A", "B1", "C", "D", "NA"], names, strict=True))
    assert minutes(result) == MINUTES
    assert frame(result["ENTRANCES"]).values.tolist() == [["A", "AE", "Alpha gate"]]
    aliases = dict(frame(result["ALIASES"]).values)
    assert (aliases["B2"], aliases["K1"], aliases["King Street"]) == ("B1", "C", "C")
    assert "Market" not in aliases


def test_a_feed_saved_untidily_gives_the_same(tmp_path):
    def untidy(name, text):
        header, _, rows = text.partition("\n")
        return f"\ufeff{header.upper()}\n{rows}\n,,\n".replace(",", " , ").replace("\n", "\r\n")

    assert minutes(imported(tmp_path, untidy, inside="city/")) == MINUTES


@pytest.mark.parametrize("chosen", ["", "trips.txt"])
def test_a_folder_is_read_whole_or_through_any_of_its_files(tmp_path, chosen):
    for name, text in FEED.items():
        (tmp_path / name).write_text(text)
    assert minutes(run("importgtfs", INPUT=tmp_path / chosen)) == MINUTES


def test_untimed_calls_share_the_time_by_distance(tmp_path):
    times = minutes(imported(tmp_path, lambda _, text: text.replace("24:03:00,24:03:30", ",")))
    assert times["B1 C"] + times["C D"] == pytest.approx(6.5)
    assert times["B1 C"] == pytest.approx(3.4, abs=0.1)


def test_a_loop_keeps_its_closing_link(tmp_path):
    loop = "".join(f"green,,,{stop},{at}\n" for at, stop in enumerate(["A1", "K1"], 3))
    result = imported(tmp_path, lambda name, text: text + loop * (name == "stop_times.txt"))
    green = {link[:2] for link in link_set(result["LINKS"]) if link[2] == "Green"}
    assert green == {("C", "NA"), ("A", "NA"), ("A", "C")}


def test_lines_take_their_own_colours(tmp_path):
    links = opened(imported(tmp_path, LINKS=tmp_path / "links.gpkg")["LINKS"])
    colours = {c.value(): c.symbol().color().name() for c in links.renderer().categories()}
    assert colours["Red"] == "#e31e24" != colours["Green"]


def test_route_types_can_be_chosen(tmp_path):
    result = imported(tmp_path, ROUTE_TYPES="3")
    assert minutes(result) == {"BUS D": 10}
    assert frame(result["ENTRANCES"]).empty


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda name, text: None if name == "trips.txt" else text, "needs a trips.txt"),
        (lambda name, text: None if name == "stops.txt" else text, "0 files named stops.txt"),
        (lambda _, text: text.replace(",", ";"), "separated by commas"),
        (lambda _, text: text.replace("Alpha", "É").encode("cp1252"), "stops.txt.*UTF-8"),
        (lambda _, text: text.replace("7:04:00,D", "noon,D"), "departure_time.*'noon'"),
        (lambda _, text: text.replace("D,Delta", "E,Delta"), "stops.txt lacks: D"),
        (lambda _, text: text.replace("10.03,1", ","), "no location: D"),
        (lambda _, text: text.replace("BUS,Depot", "D,Depot"), "repeated ids: 'D'"),
        (lambda _, text: text.replace("Red,1", "Red,3").replace("401", "3"), "types are: 3"),
    ],
)
def test_a_bad_feed_is_named(tmp_path, edit, message):
    with pytest.raises(QgsProcessingException, match=message):
        imported(tmp_path, edit)


@pytest.mark.parametrize(("city", "count", "entrances"), [("hyderabad", 57, 531), ("cairo", 61, 0)])
def test_real_feeds_give_one_connected_network(city, count, entrances):
    feed = run("importgtfs", INPUT=shared(f"gtfs/{city}.zip"))
    assert len(frame(feed["STATIONS"])) == count
    assert len(frame(feed["ENTRANCES"])) == entrances
    assert frame(feed["LINKS"])["minutes"].between(1, 6).all()
    pairs = frame(run("network", INPUT=feed["STATIONS"], LINKS=feed["LINKS"])["PAIRS"])
    assert pairs["minutes"].notna().all()
    assert pairs["transfers"].max() == 2


def test_stations_a_walk_apart_are_named_and_can_be_merged():
    log = Log()
    run("importgtfs", log, INPUT=shared("gtfs/hyderabad.zip"))
    assert "JBS Parade Ground / Parade Ground" in log.text
    merged = run("importgtfs", INPUT=shared("gtfs/hyderabad.zip"), MERGE_WITHIN=250)
    assert len(frame(merged["STATIONS"])) == 56
