"""The planted effects, found again by a plain regression on the city's tables."""

import numpy as np
import pandas as pd
import pytest
import shapely
from sklearn.linear_model import PoissonRegressor

from ridershed.core.demo import planted
from ridershed.core.demo.demand import catchment_shares
from ridershed.core.demo.plane import CENTRE, to_lonlat
from ridershed.core.demo.tables import demo_tables
from ridershed.core.geodesy import local_plane

SIDES = ("origin", "destination")
HOME, WORK = planted.HOME_VARIABLE, planted.WORK_VARIABLE


def shares_by_overlay(xy):
    """Each circle cut into pieces, and each piece divided among the circles that cover it."""
    circles = shapely.buffer(shapely.points(xy), planted.RADIUS)
    pieces = shapely.get_parts(shapely.polygonize([shapely.union_all(shapely.boundary(circles))]))
    covers = shapely.contains(circles[:, None], shapely.point_on_surface(pieces))
    return covers @ (shapely.area(pieces) / covers.sum(axis=0).clip(1)) / shapely.area(circles)


def coefficients(tables, period):
    stations, pairs, flows = tables
    terms = pd.DataFrame(
        {
            HOME: np.log(stations[HOME] + planted.FLOORS[HOME]),
            WORK: np.log(stations[WORK] + planted.FLOORS[WORK]),
            "step": stations[planted.THRESHOLD_VARIABLE] > planted.THRESHOLD,
            "slope": np.log1p(stations[planted.THRESHOLD_VARIABLE]),
            "docks": stations[planted.NO_EFFECT_VARIABLE] / 10,
            "share": np.log(
                shares_by_overlay(local_plane(stations[["station_lon", "station_lat"]].to_numpy()))
            ),
        }
    ).set_axis(stations["name"])
    ends = [terms.loc[pairs[side]].add_prefix(f"{side} ").set_axis(pairs.index) for side in SIDES]
    design = pd.concat([*ends, pairs[["km", "transfers"]]], axis=1).astype(float)
    fit = PoissonRegressor(alpha=0, solver="newton-cholesky").fit(design, flows[period])
    return pd.Series(fit.coef_, design.columns)


@pytest.fixture(scope="module")
def cities():
    return [demo_tables(seed) for seed in range(8)]


@pytest.mark.parametrize("period", ["am", "midday", "pm"])
def test_a_regression_finds_every_planted_effect(cities, period):
    found = pd.concat([coefficients(city, period) for city in cities], axis=1).mean(axis=1)
    for side in SIDES:
        for variable in (HOME, WORK):
            elasticity = planted.ELASTICITIES[period][side].get(variable, 0)
            assert found[f"{side} {variable}"] == pytest.approx(elasticity, abs=0.06)
        assert np.exp(found[f"{side} step"]) == pytest.approx(planted.THRESHOLD_MULTIPLIER, rel=0.1)
        assert found[f"{side} slope"] == pytest.approx(0, abs=0.06)
        assert found[f"{side} docks"] == pytest.approx(0, abs=0.05)
        assert found[f"{side} share"] == pytest.approx(1, abs=0.15)
    assert -1 / found["km"] == pytest.approx(planted.DECAY_KM, rel=0.05)
    assert np.exp(found["transfers"]) == pytest.approx(planted.TRANSFER_MULTIPLIER, abs=0.02)


def test_planted_variables_can_be_told_apart(cities):
    for stations, _, _ in cities:
        assert 0.35 < (stations[planted.THRESHOLD_VARIABLE] > planted.THRESHOLD).mean() < 0.65
        ranks = stations[[HOME, WORK, planted.THRESHOLD_VARIABLE, "closeness"]].corr("spearman")
        assert np.abs(ranks.to_numpy() - np.eye(4)).max() < 0.7


def test_bike_docks_are_independent_of_every_other_variable(cities):
    pooled = pd.concat([city.stations for city in cities]).drop(columns="name")
    correlations = pooled.corr("spearman")[planted.NO_EFFECT_VARIABLE]
    assert correlations.drop(planted.NO_EFFECT_VARIABLE).abs().max() < 3.5 / np.sqrt(len(pooled))


@pytest.mark.parametrize(("seed", "count"), [(1, 40), (2, 57), (3, 131), (10**9, 90), (5, 500)])
def test_any_size_is_one_complete_network(seed, count):
    stations, pairs, flows = demo_tables(seed, count)
    assert stations["name"].nunique() == len(stations) == count
    assert np.isfinite(stations.drop(columns="name").to_numpy(dtype=float)).all()
    assert len(pairs) == count * (count - 1)
    assert np.isfinite(pairs[["km", "minutes", "transfers"]].to_numpy(dtype=float)).all()
    assert flows[list(SIDES)].equals(pairs[list(SIDES)])
    assert (flows["all_day"] >= 2 * flows[["am", "midday", "pm"]].sum(axis=1) - 1e-9).all()


def test_sparse_flows_are_mostly_zero_with_a_heavier_tail(cities):
    def top_share(flows):
        return flows["am"].nlargest(len(flows) // 100).sum() / flows["am"].sum()

    sparse = demo_tables(sparse=True).flows
    assert (sparse["all_day"] == 0).mean() > 0.5
    assert top_share(sparse) > 2 * top_share(cities[0].flows)


def test_the_seed_decides_everything(cities):
    for again, first, other in zip(demo_tables(0), cities[0], cities[1], strict=True):
        assert again.equals(first)
        assert not again.equals(other)


@pytest.mark.parametrize("count", [39, 501])
def test_other_sizes_are_refused(count):
    with pytest.raises(ValueError, match="from 40 to 500"):
        demo_tables(stations=count)


def test_overlaps_are_shared_as_an_overlay_shares_them():
    xy = np.random.default_rng(0).uniform(0, 4000, (12, 2))
    assert catchment_shares(xy) == pytest.approx(shares_by_overlay(xy), abs=0.01)


def test_the_plane_keeps_ground_distances():
    xy = np.random.default_rng(0).uniform(-15_000, 15_000, (100, 2))
    assert local_plane(to_lonlat(xy), CENTRE) == pytest.approx(xy, abs=0.2)
