"""Published fits, the mgwr package, esda and brute force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from ridershed.core.progress import Progress
from ridershed.core.spatial.kernels import Neighbourhoods
from ridershed.core.spatial.places import Places
from ridershed.core.spatial.regression import regress as regress_sample
from ridershed.core.spatial.sample import Sample
from ridershed.core.spatial.settings import Settings
from ridershed.core.spatial.smoothers import Smoother, smoothers_of
from ridershed.tests.spatial.cities import georgia, made_up, points, regress, singapore, standard
from ridershed.tests.support import frame, run, shared

GWR4_VARIABLES = ["PctRural", "PctPov", "PctBlack"]
GWR4_FITS = [
    ("BS_NN", "bisquare", True, 90, 896.463, 0.592415),
    ("BS_F", "bisquare", False, 209267.689, 894.983, 0.607540),
    ("GS_NN", "gaussian", True, 49, 896.184, 0.549033),
    ("GS_F", "gaussian", False, 87308.298, 895.290, 0.604138),
]
VARIABLES = ["local", "steady", "noise"]


def on_georgia(**parameters):
    usual = {"VARIABLES": GWR4_VARIABLES, "STANDARDIZE": False, "DISTANCE": "planar"}
    return run("spatialregression", INPUT=georgia(), TARGET="PctBach", **(usual | parameters))


def by_term(table, prefix):
    return table.filter(regex=f"^{prefix}_").to_numpy(float)


def sample_of(rows, xy):
    return Sample("am_in", rows.am_in.to_numpy(), rows[VARIABLES], Places(xy, True), rows.name)


def test_ols_reproduces_georgia():
    result = on_georgia(METHOD="ols")
    summary = frame(result["SUMMARY"])
    assert_allclose([result["AICC"], result["R2"]], [908.319245, 0.485273], atol=1e-6)
    assert_allclose(summary["mean"], [23.854615, -0.111395, -0.345778, 0.058331], atol=1e-6)
    assert_allclose(summary.ols_se, [1.173043, 0.012878, 0.070863, 0.029187], atol=1e-6)


@pytest.mark.parametrize(("name", "kernel", "adaptive", "bandwidth", "aicc", "r2"), GWR4_FITS)
def test_gwr_reproduces_georgia(name, kernel, adaptive, bandwidth, aicc, r2):
    result = on_georgia(METHOD="gwr", KERNEL=kernel, ADAPTIVE=adaptive, BANDWIDTH=bandwidth)
    ours = frame(result["OUTPUT"])
    theirs = pd.read_csv(shared(f"georgia/georgia_{name}_listwise.csv"), skipinitialspace=True)
    assert result["AICC"] == pytest.approx(aicc, abs=1e-3)
    assert result["R2"] == pytest.approx(r2, abs=1e-6)
    for prefix, published in [("b", "est"), ("se", "se"), ("t", "t")]:
        assert_allclose(by_term(ours, prefix), by_term(theirs, published), atol=2e-5)
    assert_allclose(
        ours[["predicted", "residual", "std_residual", "local_r2", "influence", "cooks_d"]],
        theirs[["yhat", "residual", "std_residual", "localR2", "influence", "CooksD"]],
        atol=2e-5,
    )
    searched = on_georgia(METHOD="gwr", KERNEL=kernel, ADAPTIVE=adaptive)
    assert searched["AICC"] <= aicc + 1e-3


def test_mgwr_reproduces_georgia():
    model = {"VARIABLES": ["PctFB", "PctBlack", "PctRural"], "STANDARDIZE": True}
    result = on_georgia(SEARCH="golden", MIN_BANDWIDTH=2, **model)
    ours, theirs = frame(result["OUTPUT"]), pd.read_csv(shared("georgia/georgia_mgwr_results.csv"))
    terms = [f"X{term}" for term in range(4)]
    assert list(frame(result["SUMMARY"]).bandwidth) == [92, 101, 136, 158]
    assert_allclose([result["AICC"], result["R2"]], [297.120, 0.680], atol=1e-3)
    assert_allclose(by_term(ours, "b"), theirs[terms], atol=1e-4)
    assert_allclose(by_term(ours, "se"), theirs[[f"{term}_bse" for term in terms]], atol=1e-4)
    assert_allclose(by_term(ours, "sig"), theirs.filter(like="filter") != 0)
    assert_allclose(ours.local_cn, theirs.local_collinearity, atol=1e-6)
    assert on_georgia(**model)["AICC"] < 297.120


def test_mgwr_matches_the_mgwr_package_on_singapore():
    from mgwr.gwr import MGWR
    from mgwr.sel_bw import Sel_BW

    rows, xy = singapore()
    names, bandwidths = ["residents", "bus_routes", "entrances"], [45, 60, 150, 100]
    data = xy, standard(rows[["am_in"]]), standard(rows[names])
    selector = Sel_BW(*data, multi=True, n_jobs=1)
    selector.search(multi_bw_min=bandwidths, multi_bw_max=bandwidths, tol_multi=1e-9, init_multi=90)
    theirs = MGWR(*data, selector).fit()

    result = regress(rows, xy, VARIABLES=names, BANDWIDTH="45; 60; 150; 100")
    ours = frame(result["OUTPUT"])
    assert result["AICC"] == pytest.approx(theirs.aicc, abs=1e-3)
    assert_allclose(by_term(ours, "b"), theirs.params, atol=1e-5)
    assert_allclose(by_term(ours, "se"), theirs.bse, atol=1e-5)
    assert_allclose(frame(result["SUMMARY"]).critical_t, theirs.critical_tval(), atol=1e-4)


def test_gwr_predictions_and_local_collinearity_match_the_mgwr_package():
    from mgwr.gwr import GWR

    (rows, xy), (new, new_xy) = made_up(), made_up(12, seed=1)
    model = GWR(xy, rows[["am_in"]].to_numpy(), rows[VARIABLES].to_numpy(), 40, n_jobs=1)
    _, vif, condition, _ = model.fit().local_collinearity()
    expected = model.predict(new_xy, new[VARIABLES].to_numpy()).predictions.ravel()

    at = points(new, new_xy)
    result = regress(rows, xy, METHOD="gwr", BANDWIDTH=40, STANDARDIZE=False, PREDICT_AT=at)
    ours = frame(result["OUTPUT"])
    assert_allclose(frame(result["PREDICTIONS"]).predicted, expected)
    assert_allclose(by_term(ours, "vif"), vif, rtol=1e-6)
    assert_allclose(ours.local_cn, condition.ravel(), rtol=1e-6)


@pytest.mark.filterwarnings("ignore:The weights matrix is not fully connected")
@pytest.mark.filterwarnings("ignore:divide by zero encountered in power")
@pytest.mark.parametrize("weights", ["knn", "band", "inverse_distance"])
def test_morans_i_matches_esda(weights):
    from esda import Moran
    from libpysal.weights import KNN, DistanceBand

    rows, xy = singapore()
    neighbours = (
        KNN(xy, k=6) if weights == "knn" else DistanceBand(xy, 2500, binary=weights == "band")
    )
    options = {"WEIGHTS": weights, "NEIGHBOURS": 6, "BAND": 2500, "DISTANCE": "planar"}
    names = ["residents", "degree"]
    table = frame(
        run("screenvariables", INPUT=points(rows, xy), VARIABLES=names, **options)["OUTPUT"]
    )
    for name, ours in zip(names, table.itertuples(), strict=True):
        theirs = Moran(rows[name], neighbours, permutations=0)
        expected = [theirs.I, theirs.z_rand, theirs.p_rand]
        assert_allclose([ours.moran_i, ours.moran_z, ours.moran_p], expected, atol=1e-9)

    result = regress(rows, xy, METHOD="ols", VARIABLES=names, **options)
    residuals = Moran(frame(result["OUTPUT"]).residual, neighbours, permutations=0)
    assert result["MORAN_I"] == pytest.approx(residuals.I)


def test_standard_errors_are_right_at_a_station_whose_neighbours_barely_count():
    from mgwr.gwr import GWR

    rows, xy = made_up()
    xy[0] = xy[1:].max(axis=0) + 6000
    bandwidth = np.sort(cdist(xy[:1], xy)[0])[3] * 1.002
    data = xy, rows[["am_in"]].to_numpy(), rows[VARIABLES].to_numpy()
    theirs = GWR(*data, bandwidth, fixed=True, sigma2_v1=False, n_jobs=1).fit()
    options = {"ADAPTIVE": False, "BANDWIDTH": repr(float(bandwidth)), "STANDARDIZE": False}
    ours = frame(regress(rows, xy, METHOD="gwr", **options)["OUTPUT"])
    assert_allclose(by_term(ours, "se"), theirs.bse, rtol=1e-4)


def test_the_cross_validated_bandwidth_is_that_of_leaving_each_station_out():
    rows, xy = made_up(40)
    x, y = np.column_stack([np.ones(40), rows[VARIABLES]]), rows.am_in.to_numpy()
    distances = cdist(xy, xy)

    def error(count):
        radii = np.sort(distances)[:, [count - 1]]
        roots = np.maximum(1 - (distances / radii) ** 2, 0) * (1 - np.eye(40))
        fits = [np.linalg.lstsq(x * w[:, None], y * w, rcond=None)[0] for w in roots]
        return np.sum((y - np.sum(x * fits, axis=1)) ** 2)

    result = regress(rows, xy, METHOD="gwr", CRITERION="cv", SEARCH="all", MIN_BANDWIDTH=9)
    assert frame(result["SUMMARY"]).bandwidth[0] == min(range(9, 41), key=error)


@pytest.mark.parametrize("criterion", ["aicc", "cv"])
def test_running_sums_score_every_bandwidth_as_plain_weights_do(criterion):
    rows, xy = made_up(50)
    xy = xy.round(-3)  # equal distances, and stations on one spot
    settings, places = Settings(criterion=criterion), Places(xy, True)
    near = Neighbourhoods.around(places, places, settings)
    x, y = standard(rows.local), standard(rows.am_in)
    quick = smoothers_of(x[:, None], near, settings, Progress())[0]
    plain = Smoother(x, near, near.weights, settings, Progress())
    (best, score), (expected, plain_score) = (
        smoother.search(y, lambda own: own + 3, "all") for smoother in (quick, plain)
    )
    assert best == expected
    assert_allclose([*map(score, range(8, 51))], [*map(plain_score, range(8, 51))], rtol=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("method", ["gwr", "mgwr"])
def test_the_default_search_is_never_worse_than_golden_section(method, seed):
    sample = sample_of(*made_up(100, seed))
    settings = Settings(method, ("bisquare", "gaussian")[seed % 2], adaptive=seed < 2)
    golden = regress_sample(sample, replace(settings, search="golden"), Progress())
    assert regress_sample(sample, settings, Progress()).fit.aicc <= golden.fit.aicc + 1e-6


def test_results_do_not_depend_on_row_order_units_or_threads(monkeypatch):
    rows, xy = made_up()
    expected = regress_sample(sample_of(rows, xy), Settings(), Progress()).fit.coefficients
    monkeypatch.setattr("ridershed.core.progress.thread_count", lambda: 1)
    alone = regress_sample(sample_of(rows, xy), Settings(), Progress()).fit.coefficients
    assert np.array_equal(alone, expected)
    other = rows.assign(local=rows.local * 1e6 + 1e9, am_in=rows.am_in / 1e4)[::-1]
    turned = regress_sample(sample_of(other, xy[::-1]), Settings(), Progress())
    assert_allclose(turned.fit.coefficients[::-1], expected, atol=1e-5)
