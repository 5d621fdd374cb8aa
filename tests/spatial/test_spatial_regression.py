"""The regression algorithm as users meet it: outputs, styles, reports and awkward layers."""

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from qgis.core import QgsExpressionContextUtils, QgsProcessingException, QgsRenderContext

from ridershed.core.variables import MODEL_OUTPUT
from ridershed.tests.spatial.cities import UTM, made_up, points, regress
from ridershed.tests.support import Log, frame, layer, opened, run, shapes

METHODS = ["ols", "gwr", "mgwr"]


def test_mgwr_finds_which_effect_is_local():
    rows, xy = made_up(150)
    result = regress(rows, xy, PERMUTATIONS=19)
    summary, stations = frame(result["SUMMARY"]).set_index("variable"), frame(result["OUTPUT"])
    assert summary.bandwidth["local"] < 60 < summary.bandwidth["steady"]
    assert summary.p_varies["local"] == 0.05 < summary.p_varies["steady"]
    assert summary.mean_per_unit["steady"] == pytest.approx(40, abs=2)
    assert np.corrcoef(stations.b_local, xy[:, 0])[0, 1] > 0.95
    assert stations.sig_steady.all()
    assert stations.sig_noise.mean() < 0.2


@pytest.mark.parametrize("method", METHODS)
def test_predicting_at_the_stations_themselves_gives_the_fit(method):
    rows, xy = made_up()
    result = regress(rows, xy, METHOD=method, PREDICT_AT=points(rows, xy))
    fitted = frame(result["OUTPUT"])
    assert_allclose(frame(result["PREDICTIONS"]).predicted, fitted.predicted, rtol=1e-6)
    assert_allclose(fitted.predicted + fitted.residual, rows.am_in)


def test_mgwr_predicts_new_stations_better_than_ols():
    (rows, xy), (new, new_xy) = made_up(150), made_up(50, seed=1)
    at = points(new.drop(columns="am_in"), new_xy)

    def error(method):
        predictions = frame(regress(rows, xy, METHOD=method, PREDICT_AT=at)["PREDICTIONS"])
        return np.abs(predictions.predicted - new.am_in).mean()

    assert error("mgwr") < 0.6 * error("ols")


@pytest.mark.parametrize("method", ["gwr", "mgwr"])
def test_a_prediction_out_of_reach_or_without_a_value_is_null_and_named(method):
    rows, xy = made_up()
    new, log = rows[:3].assign(name=["Fine", "Far", "Gap"], steady=[5, 5, np.nan]), Log()
    at = points(new, xy[:3] + np.array([[0], [90e3], [0]]))
    result = regress(rows, xy, log, METHOD=method, ADAPTIVE=False, BANDWIDTH=15e3, PREDICT_AT=at)
    assert list(frame(result["PREDICTIONS"]).predicted.isna()) == [False, True, True]
    assert "predict at: Far" in log.text
    assert "steady (1): Gap" in log.text


def test_stations_prepared_otherwise_are_refused_for_prediction():
    rows, xy = made_up()
    record = '{"catchment":{"radius":%d},"variables":{"local":{}}}'
    at = points(rows.assign(prepared_with=record % 500), xy)
    with pytest.raises(QgsProcessingException, match=r"radius is 500.*800"):
        regress(rows.assign(prepared_with=record % 800), xy, METHOD="ols", PREDICT_AT=at)


def test_any_crs_and_catchments_give_the_same_ground_fit():
    import processing

    rows, xy = made_up()
    move = {"INPUT": points(rows, xy), "TARGET_CRS": "EPSG:4326", "OUTPUT": "memory:"}
    lonlat = shapely.get_coordinates(
        shapes(processing.run("native:reprojectlayer", move)["OUTPUT"])
    )
    off_centre = shapely.buffer(shapely.points(xy[::-1]), 800)
    catchments = layer(
        rows.assign(station_lon=lonlat[:, 0], station_lat=lonlat[:, 1]), off_centre, UTM
    )
    fit = {"TARGET": "am_in", "METHOD": "gwr", "ADAPTIVE": False, "BANDWIDTH": 9000}
    expected = regress(rows, xy, **fit)["R2"]
    for source, distance in [
        (points(rows, lonlat, "EPSG:4326"), "ground"),
        (catchments, "ground"),
        (catchments, "planar"),
    ]:
        result = run("spatialregression", INPUT=source, DISTANCE=distance, **fit)
        assert result["R2"] == pytest.approx(expected, abs=1e-4)


