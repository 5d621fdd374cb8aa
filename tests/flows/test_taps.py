from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ridershed.core.flows import taps
from ridershed.tests.flows.fares import FLOWS, TRIPS, Run, write
from ridershed.tests.support import shared

HEADER = ["card_id", "station", "time", "direction"]


def taps_of(entry_mark, exit_mark):
    return [
        tap
        for origin, destination, entry, leave in TRIPS
        for tap in [
            (f"900{entry.day}4711", destination, leave, exit_mark),
            (f"900{entry.day}4711", origin, entry, entry_mark),
        ]
    ]


def test_taps_pair_across_files_and_cards_reach_no_output(tmp_path):
    rows = taps_of("进站", "出站")
    write(tmp_path, [HEADER, *rows[::2]], "exits.csv")
    write(tmp_path, [HEADER, *rows[1::2], rows[0]], "entries.csv")
    done = Run("importtaps", tmp_path / "e*.csv", REPORT=tmp_path / "report.html")
    assert (done.flows, done.counts) == (FLOWS, [21, 10, 10])
    assert "Duplicate tap: 1" in done.log
    assert "900154711" not in done.log + (tmp_path / "report.html").read_text("utf-8")


def test_shanghai_marks_entries_with_a_fare_of_zero(tmp_path):
    rows = [
        (card, f"{time:%Y-%m-%d}", f"{time:%H:%M:%S}", f"1号线{station}", "地铁", fare)
        for card, station, time, fare in taps_of("0.00", "4.00")
    ]
    rows.append(("900154711", "2020-07-15", "07:40:00", "71路", "公交", "2.00"))
    columns = {"CARD": "1", "DATE": "2", "TIME": "3", "STATION": "4", "DIRECTION": "6"}
    given = {"ENTRY_VALUES": "0", "FILTER": "5=地铁", "ENCODING": "gbk", **columns}
    done = Run("importtaps", write(tmp_path, rows, encoding="gbk"), **given)
    assert (done.flows, done.counts) == (FLOWS, [21, 10, 10])


def test_tides_columns_are_recognised(tmp_path):
    header = ["transaction_id", "token_id", "stop_id", "event_timestamp", "fare_action"]
    rows = [(n, *tap, f"{tap[2]:%Y-%m-%d}") for n, tap in enumerate(taps_of("Enter", "Exit"))]
    rows.append((99, "900154711", "A", "2020-07-15 07:35:00", "Purchase", "2020-07-15"))
    done = Run("importtaps", write(tmp_path, [[*header, "service_date"], *rows]))
    assert done.flows == FLOWS
    assert "CARD = token_id" in done.log


def test_no_trip_spans_a_missing_tap_or_two_cards(tmp_path):
    rows = [
        *(("1", "A", "08:00", "in"), ("1", "B", "08:30", "in"), (" 1 ", "C", "08:50", "out")),
        *(("1", "A", "08:55", "out"), ("2", "A", "08:00", "in"), ("3", "B", "08:10", "out")),
        *(("4", "A", "08:00", "in"), ("4", "B", "08:10", ""), ("4", "C", "08:20", "out")),
        *(("", "A", "08:00", "in"), ("", "B", "08:10", "out"), ("5", "A", "never", "in")),
        # An exit and an entry in the same minute: a change of lines, and a change of mind.
        *(("6", "A", "08:00", "in"), ("6", "D", "08:10", "in"), ("6", "D", "08:10", "out")),
        *(("6", "C", "08:20", "out"), ("7", "A", "08:00", "out"), ("7", "A", "08:00", "in")),
    ]
    done = Run("importtaps", write(tmp_path, [HEADER, *rows]), DAY_COUNT=1)
    assert set(done.flows) == {("B", "C"), ("A", "D"), ("D", "C")}
    assert done.counts == [18, 4, 3]


def test_random_taps_agree_with_a_plain_loop_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(taps, "VECTORS_IN_A_BATCH", 1)
    random = np.random.default_rng(0)
    start = datetime(2020, 7, 15, 6)
    rows = [
        (f"c{random.geometric(0.3)}", "ABC"[random.integers(3)], start + timedelta(seconds=second))
        for second in random.permutation(12_000).tolist()
    ]
    rows = [(*row, ["in", "out"][random.integers(2)]) for row in rows]
    expected = Counter(
        (first[1], second[1])
        for first, second in pairwise(sorted(rows, key=lambda row: (row[0], row[2])))
        if first[0] == second[0] and (first[3], second[3]) == ("in", "out")
    )
    done = Run("importtaps", write(tmp_path, [HEADER, *rows, *rows[:500]]), CLEANING="none")
    assert {pair: flow[-1] for pair, flow in done.flows.items()} == expected
    assert done.counts[0] == 12_500


def test_unknown_directions_are_listed(tmp_path):
    path = write(tmp_path, [HEADER, *taps_of(21, 22)])
    with pytest.raises(QgsProcessingException, match=r"2[12], 2[12]. Set ENTRY_VALUES"):
        Run("importtaps", path)
    assert Run("importtaps", path, ENTRY_VALUES="21", EXIT_VALUES="22").flows == FLOWS


@pytest.mark.parametrize(("name", "rows", "found"), [("a", 4618, 486), ("b", 10_000, 368)])
def test_shenzhen(name, rows, found):
    done = Run("importtaps", shared(f"fares/shenzhen_taps_{name}.csv"), DAYS="all")
    assert done.counts[:2] == [rows, found]
    assert "Days used (1): 2018-09-01." in done.log
