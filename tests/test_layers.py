"""The conversion between layers and tables, which every algorithm relies on."""

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ridershed.core.errors import RidershedError
from ridershed.core.tables import Table
from ridershed.processing import outputs, parameters
from ridershed.processing.algorithm import Algorithm
from ridershed.processing.styles import symbols
from ridershed.tests.support import frame, layer, shapes

COUNT = 1500


class Copy(Algorithm):
    group_id = "start"

    def displayName(self):
        return "Copy"

    def definitions(self):
        return [parameters.layer("INPUT", "Input", ""), parameters.sink("OUTPUT", "Output", "")]

    def execute(self, job):
        source = job.layer("INPUT")
        longitude = source.station_lonlat()[:, 0]
        style = symbols.sequential("station_lon", longitude)
        job.outputs.layer("OUTPUT", source.with_columns({"station_lon": longitude}), style)


def copy(source, destination, feedback=None):
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    values = {"INPUT": source, "OUTPUT": str(destination)}
    return (
        Copy()
        .create()
        .run(values, context, feedback or QgsProcessingFeedback(), {}, False)[0]["OUTPUT"]
    )


@pytest.fixture
def points():
    rows = pd.DataFrame(
        {
            "name": ["007", "布吉", None] * (COUNT // 3),
            "count": pd.array([1, None, 2**40] * (COUNT // 3), dtype="Int64"),
            "share": [0.5, 0.0, np.nan] * (COUNT // 3),
        }
    )
    geometries = shapely.points(np.arange(COUNT) * 100.0, 5e6)
    geometries[4] = None
    return layer(rows, geometries, "EPSG:3857")


@pytest.fixture
def saved(points, tmp_path):
    path = str(tmp_path / "points.gpkg")
    options = QgsVectorFileWriter.SaveVectorOptions()
    QgsVectorFileWriter.writeAsVectorFormatV3(points, path, points.transformContext(), options)
    return path


def test_values_nulls_and_geometry_survive_both_readers(points, saved, tmp_path):
    for source in (points, saved):
        output = copy(source, tmp_path / "copy.gpkg")
        pd.testing.assert_frame_equal(frame(output)[["name", "count", "share"]], frame(points))
        assert list(np.delete(shapes(output), 4)) == list(np.delete(shapes(points), 4))
        longitudes = frame(output)["station_lon"]
        assert longitudes[10] == pytest.approx(np.degrees(1000 / 6378137))
        assert longitudes.isna().sum() == 1


def test_selection_filter_and_unsaved_edits_are_respected(saved, tmp_path):
    source = QgsProject.instance().addMapLayer(QgsVectorLayer(saved))
    source.selectByIds([1, 2])
    selected = QgsProcessingFeatureSourceDefinition(source.id(), True)
    assert len(frame(copy(selected, tmp_path / "a.gpkg"))) == 2
    source.setSubsetString("share = 0.5")
    assert len(frame(copy(source, tmp_path / "b.gpkg"))) == COUNT // 3
    source.setSubsetString("")
    source.startEditing()
    source.deleteFeature(1)
    assert len(frame(copy(source, tmp_path / "c.gpkg"))) == COUNT - 1
    source.rollBack()
    QgsProject.instance().clear()


def test_a_geopackage_opens_styled_with_aliases(points, tmp_path):
    output = QgsVectorLayer(copy(points, tmp_path / "copy.gpkg"))
    assert output.renderer().type() == "graduatedSymbol"
    assert output.fields().field("station_lon").alias() == "Station longitude (°)"


def test_a_cancel_while_writing_leaves_no_new_file_and_no_half_of_an_old_one(
    points, tmp_path, monkeypatch
):
    feedback, path = QgsProcessingFeedback(), tmp_path / "copy.gpkg"
    fields_of = outputs.fields_of
    monkeypatch.setattr(outputs, "fields_of", lambda layer: feedback.cancel() or fields_of(layer))
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        copy(points, path, feedback)
    assert not list(tmp_path.iterdir())
    copy(layer({"name": ["a"]}, [shapely.Point(1, 2)]), path)
    feedback = QgsProcessingFeedback()
    assert len(frame(copy(points, path, feedback))) == COUNT


def test_an_input_is_never_overwritten(saved):
    for source in (saved, QgsProcessingFeatureSourceDefinition(saved, featureLimit=5)):
        with pytest.raises(QgsProcessingException, match="overwrite the input"):
            copy(source, saved)
    assert len(frame(saved)) == COUNT


def test_a_format_that_truncates_names_is_refused(points, tmp_path):
    with pytest.raises(QgsProcessingException, match=r"truncate.*station_lon"):
        copy(points, tmp_path / "copy.shp")
    assert not list(tmp_path.iterdir())


def test_a_layer_without_crs_is_named(tmp_path):
    source = layer({"name": ["a"]}, [shapely.Point(1, 2)], crs="")
    with pytest.raises(QgsProcessingException, match=r"Input \(INPUT\) has no CRS"):
        copy(source, tmp_path / "copy.gpkg")


def test_text_cannot_become_a_spreadsheet_formula(tmp_path):
    source = layer({"name": ["=1+1", "-3"]}, shapely.points([1, 2], 0))
    assert list(frame(copy(source, tmp_path / "copy.csv"))["name"]) == ["'=1+1", "-3"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1.5", " 2 ", "NULL"], [1.5, 2, np.nan]),
        (["1,5", "1,427", ""], [1.5, 1.427, np.nan]),
        (["1,427.5", "1,427"], [1427.5, 1427]),
        (["1.427,5", "1 427"], [1427.5, 1427]),
    ],
)
def test_numbers_stored_as_text_are_read(texts, expected):
    np.testing.assert_array_equal(Table("T", pd.DataFrame({"N": texts})).numbers("n"), expected)


@pytest.mark.parametrize(("text", "cause"), [("1,427", "thousands"), ("many", "must hold numbers")])
def test_unclear_numbers_are_refused(text, cause):
    with pytest.raises(RidershedError, match=cause):
        Table("T", pd.DataFrame({"n": [text, "3"]})).numbers("n")
