"""Whether explanations find what was planted, and nothing else."""

import functools

import numpy as np
import pytest

from ridershed.core.boosting.design import Feature
from ridershed.core.demo import planted
from ridershed.core.explain.explanation import explain_model
from ridershed.core.explain.thresholds import find_thresholds
from ridershed.core.progress import Progress
from ridershed.core.report import findings
from ridershed.tests.boosting.cities import city, od_model, station_model

GRID = np.linspace(0, 100, 80)


@functools.cache
def explained(trained=od_model):
    return explain_model(trained(80)[0], Progress(), keep_shap=True)


def thresholds(shape, noise=0.02):
    wobble = np.random.default_rng(0).normal(0, noise, (31, len(GRID)))
    return find_thresholds(GRID, GRID, shape + wobble[0], shape + wobble[1:])


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((GRID > 40) * 1.0, [("jumps", True, 40)]),
        (-np.minimum(GRID, 30) / 30, [("saturates", False, 30)]),
        (np.maximum(GRID - 60, 0) / 40, [("starts", True, 60)]),
        (np.clip(GRID, 30, 70) / 40, [("starts", True, 30), ("saturates", True, 70)]),
        (-np.abs(GRID - 50) / 50, [("turns", True, 50)]),
        (GRID / 100, []),
        (np.log1p(GRID / 10), []),
        ((GRID > 96) * 1.0, []),
        (GRID * 0, []),
    ],
)
def test_shapes_are_told_apart(shape, expected):
    found = thresholds(shape)
    assert [(t.kind, t.rising) for t in found] == [case[:2] for case in expected]
    for threshold, (_, _, place) in zip(found, expected, strict=True):
        assert threshold.threshold == pytest.approx(place, abs=6)
        assert threshold.stations_below == (threshold.threshold >= GRID).sum()


def test_a_step_that_moves_about_in_the_resamples_is_not_reported():
    places = np.random.default_rng(0).uniform(15, 85, 30)
    assert not find_thresholds(GRID, GRID, (GRID > 30) * 1.0, (places[:, None] < GRID) * 1.0)


@pytest.mark.parametrize("trained", [od_model, station_model])
def test_the_planted_threshold_is_found_and_the_idle_variable_is_not(trained):
    explanation = explained(trained)
    found = explanation.thresholds
    step = found[found["variable"] == planted.THRESHOLD_VARIABLE].iloc[0]
    assert step["low"] <= planted.THRESHOLD <= step["high"]
    assert step["difference"] == pytest.approx(planted.THRESHOLD_MULTIPLIER, rel=0.25)
    idle = explanation.importance.query("variable == @planted.NO_EFFECT_VARIABLE")
    assert not idle["confirmed"].any()
    assert "Bike docks" in next(findings.unconfirmed_finding(explanation))


def test_the_planted_asymmetry_leads_the_findings():
    assert set(findings.named_drivers(explained(), "am")) == {
        Feature(planted.HOME_VARIABLE, "origin"),
        Feature(planted.WORK_VARIABLE, "destination"),
    }


def test_a_variable_that_only_identifies_stations_has_gain_but_no_held_out_importance():
    town = city(60, seed=1)
    noise = np.random.default_rng(0).random(len(town.rows))
    model, _ = town.edited(rows=town.rows.assign(noise=noise)).train_od(variables=["noise"])
    own = explain_model(model, Progress()).importance.query("variable == 'noise'")
    assert own["gain"].sum() > 10
    assert not own["confirmed"].any()


def test_contributions_add_up_to_the_prediction():
    table = explained().shap
    total = table["base"] + table.filter(like="shap_").sum(axis=1)
    np.testing.assert_allclose(np.exp(total), od_model(80)[1]["am_fitted"], rtol=1e-9)
    by_origin = table.groupby("origin")["shap_origin_poi_office"].mean()
    effects = explained().effects.set_index("station")["effect_am_origin_poi_office"]
    np.testing.assert_allclose(effects[by_origin.index], by_origin)


def test_a_planted_interaction_ranks_first_and_empty_regions_are_masked():
    town = city(80)
    a, b = (town.rows.set_index("name")[name] for name in ("bike_docks", "population_density"))
    both = town.flows["origin"].map(a > a.median()) & town.flows["destination"].map(b > b.median())
    flows = town.flows.assign(am=town.flows["am"] * np.where(both, 4, 1))
    explanation = explain_model(town.edited(flows=flows).train_od()[0], Progress())
    surface = explanation.surfaces["am"]
    assert set(surface.features) == {
        Feature("bike_docks", "origin"),
        Feature("population_density", "destination"),
    }
    correlated = explain_model(station_model()[0], Progress(), ["poi_office", "closeness"])
    assert 0.1 < np.isnan(correlated.surfaces["am_in"].effect).mean() < 0.9


def test_a_curve_that_turns_is_not_summed_up_by_its_two_ends():
    rows = city(80).rows
    docks = rows["bike_docks"].rank(pct=True, method="first")
    peaked = rows.assign(bike_docks=docks, am_in=100 * np.exp(3 * (abs(docks - 0.5) < 0.25)))
    explanation = explain_model(city(80).edited(rows=peaked).train_stations()[0], Progress())
    assert "not steadily" in next(findings.driver_findings(explanation, "am_in"))
