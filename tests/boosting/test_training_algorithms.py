"""`trainod` and `trainstations` in QGIS, on good input and bad."""

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException

from ridershed.tests.boosting.cities import city
from ridershed.tests.support import Log, frame, layer, run

TOWN = city().edited(rows=city().rows[:16])


def train_od(tmp_path, town=TOWN, **changes):
    inputs = {"INPUT": town.layer(), "FLOWS": layer(town.flows), "PAIRS": layer(town.pairs)}
    return run("trainod", **inputs | {"TARGETS": "am", "MODEL": tmp_path / "m.ridershed"} | changes)


def test_blank_fields_mean_every_period_and_every_variable_that_cannot_leak(tmp_path):
    log = Log()
    result = train_od(tmp_path, TARGETS=None, REPORT=tmp_path / "r.html", feedback=log)
    scores = frame(result["SCORES"])
    assert list(scores["target"].unique()) == ["am", "midday", "pm"]
    assert len(scores.drop_duplicates(["target", "model", "validation"])) == 3 * 2 * 3
    assert scores.loc[scores["validation"] == "fit", "station_error"].isna().all()
    used = next(line for line in log.lines if line.startswith("Variables:"))
    assert "poi_office" in used
    assert not any(leak in used for leak in ("am_in", "all_day_total", "station_lon"))
    assert "station layer lacks" in (tmp_path / "r.html").read_text()


def test_csv_tables_in_another_letter_case_give_the_same_scores(tmp_path):
    flows = TOWN.flows.assign(origin=TOWN.flows["origin"].str.upper()).rename(columns=str.title)
    flows.to_csv(tmp_path / "flows.csv", index=False, sep=";", decimal=",")
    TOWN.pairs.to_csv(tmp_path / "pairs.csv", index=False)
    typed = train_od(tmp_path, FLOWS=tmp_path / "flows.csv", PAIRS=tmp_path / "pairs.csv")
    np.testing.assert_allclose(
        frame(typed["SCORES"])["d2"], frame(train_od(tmp_path)["SCORES"])["d2"]
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (lambda: {"VARIABLES": "jobs"}, "no field 'jobs'. Its fields are: name"),
        (lambda: {"TARGETS": "night"}, "no field 'night'"),
        (lambda: {"VARIABLES": "name"}, "must hold numbers"),
        (lambda: {"INPUT": layer(TOWN.rows, shapely.points(TOWN.stations.lonlat), "")}, "no CRS"),
        (
            lambda: {
                "INPUT": layer(TOWN.rows.assign(name="A"), shapely.points(TOWN.stations.lonlat))
            },
            "duplicate station ids: A",
        ),
        (lambda: {"FLOWS": layer(TOWN.flows.assign(origin="X"))}, "No pair in .* matches"),
        (lambda: {"FLOWS": layer(pd.concat([TOWN.flows] * 2))}, "several rows for one pair"),
        (lambda: {"FLOWS": layer(TOWN.flows.assign(am=-1.0))}, "negative"),
        (lambda: {"PAIRS": layer(TOWN.pairs[:5])}, "lacks pairs"),
        (lambda: {"town": TOWN.edited(rows=TOWN.rows[:9])}, "only 9 stations, too few for 5 folds"),
        (
            lambda: {"town": TOWN.edited(rows=TOWN.rows.assign(k=1.0)), "VARIABLES": "k;degree"},
            "empty or constant.*: k",
        ),
        (
            lambda: {"FLOWS": layer(TOWN.flows.assign(am=0.5)), "PRESET": "suzhou"},
            "drops flows under 3",
        ),
    ],
)
def test_bad_input_is_named_and_an_earlier_model_survives(changes, message, tmp_path):
    (tmp_path / "m.ridershed").write_text("earlier")
    with pytest.raises(QgsProcessingException, match=message) as error:
        train_od(tmp_path, **changes())
    assert "Traceback" not in str(error.value)
    assert (tmp_path / "m.ridershed").read_text() == "earlier"


def test_cancelling_writes_nothing(tmp_path):
    log = Log()
    log.progressChanged.connect(lambda done: done > 20 and log.cancel())
    with pytest.raises(QgsProcessingException):
        train_od(tmp_path, feedback=log, SCORES=tmp_path / "scores.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("preset", ["recommended", "shenzhen"])
def test_station_models_keep_the_layer_and_can_be_run_on_their_own_output(preset, tmp_path):
    rows = city().rows.assign(am_in=lambda rows: rows["am_in"].mask(rows.index == 3))
    rows.loc[5:9, "poi_office"] = np.nan
    options = {"PRESET": preset, "TARGETS": "am_in", "MODEL": tmp_path / "m.ridershed"}
    first = run(
        "trainstations",
        INPUT=city().edited(rows=rows).layer(),
        REPORT=tmp_path / "r.html",
        **options,
    )
    second = run("trainstations", INPUT=first["OUTPUT"], **options)
    table = frame(first["OUTPUT"])
    pd.testing.assert_frame_equal(table, frame(second["OUTPUT"]))
    assert list(np.flatnonzero(table["am_in_held_out"].isna())) == [3]
    report = (tmp_path / "r.html").read_text()
    assert rows["name"][3] in report
    assert report.count("held-out R²") == report.count("fitted R²") == 3 * (preset == "shenzhen")


def test_a_target_with_negative_values_gets_squared_error(tmp_path):
    rows = city().rows.assign(growth=lambda rows: np.log(rows["am_in"] / rows["am_in"].median()))
    stations, model = city().edited(rows=rows).layer(), tmp_path / "m.ridershed"
    result = run(
        "trainstations", INPUT=stations, TARGETS="growth", MODEL=model, REPORT=tmp_path / "r.html"
    )
    scores = frame(result["SCORES"]).set_index("validation")
    assert scores["d2"].isna().all()
    assert scores.loc["new_station", "r2"] > 0.3