def test_a_second_run_replaces_the_first_and_never_learns_from_it():
    rows, xy = made_up()
    first = regress(rows, xy)["OUTPUT"]
    assert all(map(MODEL_OUTPUT.fullmatch, set(frame(first)) - set(rows)))
    again = run("spatialregression", INPUT=first, TARGET="am_in", DISTANCE="planar")
    assert frame(again["OUTPUT"]).equals(frame(first))
    fewer = run("spatialregression", INPUT=first, TARGET="am_in", VARIABLES="steady", METHOD="ols")
    assert not {"b_local", "vif_noise", "local_r2"} & set(frame(fewer["OUTPUT"]))


def test_stations_with_gaps_stay_in_the_layer_as_nulls():
    rows, xy = made_up()
    rows.loc[3, "steady"] = rows.loc[5, "am_in"] = np.nan
    geometry, log = shapely.points(xy), Log()
    geometry[7] = None
    source = layer(rows.assign(price=rows.noise.where(rows.index > 30) ** 2), geometry, UTM)
    result = run("spatialregression", log, INPUT=source, TARGET="am_in", DISTANCE="planar")
    stations = frame(result["OUTPUT"])
    assert list(np.flatnonzero(stations.sig_local.isna())) == [3, 5, 7]
    for words in ["steady (1): S3", "am_in (1): S5", "location (1): S7", "stations: price"]:
        assert words in log.text
    kept = ~rows.index.isin([3, 5, 7])
    assert result["AICC"] == pytest.approx(regress(rows[kept], xy[kept])["AICC"])


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("method", ["gwr", "mgwr"])
def test_a_locally_constant_variable_widens_the_bandwidth_or_is_named(method, standardize):
    rows, xy = made_up(120)
    rows["hub"] = (xy[:, 0] > np.quantile(xy[:, 0], 0.85)) * (rows.index % 2.0)
    options = {"METHOD": method, "STANDARDIZE": standardize}
    stations = frame(regress(rows, xy, **options)["OUTPUT"])
    assert np.isfinite(stations.filter(regex="^(b|se|vif)_").to_numpy(float)).all()
    with pytest.raises(QgsProcessingException, match=r"'hub' is constant.*stations: S\d+"):
        regress(rows, xy, BANDWIDTH=30, **options)


def test_a_locally_collinear_variable_is_named():
    rows, xy = made_up(120)
    west = xy[:, 0] < np.quantile(xy[:, 0], 0.6)
    rows["twin"] = np.where(west, rows.steady, rows.noise[::-1])
    with pytest.raises(QgsProcessingException, match=r"'twin' is constant, or follows"):
        regress(rows, xy, METHOD="gwr", BANDWIDTH=30)
    log = Log()
    regress(rows, xy, log, BANDWIDTH=30)
    assert (
        "'twin' is hard to tell from the other variables (local VIF over 10) around S" in log.text
    )


def test_a_sum_of_other_variables_is_refused_if_chosen_and_dropped_if_not():
    rows, xy = made_up()
    rows["both"], log = rows.local + 2 * rows.steady, Log()
    cause = "'both' follows exactly from local, steady"
    with pytest.raises(QgsProcessingException, match=cause):
        regress(rows, xy, VARIABLES="local;steady;noise;both")
    assert "b_both" not in frame(regress(rows, xy, log)["OUTPUT"])
    assert cause in log.text


