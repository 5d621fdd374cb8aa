"""Cleaning, days, periods and stations."""

import html
import re
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest
import shapely
from qgis.core import QgsProcessingException

from ridershed.core.flows.matching import NO_STATION, UNMATCHED, match_stations
from ridershed.core.progress import Progress
from ridershed.tests.flows.fares import FLOWS, HEADER, TRIPS, Run, write
from ridershed.tests.support import frame, layer

DIRT = [
    ("A", "-", "2020-07-15 08:00", "2020-07-15 08:20"),
    ("A", "B", "2020-07-15 08:00", ""),
    ("A", "B", "soon", "2020-07-15 08:20"),
    ("A", "B", "2020-07-15 08:00", "2020-07-15 07:59"),
    ("A", "B", "2020-07-15 08:00", "2020-07-15 11:31"),
    ("A", "a ", "2020-07-15 08:00", "2020-07-15 08:20"),
    ("A", "B", "2020-07-15 23:50", "2020-07-16 00:10"),
    ("A", "B", "C", "2020-07-15 08:00", "2020-07-15 08:20"),
]


def stations(*names):
    return layer({"name": names}, [shapely.Point(at, 0) for at in range(len(names))])


def day_of_trips(day, hours=range(6, 22), each=40):
    start = datetime.fromisoformat(day)
    return [("A", "B", start + timedelta(hours=h + n / each)) for h in hours for n in range(each)]


@pytest.mark.parametrize(
    ("parameters", "kept"),
    [
        ({}, 11),
        ({"CLEANING": "shenzhen"}, 8),
        ({"CLEANING": "none"}, 15),
        ({"CLEANING": "none", "REVERSED": "drop"}, 14),
        ({"CLEANING": "shenzhen", "EARLIEST": "00:00", "TWO_DATES": "keep"}, 11),
        ({"MAX_MINUTES": 0, "SAME_STATION": "keep", "NO_EXIT_TIME": "keep"}, 14),
        ({"MAX_MINUTES": 19}, None),
    ],
)
def test_every_rule_can_be_changed(tmp_path, parameters, kept):
    path = write(tmp_path, [HEADER, *TRIPS, *DIRT])
    if kept is None:
        with pytest.raises(QgsProcessingException, match=r"No trip is left|No day is left"):
            Run("importtrips", path, **parameters)
    else:
        assert Run("importtrips", path, **parameters).counts == [18, 17, kept]


def test_the_report_accounts_for_every_row_and_escapes_names(tmp_path):
    rows = [HEADER, *TRIPS, *DIRT, ("<b>", "B", *TRIPS[0][2:])]
    report = tmp_path / "report.html"
    given = {"STATIONS": stations(*"ABC"), "MAX_UNMATCHED": 0.1, "REPORT": report}
    Run("importtrips", write(tmp_path, rows), **given)
    page = report.read_text("utf-8")
    account = page[page.index("Where every row went") :].split("</table>")[0]
    *parts, total = map(int, re.findall(r'<tr><td>[^<]*</td><td class="number">(\d+)', account))
    assert sum(parts) == total == 19
    assert page.count("<img") == 2
    assert "<b>" not in page
    assert html.escape("<b>") in page


@pytest.mark.parametrize("seed", range(3))
def test_random_trips_agree_with_a_plain_count(tmp_path, seed):
    random = np.random.default_rng(seed)
    trips = [
        (*random.choice(list("ABCD"), 2), entry, entry + timedelta(minutes=int(minutes)))
        for minute, minutes in random.integers([180, -10], [180 + 7 * 1440, 230], (3000, 2))
        for entry in [datetime(2021, 3, 1) + timedelta(minutes=int(minute))]
    ]
    flows, exits = Counter(), Counter()
    for origin, destination, entry, leave in trips:
        sound = origin != destination and timedelta(0) <= leave - entry <= timedelta(hours=3.5)
        if sound and (entry - timedelta(hours=3)).weekday() < 5:
            flows[origin, destination] += (entry.hour in (23, 0, 1)) / 3 / 5
            exits[destination] += (leave.hour in (23, 0, 1)) / 3 / 5
    done = Run("importtrips", write(tmp_path, [HEADER, *trips]), PERIODS="night=23:00-02:00")
    assert {pair: flow[0] for pair, flow in done.flows.items()} == pytest.approx(flows)
    assert done.ridership["night_out"].to_dict() == pytest.approx(exits)


def test_stray_misdated_and_part_days_do_not_lower_the_means(tmp_path):
    rows = [
        *day_of_trips("2020-07-15"),
        *day_of_trips("2020-07-16"),
        *day_of_trips("2020-07-17", range(6, 12)),
        *day_of_trips("2020-07-20", each=1),
        *day_of_trips("2001-01-01", each=10),
    ]
    path = write(tmp_path, [HEADER[:3], *rows])
    done = Run("importtrips", path)
    assert done.flows["A", "B"][:3] == [40, 40, 40]
    assert "stray records): 2001-01-01, 2020-07-20." in done.log
    assert "Days used (5)" in Run("importtrips", path, MIN_DAY_SHARE=0).log


