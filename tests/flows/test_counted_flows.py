import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException

from ridershed.tests.flows.fares import Run, write
from ridershed.tests.support import shared, singapore

LONG = ["origin", "destination", "hour", "trips"]


def flows_of(tmp_path, rows, delimiter=",", **parameters):
    path = write(tmp_path, rows, delimiter=delimiter)
    return Run("importflows", path, **{"DAY_COUNT": 1, **parameters})


@pytest.mark.parametrize(
    "labels",
    [
        ["7", "8", "17"],
        ["7.0", "8.0", "17.0"],
        ["07:00:00", "08:00:00", "17:00:00"],
        ["07:00-07:59", "08:00-08:59", "17:00-17:59"],
        ["0700-0800", "0800-0900", "1700-1800"],
        ["7 AM", "8 AM", "5 PM"],
        ["h07", "h08", "h17"],
        ["07시-08시", "08시-09시", "17시-18시"],
        ["7:00", "7:15", "pm"],
    ],
)
def test_time_bins_in_rows_and_in_headers(tmp_path, labels):
    counts = [10, 30, 6]
    long = [LONG, *(("A", "B", *cell) for cell in zip(labels, counts, strict=True))]
    wide = [["from", "to", *labels, "Total"], ["A", "B", *counts, 46], ["Total", "", *counts, 46]]
    expected = {("A", "B"): [20, None, 3, 46]}
    assert flows_of(tmp_path, long).flows == expected
    done = flows_of(tmp_path, wide, LAYOUT="wide")
    assert (done.flows, done.counts) == (expected, [2, 46, 46])


def test_a_wide_total_beyond_the_periods_counts_in_all_day(tmp_path):
    rows = [["date", *LONG[:2], "AM peak", "pm", "total"]]
    rows += [["2020-07-15", "A", "B", 8, 4, 50], ["2020-07-16", "A", "B", 4, 4, 30]]
    rows += [["2020-07-16", "B", "A", "", "-", 10]]
    done = Run("importflows", write(tmp_path, rows), LAYOUT="wide")
    assert done.flows == {("A", "B"): [3, None, 2, 40], ("B", "A"): [0, None, 0, 5]}


def test_wide_periods_that_are_not_defined_count_in_all_day(tmp_path):
    rows = [["x", "y", "早高峰", "evening", "km", 17], ["A", "B", 8, 5, 12.5, 2]]
    done = flows_of(tmp_path, rows, LAYOUT="wide", ORIGIN="1", DESTINATION="2")
    assert done.flows == {("A", "B"): [4, None, 1, 15]}
    assert "names in PERIODS: km." in done.log


@pytest.mark.parametrize("hours", [[16, 17], ["16:00-18:00"], ["2020-07-15 16:00"]])
def test_a_period_may_not_cut_a_bin(tmp_path, hours):
    rows = [LONG, *(("A", "B", hour, 5) for hour in hours)]
    with pytest.raises(QgsProcessingException, match="cuts through the file's time bin 16:00"):
        flows_of(tmp_path, rows, PERIODS="pm=16:30-18:30")


@pytest.mark.parametrize(
    ("counts", "delimiter", "total"),
    [
        (["1,427", "3"], ",", 1430),
        (["1,427", "3"], ";", 1430),
        (["1,427.5", "2,000"], ",", 3427.5),
        (["12,5", "1,250"], ";", 13.75),
        (["1.427,5", "1.000"], ";", 2427.5),
        (["1 427", "1\u00a0000", "1'000"], "\t", 3427),
        (["１２．５", "3"], ",", 15.5),
        (["1.427", "0.5"], ",", 1.927),
        (["4", "5", "6", "-1", "<5", ""], ",", 15),
    ],
)
def test_numbers(tmp_path, counts, delimiter, total):
    rows = [["origin", "destination", "trips"], *(("A", "B", count) for count in counts)]
    assert flows_of(tmp_path, rows, delimiter).flows == {("A", "B"): [pytest.approx(total)]}


