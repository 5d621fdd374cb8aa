"""`explain` in QGIS: its tables, its styled stations, its report and its charts."""

import warnings

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from ridershed.core.boosting.model_file import model_bytes
from ridershed.tests.boosting.cities import city, od_model
from ridershed.tests.support import frame, run

HOSTILE = "<script>$\\frac{岗位$"


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.ridershed"
    path.write_bytes(model_bytes(od_model(80)[0]))
    return path


def test_tables_stations_and_report(model, tmp_path):
    result = run(
        "explain", MODEL=model, OUTPUT=tmp_path / "effects.gpkg", REPORT=tmp_path / "r.html"
    )
    importance = frame(result["IMPORTANCE"])
    assert set(importance["side"]) == {"origin", "destination", "pair"}
    np.testing.assert_allclose(importance[["gain", "shap", "permutation"]].sum(), 100)
    curves = frame(result["CURVES"])
    assert len(curves.drop_duplicates(["variable", "side"])) == len(importance)
    assert (curves["low"] <= curves["high"]).all()
    minutes = curves[curves["variable"] == "minutes"]["effect"]
    assert minutes.iloc[0] > 1 > minutes.iloc[-1]

    stations = QgsVectorLayer(result["OUTPUT"])
    assert stations.featureCount() == len(city(80).rows)
    middle = stations.renderer().ranges()[3]
    assert middle.lowerValue() == -middle.upperValue()

    report = (tmp_path / "r.html").read_text()
    assert report.index("Findings") < report.index("<img") < report.index("Settings and versions")
    assert frame(result["THRESHOLDS"])["sentence"][0] in report
    assert report.count("not proof of cause") == 1
    assert "http" not in report.replace("base64", "").split("<img")[0]


@pytest.mark.parametrize(
    ("file_format", "signature"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
@pytest.mark.slow
def test_charts_export_with_users_text_as_text(file_format, signature, tmp_path):
    town = city().edited(rows=city().rows.assign(**{HOSTILE: city().rows["population_density"]}))
    flows = town.flows.assign(**{"../晚高峰": town.flows["am"]})
    trained, _ = town.edited(flows=flows).train_od(variables=[HOSTILE], targets=["../晚高峰"])
    (tmp_path / "m").write_bytes(model_bytes(trained))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        run(
            "explain",
            MODEL=tmp_path / "m",
            CHARTS=tmp_path / "charts",
            CHART_FORMAT=file_format,
            REPORT=tmp_path / "r.html",
        )
    charts = list((tmp_path / "charts").iterdir())
    assert len(charts) > 8
    assert all(chart.read_bytes().startswith(signature) for chart in charts)
    assert "<script>" not in (tmp_path / "r.html").read_text()


def test_an_unknown_surface_variable_lists_the_known_ones(model):
    with pytest.raises(QgsProcessingException, match="The model has: population_density"):
        run("explain", MODEL=model, SURFACE="jobs;closeness")