def test_a_rare_pair_is_divided_by_the_systems_days(tmp_path):
    done = Run("importtrips", write(tmp_path, [HEADER, *TRIPS, ("C", "B", *TRIPS[0][2:])]))
    assert done.flows["C", "B"] == [0.25, 0, 0, 0.5]


@pytest.mark.parametrize(
    ("parameters", "am"),
    [
        ({}, 25),
        ({"DAYS": "weekends"}, 8),
        ({"DAYS": "all"}, 58 / 3),
        ({"DAYS": "weekends", "WEEKEND": "Friday, Saturday"}, 9),
        ({"EXCLUDE_DATES": "2020/7/17 - 2020/7/19"}, 40),
    ],
)
def test_choosing_days(tmp_path, parameters, am):
    sizes = {"2020-07-16": 40, "2020-07-17": 10, "2020-07-18": 8}
    rows = [trip for day, each in sizes.items() for trip in day_of_trips(day, each=each)]
    done = Run("importtrips", write(tmp_path, [HEADER[:3], *rows]), **parameters)
    assert done.flows["A", "B"][0] == pytest.approx(am)


def test_what_the_data_do_not_cover_is_null(tmp_path):
    path = write(tmp_path, [HEADER, *(trip for trip in TRIPS if trip[2].hour < 13)])
    done = Run("importtrips", path, STATIONS=stations(*"ABCD"))
    assert done.flows["A", "B"] == [1, 0, None, 2]
    assert done.ridership["pm_in"].isna().all()
    assert done.ridership.loc["C", "am_total"] == 0
    assert done.ridership.loc["D"].isna().all()


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"PERIODS": "am=7"}, "PERIODS"),
        ({"PERIODS": "am=7-9, AM=9-10"}, "taken"),
        ({"FILTER": "origin"}, "not a condition"),
        ({"FILTER": "mode=metro"}, "no column 'mode'"),
        ({"FILTER": "origin=O'Hare"}, "Left out by the filter: 10"),
        ({"EXCLUDE_DATES": "03/04/2020"}, "year first"),
        ({"DAY_START": "dawn"}, "DAY_START"),
        ({"DAYS": "weekends"}, "2020-07-15"),
        ({"ENCODING": "klingon"}, "ENCODING"),
        ({"TIME_FORMAT": "%Q"}, "TIME_FORMAT"),
        ({"ORIGIN": "2", "DESTINATION": "2"}, "different column"),
    ],
)
def test_bad_settings_name_the_cause(tmp_path, parameters, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        Run("importtrips", write(tmp_path, [HEADER, *TRIPS]), **parameters)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["Raffles Place"], {"RAFFLES  PLACE": 0, "Ｒａｆｆｌｅｓ Place Station": 0}),
        (["莘庄", "上海火车站"], {"1号线莘庄": 0, "莘庄站": 0, "３号线上海火车站": 1}),
        (["深圳北", "深圳北站"], {"深圳北": 0, "深圳北站": 1, "5号线深圳北站": 1}),
        (["4号线浦电路", "6号线浦电路"], {"6号线浦电路": 1, "浦电路": UNMATCHED}),
        (["Bank", "BANK"], {"BANK": 1, "bank": UNMATCHED}),
        (["007", "7", "0"], {"007": 0, "7.0": 1, "0": 2, "07": UNMATCHED}),
        (["7"], {"007": 0, "0": NO_STATION, "-": NO_STATION, "Unfinished": NO_STATION}),
        (["7"], {"7": 0, "07": UNMATCHED}),
        (["NS24/NE6", "EW1"], {"NE6": 0, "NE6-NS24": 0, "NS24-EW1": UNMATCHED}),
        (None, {"01": 0, "1": 1, "1号线莘庄": 2, "5号线莘庄": 2, "0": NO_STATION}),
    ],
)
def test_station_names(ids, expected):
    assert match_stations(dict.fromkeys(expected, 1), ids, None, Progress()).positions == expected


@pytest.mark.parametrize(
    ("title", "delimiter", "encoding"), [("", ",", "utf-8"), ("Names\n\n", ";", "utf-16")]
)
def test_unmatched_names_stop_the_import_and_come_back_as_aliases(
    tmp_path, title, delimiter, encoding
):
    path = write(tmp_path, [HEADER, *([*("Cé" if c == "C" else c for c in t)] for t in TRIPS)])
    given = {"STATIONS": stations(*"ABC"), "OUTPUT": tmp_path / "flows.gpkg"}
    with pytest.raises(QgsProcessingException, match=r"40.0% .* Cé \(≈ C\)"):
        Run("importtrips", path, UNMATCHED=tmp_path / "names.csv", **given)
    assert not given["OUTPUT"].exists()
    table = frame(tmp_path / "names.csv")
    assert table.loc[0, ["code", "trips", "candidates"]].tolist() == ["Cé", "4", "C"]
    edited = title + table.assign(station="c").to_csv(sep=delimiter, index=False)
    aliases = write(tmp_path, edited, "aliases.csv", encoding=encoding)
    assert Run("importtrips", path, ALIASES=aliases, **given).flows == FLOWS
