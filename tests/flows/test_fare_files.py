"""The same trips give the same flows, however the file is saved."""

import bz2
import gzip
import lzma
import tempfile
import time
import zipfile
from datetime import datetime, timedelta

import duckdb
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from ridershed.core.flows.preview import preview
from ridershed.tests.flows.fares import FLOWS, HEADER, TRIPS, Run, text_of, write
from ridershed.tests.support import Log, run

CLEAN = text_of([HEADER, *TRIPS])
NUMBERED = {"ORIGIN": "1", "DESTINATION": "2", "ENTRY_TIME": "3", "EXIT_TIME": "4"}
EPOCH = datetime(1970, 1, 1)


@pytest.mark.parametrize(
    "text",
    [
        *(text_of([HEADER, *TRIPS], delimiter) for delimiter in ";\t|"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "\nTrips in July, by gate\nExported:,2020-08-01,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        text_of([HEADER, *TRIPS[:5], HEADER, *TRIPS[5:]]),
        text_of([[*HEADER, "note"], *([*trip, 'two\nlines, "quoted"'] for trip in TRIPS)]),
        text_of([["进站站点", "出站站点", "进站时间", "出站时间"], *TRIPS]),
        text_of([["Entry Station", "Exit Station", "Tap-in time", "Tap-out time"], *TRIPS]),
    ],
    ids=range(14),
)
def test_dialects_titles_and_headers(tmp_path, text):
    done = Run("importtrips", write(tmp_path, text))
    assert (done.flows, done.counts) == (FLOWS, [10, 10, 10])


def test_a_file_without_a_header_takes_column_numbers(tmp_path):
    assert Run("importtrips", write(tmp_path, TRIPS), **NUMBERED).flows == FLOWS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((code, "莘庄 人民广场 徐家汇") for code in ["utf-8", "utf-8-sig", "utf-16", "gbk"]),
        ("utf-16-be", "莘庄 人民广场 徐家汇"),
        ("cp949", "서울역 강남 잠실"),
        ("cp949", "시청 을지로입구 신도림"),
        ("cp1252", "Châtelet Opéra République"),
    ],
)
def test_encodings_are_detected(tmp_path, encoding, names):
    name = dict(zip("ABC", names.split(), strict=True))
    rows = [HEADER, *((name[o], name[d], *times) for o, d, *times in TRIPS)]
    done = Run("importtrips", write(tmp_path, rows, encoding=encoding))
    assert done.flows == {(name[o], name[d]): flow for (o, d), flow in FLOWS.items()}