def test_a_row_of_totals_is_not_counted_twice(tmp_path):
    rows = [["hour", *LONG[:2], "trips"], (7, "A", "B", 4), ("Sum of all", "", "", 4)]
    assert flows_of(tmp_path, rows).counts == [2, 4, 4]


def test_an_ambiguous_mark_is_not_guessed(tmp_path):
    rows = [LONG, ("A", "B", 7, "1.427"), ("A", "B", 8, "3")]
    with pytest.raises(QgsProcessingException, match="DECIMAL_MARK"):
        flows_of(tmp_path, rows, ";")
    assert flows_of(tmp_path, rows, ";", DECIMAL_MARK="comma").counts[1] == 1430


def test_a_file_without_dates_needs_its_days(tmp_path):
    rows = [[*LONG, "day_type"], ("A", "B", 7, 84, "Weekday"), ("A", "B", 7, 9, "Sunday")]
    with pytest.raises(QgsProcessingException, match="DAY_COUNT"):
        flows_of(tmp_path, rows, DAY_COUNT=None)
    assert flows_of(tmp_path, rows, DAY_COUNT=21).flows == {("A", "B"): [2, None, None, 4]}
    for month in ("2020-02-01", "2020-02"):
        monthly = [[*LONG, "date"], ("A", "B", 7, 84, month)]
        assert flows_of(tmp_path, monthly, DAY_COUNT=21).flows == {("A", "B"): [2, None, None, 4]}


@pytest.mark.parametrize(
    ("corner", "parameters", "pair"),
    [
        ("", {}, ("01", "02")),
        ("", {"MATRIX_ROWS": "destinations"}, ("02", "01")),
        ("to \\ from", {}, ("02", "01")),
    ],
)
def test_matrix(tmp_path, corner, parameters, pair):
    rows = [
        ["Trips to and from each station"],
        [],
        ["", corner, "01", "02", "03", "Total"],
        ["", "01", 5, "1,427", "", "1,432"],
        ["", "02", "-", 0, 0, 0],
        ["", "03", 0, 0, 1, 1],
        ["", "Total", 5, "1,427", 1, "1,433"],
        ["", "Source: the operator"],
    ]
    done = flows_of(tmp_path, rows, LAYOUT="matrix", **parameters)
    assert list(done.table.columns) == ["origin", "destination", "all_day"]
    assert (done.flows, done.counts[1]) == ({pair: [1427]}, 1433)


def test_bart_hourly():
    roles = ["DATE", "HOUR", "ORIGIN", "DESTINATION", "COUNT"]
    columns = {role: str(number) for number, role in enumerate(roles, 1)}
    done = Run("importflows", shared("fares/bart_hourly.csv"), **columns)
    assert done.counts[:2] == [1000, 11_787]


def test_bart_matrix():
    path = shared("fares/bart_matrix_201801.xlsx")
    done = Run("importflows", path, LAYOUT="matrix", SHEET="Weekday OD", DAY_COUNT=1)
    assert len(done.ridership) == 46
    assert done.counts[1] == pytest.approx(395_222.1, abs=0.05)
    assert done.flows["RM", "EM"] == [pytest.approx(485.14, abs=0.005)]


def test_singapore():
    done = Run(
        "importflows",
        shared("singapore/origin_destination_train_202001.csv.xz"),
        STATIONS=singapore("stations"),
        ALIASES=singapore("station_codes"),
        FILTER="DAY_TYPE=WEEKDAY",
        DAY_COUNT=21,
    )
    flows = done.table[["am", "midday", "pm"]]
    assert list((42 * flows).sum().round(4)) == [10_111_345, 4_709_675, 11_075_092]
    assert list((flows > 0).sum()) == [19_991, 20_209, 21_143]
    assert list((flows >= 3).sum()) == [8222, 5421, 8889]
    reference = pd.read_csv(shared("singapore/reference_stations.csv"), index_col="name")
    reference = reference.filter(regex="_(in|out)$")
    found = done.ridership.loc[reference.index, reference.columns]
    np.testing.assert_allclose(found, reference, atol=1e-6)
