"""What the recipes learn, and that nothing leaks into a held-out fold."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from ridershed.core import progress
from ridershed.core.boosting import learner as learning
from ridershed.core.boosting import od_training
from ridershed.core.boosting.folds import random_folds, spatial_folds
from ridershed.core.boosting.model_file import model_bytes
from ridershed.core.boosting.settings import SUZHOU
from ridershed.core.geodesy import distance_matrix
from ridershed.tests.boosting.cities import city, od_model, station_model


def small_city():
    whole = city()
    return whole.edited(rows=whole.rows[:18])


def test_recommended_beats_gravity_on_unseen_stations():
    model, _ = od_model(80)
    boosted, gravity = model.score("am"), model.score("am", "gravity")
    assert boosted["d2"] > gravity["d2"] + 0.05
    assert boosted["station_error"] < gravity["station_error"]
    assert boosted["interval_score80"] < gravity["interval_score80"]
    assert 0.72 <= boosted["coverage80"] <= 0.9


def test_a_heavy_tailed_city_of_mostly_zeros_does_not_explode():
    sparse = city(60, seed=3, sparse=True)
    assert (sparse.flows["am"] == 0).mean() > 0.5
    model, _ = sparse.train_od()
    assert model.score("am")["r2"] > 0
    assert model.score("am")["d2"] > model.score("am", "gravity")["d2"] - 0.02


def test_scores_are_those_of_the_written_predictions():
    model, table = od_model()
    spanning = table[table["origin_fold"] != table["destination_fold"]]
    observed = np.concatenate([table["am"], spanning["am"]])
    predicted = np.concatenate([table["am_new_origin"], spanning["am_new_destination"]])
    score = model.score("am")
    assert score["n"] == len(observed)
    assert score["d2"] == pytest.approx(metrics.d2_tweedie_score(observed, predicted, power=1))
    entries = table.groupby("origin")[["am", "am_new_origin"]].sum().to_numpy()
    exits = table.groupby("destination")[["am", "am_new_destination"]].sum().to_numpy()
    actual, forecast = np.vstack([entries, exits]).T
    assert score["station_error"] == pytest.approx(np.median(abs(forecast / actual - 1)))
    for validation, column in (("fit", "am_fitted"), ("random", "am_random")):
        expected = metrics.r2_score(table["am"], table[column])
        assert model.score("am", validation=validation)["r2"] == pytest.approx(expected)


@pytest.fixture
def short_suzhou(monkeypatch):
    monkeypatch.setitem(od_training.RECIPES, "suzhou", replace(SUZHOU, resamples=2))


@pytest.mark.parametrize("preset", ["recommended", pytest.param("suzhou", marks=pytest.mark.slow)])
def test_changing_a_folds_flows_moves_neither_its_settings_nor_its_predictions(
    preset, short_suzhou
):
    before, table = small_city().train_od(preset)
    hidden = table.loc[table["origin_fold"] == 1, "origin"].unique()
    flows = small_city().flows.copy()
    touched = flows["origin"].isin(hidden) | flows["destination"].isin(hidden)
    flows.loc[touched, "am"] = np.random.default_rng(0).gamma(0.5, 400, touched.sum())
    after, changed = small_city().edited(flows=flows).train_od(preset)

    old, new = before.targets["am"].folds[0], after.targets["am"].folds[0]
    assert (old.settings, old.uplift) == (new.settings, new.uplift)
    for side in ("origin", "destination"):
        own, column = table[f"{side}_fold"] == 1, f"am_new_{side}"
        assert table.loc[own, column].equals(changed.loc[own, column])
        assert not np.allclose(table.loc[~own, column], changed.loc[~own, column])


def test_changing_a_random_folds_flows_does_not_move_its_predictions():
    _, table = small_city().train_od()
    own = random_folds(len(table), 0) == 2
    flows = table[["origin", "destination"]].assign(am=table["am"] * np.where(own, 9, 1))
    _, changed = small_city().edited(flows=flows).train_od()
    assert table.loc[own, "am_random"].equals(changed.loc[own, "am_random"])


@pytest.mark.slow
def test_suzhou_follows_the_paper(short_suzhou):
    model, table = small_city().train_od("suzhou")
    settings = model.targets["am"].final.settings
    assert settings.link == "identity"
    assert 200 <= settings.trees <= 1000
    assert 4 <= settings.depth <= 8
    assert settings.rate in (0.01, 0.02)
    assert {feature.side for feature in model.design.features} == {"origin", "destination"}
    assert model.score("am", validation="random")["n"] == (table["am"] >= 3).sum() < len(table)


def test_absent_pairs_are_zero_but_a_station_without_records_is_left_out_and_named():
    town = small_city()
    silent, flows = town.rows["name"][0], town.flows
    flows = flows[(flows["origin"] != silent) & (flows["destination"] != silent)]
    listed = flows.sample(frac=0.7, random_state=0).assign(am=lambda rows: rows["am"] + 1)
    model, table = town.edited(flows=listed).train_od()
    assert len(table) == 17 * 16
    absent = table.merge(listed, "left", ["origin", "destination"])["am_y"].isna()
    assert absent.any()
    assert absent.equals(table["am"] == 0)
    assert any(silent in caution and "no record" in caution for caution in model.cautions)


def test_the_thread_count_changes_no_byte_of_the_model(monkeypatch):
    files = []
    for threads in (1, 3):
        monkeypatch.setattr(progress, "MOST_THREADS", threads)
        files.append(model_bytes(small_city().train_od()[0]))
    assert files[0] == files[1]


@pytest.mark.slow
def test_the_sklearn_engine_scores_about_as_well():
    model, _ = city().train_od(engine="sklearn")
    assert model.engine == "sklearn"
    assert model.score("am")["d2"] == pytest.approx(od_model()[0].score("am")["d2"], abs=0.03)


def test_a_thinned_sample_of_pairs_keeps_the_total_and_the_score(monkeypatch):
    monkeypatch.setattr(learning, "MOST_ROWS", 900)
    model, table = city().train_od()
    assert table["am_fitted"].sum() == pytest.approx(table["am"].sum(), rel=0.06)
    assert model.score("am")["d2"] != od_model()[0].score("am")["d2"]
    assert model.score("am")["d2"] == pytest.approx(od_model()[0].score("am")["d2"], abs=0.05)


def test_a_station_fold_does_not_see_its_own_ridership():
    _, table = station_model()
    own = (table["am_in_fold"] == 3).to_numpy(bool)
    rows = city(80).rows.assign(am_in=lambda rows: rows["am_in"] * np.where(own, 5, 1))
    _, changed = city(80).edited(rows=rows).train_stations()
    pd.testing.assert_series_equal(table["am_in_held_out"][own], changed["am_in_held_out"][own])
    assert not np.allclose(table["am_in_held_out"][~own], changed["am_in_held_out"][~own])


def test_shenzhen_reports_its_whole_grid_and_takes_the_best_held_out_setting():
    model, _ = city(80).train_stations("shenzhen")
    grid, chosen = model.targets["am_in"].search, model.targets["am_in"].final.settings
    assert len(grid.drop_duplicates(["trees", "depth", "rate"])) == 27
    best = grid.loc[grid["held_out"].idxmax()]
    assert (chosen.trees, chosen.depth, chosen.rate) == tuple(best[["trees", "depth", "rate"]])
    assert best["fitted"] == pytest.approx(model.score("am_in", validation="fit")["r2"])
    assert (grid["fitted"] > grid["held_out"]).all()


@pytest.mark.parametrize("seed", range(4))
def test_spatial_folds_are_balanced_and_keep_neighbours_together(seed):
    lonlat = city(80).stations.lonlat
    nearest = np.argsort(distance_matrix(lonlat), axis=1)[:, 1]
    folds = spatial_folds(lonlat, seed)
    assert np.ptp(np.bincount(folds)) <= 1
    assert (folds == folds[nearest]).mean() > 0.7