def test_the_user_settles_bytes_that_are_both_chinese_and_korean(tmp_path):
    path = write(tmp_path, [HEADER, ("罗湖", "老街", *TRIPS[0][2:])], encoding="gbk")
    assert list(Run("importtrips", path, ENCODING="GBK").flows) == [("罗湖", "老街")]
    assert list(Run("importtrips", path, ENCODING="cp949").flows) == [("쭈빤", "일쌍")]


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files_whole_and_cut_short(tmp_path, suffix, packer):
    path = tmp_path / f"it's [july].csv.{suffix}"
    path.write_bytes(packer.compress(CLEAN.encode()))
    assert Run("importtrips", path).flows == FLOWS
    long = text_of([HEADER, *((*trip[:3], n) for n in range(4000) for trip in TRIPS)])
    packed = packer.compress(long.encode())
    path.write_bytes(packed[: len(packed) * 9 // 10])
    with pytest.raises(QgsProcessingException, match="could not be read"):
        Run("importtrips", path, EXIT_TIME="3", ENTRY_TIME="3")


def test_folders_wildcards_and_archives(tmp_path):
    first = write(tmp_path, [HEADER, *TRIPS[:4]], "day_1.csv")
    second = write(tmp_path, [HEADER[::-1], *(t[::-1] for t in TRIPS[4:])], "day_2.tsv", "\t")
    write(tmp_path, "Fare data", "README.txt")
    assert Run("importtrips", tmp_path).flows == FLOWS
    assert Run("importtrips", tmp_path / "day_*").flows == FLOWS
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(first, "july/1.csv")
        archive.write(second, "july/2.tsv")
        archive.writestr("__MACOSX/july/._1.csv", "\0\5")
    assert Run("importtrips", tmp_path / "all.zip").flows == FLOWS


def test_parquet_and_xlsx_with_typed_times(tmp_path):
    source = str(write(tmp_path, CLEAN))
    with duckdb.connect() as writer:
        writer.read_csv(source).write_parquet(str(tmp_path / "fares.parquet"))
    with gdal.ExceptionMgr(useExceptions=True):
        typed = gdal.OpenEx(source, open_options=["AUTODETECT_TYPE=YES"])
        gdal.VectorTranslate(str(tmp_path / "fares.xlsx"), typed, format="XLSX")
    for name in ("fares.parquet", "fares.xlsx"):
        assert Run("importtrips", tmp_path / name).flows == FLOWS


def seconds(time):
    return int((time - EPOCH).total_seconds())


@pytest.mark.parametrize(
    "spell",
    [
        *("%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f+08:00", "%Y%m%d%H%M%S", "%Y%m%d%H%M"),
        *("%d %B %Y, %H:%M", "%b %d, %Y %I:%M %p", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M"),
        *("%d/%m/%y %H:%M", "%d-%b-%y %H:%M", "%Y年%m月%d日 %H时%M分", "%a %d %b %Y %H:%M"),
        *("%Y%m%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S-07:00", "%Y年%m月%d日 %H:%M"),
        lambda t: f"{t.year}/{t.month}/{t.day} {t.hour}:{t:%M}",
        lambda t: f"{t:%Y/%m/%d} {'上下'[t.hour // 12]}午{t:%I:%M:%S}",
        lambda t: f"{t - timedelta(hours=3):%Y-%m-%d} {(t.hour - 3) % 24 + 3:02d}:{t:%M}",
        lambda t: t.strftime("%Y-%m-%d %H:%M" if t.day == 15 else "%d %B %Y %I:%M %p"),
        seconds,
        lambda t: 1000 * seconds(t),
        lambda t: f"{seconds(t) / 86400 + 25569:.8f}",
    ],
)
def test_times_in_one_column(tmp_path, spell):
    text = spell if callable(spell) else lambda time: time.strftime(spell)
    rows = [HEADER, *((o, d, text(entry), text(leave)) for o, d, entry, leave in TRIPS)]
    done = Run("importtrips", write(tmp_path, rows))
    assert done.flows == FLOWS
    assert done.ridership.loc["B", "am_out"] == 0.5
    assert "2020-07-15, 2020-07-16." in done.log


@pytest.mark.parametrize(
    ("day", "clock", "time_format"),
    [
        ("%Y-%m-%d", lambda t: f"{t:%H:%M:%S}", ""),
        ("%Y%m%d", lambda t: f"{t:%H%M%S}", ""),
        ("%d/%m/%Y", lambda t: f"{t:%I:%M %p}", ""),
        ("%Y-%m-%d 00:00:00", lambda t: f"{t:%H%M}", ""),
        ("%Y/%m/%d", lambda t: 60 * t.hour + t.minute, "minutes"),
        ("%Y/%m/%d", lambda t: f"{t:%Hh%M}", "%Hh%M"),
    ],
)
def test_date_plus_time(tmp_path, day, clock, time_format):
    rows = [(o, d, clock(entry), clock(leave), f"{entry:{day}}") for o, d, entry, leave in TRIPS]
    path = write(tmp_path, [[*HEADER, "date"], *rows])
    assert Run("importtrips", path, TIME_FORMAT=time_format).flows == FLOWS


def test_an_exit_after_midnight_follows_its_entry(tmp_path):
    rows = [["A", "B", "23:50", end, "2020-07-15"] for end in ("00:10", "24:10", "23:40")]
    done = Run("importtrips", write(tmp_path, [[*HEADER, "date"], *rows]))
    assert done.counts == [3, 3, 2]
    assert "Exit before entry: 1" in done.log


def test_minutes_are_not_guessed(tmp_path):
    path = write(tmp_path, "origin,destination,time,date\nA,B,450,2020-07-15\n")
    with pytest.raises(QgsProcessingException, match="TIME_FORMAT"):
        Run("importtrips", path)


def test_day_and_month_are_told_apart_by_the_whole_file_or_by_the_user(tmp_path):
    rows = [HEADER[:3], *[["A", "B", "03/04/2020 08:00"]] * 600]
    with pytest.raises(QgsProcessingException, match="day and the month"):
        Run("importtrips", write(tmp_path, rows))
    assert "2020-03-04." in Run("importtrips", write(tmp_path, rows), TIME_FORMAT="mdy").log
    rows += [["A", "B", "13/04/2020 08:00"]] * 600
    assert "2020-04-03, 2020-04-13." in Run("importtrips", write(tmp_path, rows)).log


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "+08:00"])
@pytest.mark.parametrize("spell", [seconds, lambda t: f"{t:%Y-%m-%dT%H:%M:%S}Z"])
def test_utc_follows_the_given_zone_and_never_the_machines(tmp_path, monkeypatch, zone, spell):
    rows = [(o, d, *(spell(t - timedelta(hours=8)) for t in times)) for o, d, *times in TRIPS]
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Los_Angeles")
        time.tzset()
        done = Run("importtrips", write(tmp_path, [HEADER, *rows]), TIME_ZONE=zone)
    time.tzset()
    assert done.flows == FLOWS


def test_utc_that_fills_the_night_is_refused(tmp_path):
    rows = [("A", "B", 1594771200 + 40 * n) for n in range(1200)]
    with pytest.raises(QgsProcessingException, match="TIME_ZONE"):
        Run("importtrips", write(tmp_path, [HEADER[:3], *rows]))


def test_unknown_columns_are_listed_with_samples_but_no_card(tmp_path):
    path = write(tmp_path, [["k", "p", "q", "w"], *(["3001234567", *trip[:3]] for trip in TRIPS)])
    with pytest.raises(QgsProcessingException, match=r"2 p \(A \| B \| C\)") as error:
        Run("importtrips", path)
    assert "3001234567" not in str(error.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows"),
        (CLEAN.splitlines()[0].encode(), "no rows"),
        (bytes(range(256)) * 20, "fares.csv"),
        ((CLEAN * 600).encode() + b"\xc4\xe3,B,2020-07-15 08:00,\n", "ENCODING"),
        ((CLEAN + '"A,B,2020-07-15 08:00,\n' + CLEAN).encode(), "quotes"),
    ],
    ids=range(5),
)
def test_broken_files_name_the_cause(tmp_path, content, cause):
    (tmp_path / "fares.csv").write_bytes(content)
    with pytest.raises(QgsProcessingException, match=cause):
        Run("importtrips", tmp_path / "fares.csv")