@pytest.mark.parametrize("adaptive", [True, False])
@pytest.mark.parametrize("method", ["gwr", "mgwr"])
def test_coincident_stations_and_two_cities_are_fitted(method, adaptive):
    rows, xy = made_up(120)
    xy[:45] = xy[0]
    xy[70:, 1] += 300e3
    stations = frame(regress(rows, xy, METHOD=method, ADAPTIVE=adaptive)["OUTPUT"])
    assert np.isfinite(stations.filter(regex="^(b|se|t)_").to_numpy(float)).all()
    assert np.ptp(stations.b_local[:45]) < 1e-6


def test_mgwr_on_two_cities_beyond_each_others_reach_is_the_fit_of_each():
    rows, xy = made_up(120)
    xy[60:, 1] += 300e3
    options = {"BANDWIDTH": "30;40;50;50", "STANDARDIZE": False}
    both = frame(regress(rows, xy, **options)["OUTPUT"])
    alone = frame(regress(rows[:60], xy[:60], **options)["OUTPUT"])
    assert_allclose(both.b_local[:60], alone.b_local, atol=1e-4)


def test_a_search_that_does_not_converge_says_so():
    log = Log()
    regress(*made_up(), log, MAX_ITERATIONS=1)
    assert "did not converge" in log.text


@pytest.mark.parametrize(
    ("count", "parameters", "message"),
    [
        (8, {}, "at least 9 are needed"),
        (80, {"BANDWIDTH": "2 km"}, "cannot be read"),
        (80, {"BANDWIDTH": 2000}, "from 2 to 80"),
        (80, {"BANDWIDTH": "20;30"}, "intercept, local, steady, noise"),
        (80, {"BANDWIDTH": 5, "METHOD": "gwr"}, "only repeats the data"),
        (80, {"TARGET": "name"}, "must hold numbers"),
        (80, {"VARIABLES": "am_in"}, "is a target"),
        (5001, {}, "limit of 5,000"),
    ],
)
def test_bad_input_is_explained(count, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        regress(*made_up(count), **parameters)


def test_cancelling_stops_the_fit():
    log = Log()
    log.progressChanged.connect(log.cancel)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        regress(*made_up(), log)


def test_each_variable_has_a_style_that_mutes_insignificant_stations(tmp_path):
    rows, xy = made_up()
    rows["am_in"] -= 50 * (rows.local - 5)  # its effect now changes sign mid-city
    saved = opened(regress(rows, xy, OUTPUT=tmp_path / "fit.gpkg")["OUTPUT"])
    _, ids, names, *_ = saved.listStylesInDatabase()
    assert set(names) == {"intercept", "local", "steady", "noise", "residual", "local_r2"}
    assert "b_local" in saved.renderer().usedAttributes(QgsRenderContext())

    from qgis.PyQt.QtXml import QDomDocument

    document = QDomDocument()
    document.setContent(saved.getStyleFromDatabase(ids[names.index("local")])[0])
    saved.importNamedStyle(document)
    context, renderer = QgsRenderContext(), saved.renderer().clone()
    context.expressionContext().appendScope(QgsExpressionContextUtils.layerScope(saved))
    renderer.startRender(context, saved.fields())
    drawn = set()
    for feature in saved.getFeatures():
        context.expressionContext().setFeature(feature)
        (marker,) = renderer.symbolsForFeature(feature, context)
        drawn.add((feature["sig_local"], marker.size()))
    renderer.stopRender(context)
    assert drawn == {(0, 1.8), (1, 3.4)}


@pytest.mark.parametrize("method", METHODS)
def test_the_report_keeps_users_text_as_text(method, tmp_path):
    rows, xy = made_up(50)
    rows = rows.rename(columns={"steady": "<b>$x$ 人口"})
    options = {"METHOD": method, "VARIABLES": ["local", "<b>$x$ 人口"], "SENSITIVITY": True}
    regress(rows, xy, REPORT=tmp_path / "report.html", **options)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;b&gt;$x$ 人口" in report
    assert "<b>" not in report
    assert report.count("<img") == (2 if method == "ols" else 3)
    assert "All variables, unscreened" in report
    assert ("Kernel: gaussian" in report) == (method != "ols")
    assert ("Starting values: mgwr" in report) == (method == "mgwr")
