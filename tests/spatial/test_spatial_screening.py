"""The variable screen, and the comparison of models that it feeds."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from ridershed.core.progress import Progress
from ridershed.core.spatial.comparison import held_out_predictions
from ridershed.core.spatial.places import Places
from ridershed.core.spatial.sample import Sample
from ridershed.core.spatial.settings import Settings
from ridershed.tests.spatial.cities import made_up, points, regress, singapore
from ridershed.tests.support import Log, frame, run

VARIABLES = ["local", "steady", "noise"]


def screened(rows, xy, **parameters):
    result = run("screenvariables", INPUT=points(rows, xy), **parameters)
    return result["KEPT"].split(";"), frame(result["OUTPUT"]).set_index("variable")


def test_each_rule_drops_its_variable_and_says_why(tmp_path):
    rows, xy = made_up(200)
    random = np.random.default_rng(1)
    rows["twin"] = -3 * rows.local
    rows["all_three"] = rows[VARIABLES].sum(axis=1) + random.normal(0, 0.1, 200)
    rows["price"] = np.where(rows.index < 50, np.nan, random.normal(size=200))
    rows["airport"] = (rows.index == 0) * 1.0
    kept, table = screened(rows, xy, REPORT=tmp_path / "screen.html")
    assert kept == VARIABLES
    assert "'local' (r = -1.00)" in table.reason["twin"]
    assert "VIF over 10" in table.reason["all_three"]
    assert "empty at 50 stations" in table.reason["price"]
    assert "nearly every station" in table.reason["airport"]
    assert "3 of 7 variables are kept" in (tmp_path / "screen.html").read_text("utf-8")


def test_vif_is_that_of_regressing_each_variable_on_the_others():
    rows, xy = made_up()
    rows["steady"] += 0.8 * rows.local
    _, table = screened(rows, xy)
    for name in VARIABLES:
        others = rows[VARIABLES].drop(columns=name)
        r2 = LinearRegression().fit(others, rows[name]).score(others, rows[name])
        assert table.vif[name] == pytest.approx(1 / (1 - r2))


@pytest.mark.parametrize("seed", range(5))
def test_no_kept_pair_is_correlated_and_no_variable_is_dropped_in_vain(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(80, 2)) @ random.normal(size=(2, 12))
    rows = pd.DataFrame(values + random.normal(0, 0.4, values.shape)).add_prefix("v")
    kept, _ = screened(rows, made_up()[1], MAX_VIF=1e6)
    strong = rows.corr().abs()[kept] > 0.8
    assert (strong.loc[kept].sum(axis=1) == 1).all()
    assert strong.any(axis=1).all()


def test_population_or_a_preferred_variable_wins_and_a_target_is_never_kept():
    rows, xy = made_up()
    rows = rows.assign(population=rows.local + 0.3 * rows.noise, trips=rows.noise**3 % 1)
    assert screened(rows, xy, TARGETS="trips")[0] == ["steady", "noise", "population"]
    assert screened(rows, xy, TARGETS="trips", PREFERRED="local")[0] == VARIABLES


def test_the_screen_then_mgwr_is_sound_on_singapore_by_default():
    rows, xy = singapore()
    kept, _ = screened(rows, xy)
    assert "residents" in kept
    assert not {"price_per_m2", "am_out", "pm_in"} & set(kept)
    log = Log()
    result = regress(rows, xy, log, VARIABLES=";".join(kept), DISTANCE="ground")
    assert "converge" not in log.text
    assert frame(result["OUTPUT"]).b_residents.notna().sum() == 155
    assert result["AICC"] < regress(rows, xy, VARIABLES=kept, METHOD="ols")["AICC"] - 50


@pytest.mark.parametrize("method", ["gwr", "mgwr"])
def test_a_held_out_prediction_ignores_its_own_fold(method):
    rows, xy = made_up(60)
    folds = np.arange(60) % 5

    def predict(y):
        sample = Sample("am_in", y, rows[VARIABLES], Places(xy, True), rows.name.to_numpy())
        return held_out_predictions(sample, folds, Settings(method), Progress())

    y = rows.am_in.to_numpy()
    before, after = predict(y), predict(np.where(folds == 0, 9 * y[::-1], y))
    assert np.array_equal(before[folds == 0], after[folds == 0])
    assert not np.allclose(before[folds == 1], after[folds == 1])


def test_models_are_compared_on_the_same_stations_and_folds(tmp_path):
    rows, xy = made_up(70)
    rows.loc[0, "steady"] = np.nan
    options = {"INPUT": points(rows, xy), "PRESET": "shenzhen", "SEED": 3}
    result = run("comparemodels", REPORT=tmp_path / "models.html", **options)
    scores = frame(result["SCORES"]).set_index(["validation", "model"])
    fit, held_out = scores.loc["fit"], scores.loc["new_station"]
    assert list(fit.index) == list(held_out.index) == ["ols", "gwr", "mgwr", "boosted"]
    assert set(scores.n) == {69}
    assert list(fit.aicc.isna()) == [False, False, False, True]
    assert (held_out.r2 < fit.r2).all()
    assert held_out.r2["mgwr"] > held_out.r2["ols"]
    assert fit.aicc["mgwr"] == pytest.approx(regress(rows, xy, DISTANCE="ground")["AICC"])
    assert "(nominal)" in (tmp_path / "models.html").read_text("utf-8")

    x, y = rows[VARIABLES][1:], rows.am_in[1:]
    folds = KFold(5, shuffle=True, random_state=3)
    errors = y - cross_val_predict(LinearRegression(), x, y, cv=folds)
    assert_allclose(held_out.mse["ols"], np.mean(errors**2))


def test_boosting_scores_as_the_station_model_does(tmp_path):
    options = {"INPUT": points(*made_up(40)), "SPATIAL_FOLDS": True, "SEED": 2}
    compared = frame(run("comparemodels", **options)["SCORES"])
    alone = frame(run("trainstations", MODEL=tmp_path / "m.ridershed", **options)["SCORES"])
    assert_allclose(compared.query("model == 'boosted'").r2, alone.query("model == 'boosted'").r2)