@pytest.mark.parametrize("percent", [10, 50, 90])
def test_cancelling_leaves_nothing_behind(tmp_path, monkeypatch, percent):
    path = write(tmp_path, CLEAN, encoding="utf-16")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    log = Log()
    log.progressChanged.connect(lambda done: done >= percent and log.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("importtrips", log, INPUT=path, OUTPUT=tmp_path / "o.gpkg", REPORT=tmp_path / "r.html")
    assert list(tmp_path.iterdir()) == [path]


def test_the_fare_file_is_never_overwritten(tmp_path):
    path = write(tmp_path, CLEAN)
    with pytest.raises(QgsProcessingException, match="overwrite"):
        Run("importtrips", tmp_path, OUTPUT=path)
    assert path.read_text() == CLEAN


def test_preview_recognises_columns_and_masks_cards(tmp_path):
    rows = [["卡号", *HEADER], *(["7", *trip] for trip in TRIPS)]
    shown = preview(str(write(tmp_path, rows, encoding="gbk")), "gbk")
    assert (shown.columns, shown.importer) == (rows[0], "importtrips")
    assert shown.roles["importtrips"]["EXIT_TIME"] == "exit_time"
    assert shown.rows[0] == ["•••", "A", "B", "2020-07-15 07:30:00", "2020-07-15 07:50:00"]
