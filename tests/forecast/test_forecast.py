"""Forecasts on a small grid of lines, prepared through the real algorithms."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException

from ridershed.tests.support import Log, frame, layer, run

CRS = "EPSG:32648"
CENTRE = np.array([500_000, 150_000])
SPACING = 1200
FOLDER = tempfile.TemporaryDirectory()

LINES = {
    "red": [(x, 0) for x in range(-6, 7)],
    "blue": [(0, y) for y in range(-6, 7)],
    "green": [(x, 3) for x in range(-5, 5)],
}
EXTENSION = LINES | {"red": [*LINES["red"], *((x, 0) for x in (8, 9, 10, 11, 12))]}
TWIN = LINES | {"red": [*LINES["red"][:4], (-3 + 50 / SPACING, 0), *LINES["red"][4:]]}


def name(place):
    return f"{place[0]:.2f} {place[1]:.2f}"


@functools.cache
def homes(rezoned=False):
    random = np.random.default_rng(0)
    clusters = random.uniform([-8, -8], [14, 8], (250, 2))
    xy = np.repeat(clusters, 60, axis=0) + random.normal(0, 0.7, (15_000, 2))
    if rezoned:
        xy = np.vstack([xy, random.normal([0, -4], 0.1, (150, 2))])
    return layer({"category": ["home"] * len(xy)}, shapely.points(CENTRE + SPACING * xy), CRS)


def prepare(lines=LINES, rezoned=False, measure="count", **catchment):
    stops = pd.DataFrame(
        {"line": line, "sequence": order, "station": name(place), "place": place}
        for line, places in lines.items()
        for order, place in enumerate(places)
    )
    places = stops.drop_duplicates("station")
    points = shapely.points(CENTRE + SPACING * np.array(list(places["place"])))
    links = run("linksfromsequence", INPUT=layer(stops.drop(columns="place")))["OUTPUT"]
    network = run("network", INPUT=layer(places[["station"]], points, CRS), LINKS=links)
    areas = run("catchments", INPUT=network["OUTPUT"], **catchment)["OUTPUT"]
    measured = run("builtenvironment", INPUT=areas, POIS=homes(rezoned), POI_MEASURE=measure)
    return {"INPUT": measured["OUTPUT"], "PAIRS": network["PAIRS"]}


@functools.cache
def trained(exclusive=False, algorithm="trainod"):
    """A model's file, and the flows that it learnt: homes at both ends, and a decay with time."""
    today = prepare(EXCLUSIVE=exclusive)
    stations, pairs = frame(today["INPUT"]), frame(today["PAIRS"])
    random = np.random.default_rng(1)
    size = (
        stations.set_index("station")["poi_count_home"]
        / 70
        * random.lognormal(0, 0.15, len(stations))
    )
    mean = (
        pairs["origin"].map(size)
        * pairs["destination"].map(size)
        * np.exp(4 - pairs["minutes"] / 15)
    )
    flows = pairs[["origin", "destination"]].assign(am=random.poisson(mean) * 1.0)
    flows["all_day"] = 8 * flows["am"]
    path = Path(FOLDER.name) / f"{algorithm}-{exclusive}.ridershed"
    if algorithm == "trainod":
        run("trainod", **today, FLOWS=layer(flows), MODEL=path)
    else:
        entries = stations["station"].map(flows.groupby("origin")["am"].sum())
        points = shapely.points(stations[["station_lon", "station_lat"]].to_numpy())
        run("trainstations", INPUT=layer(stations.assign(am_in=entries), points), MODEL=path)
    return path, flows


def predict(plan, exclusive=False, algorithm="trainod", **options):
    return run("predict", MODEL=trained(exclusive, algorithm)[0], **plan, **options)


def test_an_unchanged_plan_changes_nothing(tmp_path):
    today = prepare()
    baseline = {"BASELINE": today["INPUT"], "BASELINE_PAIRS": today["PAIRS"]}
    for options in ({}, baseline):
        result = predict(today, REPORT=tmp_path / "r.html", **options)
        both = frame(result["OUTPUT"]).merge(trained()[1], on=["origin", "destination"])
        assert len(both) == len(trained()[1])
        assert both["am_x"].equals(both["am_y"])
        assert result["NET_TRIPS"] == result["GROSS_TRIPS"] == 0


@pytest.mark.parametrize("exclusive", [False, True])
def test_an_extension_that_touches_no_route_or_catchment_leaves_existing_pairs_alone(exclusive):
    plan = prepare(EXTENSION, EXCLUSIVE=exclusive)
    closeness = [
        frame(case["INPUT"]).set_index("station")["closeness"] for case in (prepare(), plan)
    ]
    assert (closeness[1] < closeness[0].reindex(closeness[1].index)).mean() > 0.7, (
        "no drift to resist"
    )
    result = predict(plan, exclusive)
    change = frame(result["CHANGE"]).merge(trained(exclusive)[1], on=["origin", "destination"])
    assert len(change) == len(trained(exclusive)[1])
    assert (change["am_change"] == 0).all()
    assert result["DIVERTED_TRIPS"] == 0
    assert result["NET_TRIPS"] == pytest.approx(result["GROSS_TRIPS"])
    assert result["GROSS_TRIPS"] > 0


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("algorithm", ["trainod", "trainstations"])
def test_a_station_50_m_from_another_adds_almost_no_net_trips(exclusive, algorithm):
    result = predict(prepare(TWIN, EXCLUSIVE=exclusive), exclusive, algorithm)
    summary = frame(result["SUMMARY"]).iloc[0]
    column = "am_total" if algorithm == "trainod" else "am_in"
    neighbour = frame(result["RIDERSHIP"]).set_index("station").loc[name((-3, 0))]
    before = neighbour[f"{column}_no_build"]
    assert 0.2 * before < summary["gross"] < 0.7 * before
    assert abs(summary["gross"] - summary["diverted"]) < 0.1 * before
    # The stop also delays those who ride through it, which can only lose trips.
    assert -0.02 * trained(exclusive)[1]["am"].sum() < summary["net"] < 0.1 * before


def test_a_rezoning_raises_its_own_stations_trips_and_no_other_pair():
    change = frame(predict(prepare(rezoned=True))["CHANGE"])
    ends = change[["origin", "destination"]]
    assert change.loc[(ends == name((0, -4))).any(axis=1), "am_change"].sum() > 0
    far = ~ends.isin([name((0, y)) for y in (-3, -4, -5)]).any(axis=1)
    assert (change.loc[far, "am_change"] == 0).all()


def test_land_use_that_both_cases_share_is_not_credited_to_the_project():
    future = prepare(rezoned=True)
    result = predict(prepare(EXTENSION, rezoned=True), BASELINE=future["INPUT"])
    assert frame(result["SUMMARY"])["other_change"].eq(0).all()
    assert frame(result["CHANGE"])["am_no_build"].sum() > trained()[1]["am"].sum()


def test_the_boards_numbers_agree_with_the_flows(tmp_path):
    plan = prepare(EXTENSION)
    result = predict(plan, ANNUAL_FACTOR=250, REPORT=tmp_path / "r.html")
    summary = frame(result["SUMMARY"]).set_index("period")
    change = frame(result["CHANGE"]).merge(frame(plan["PAIRS"]))
    assert summary.loc["am", "net"] == pytest.approx(change["am_change"].sum())
    assert summary.loc["year", "net"] == pytest.approx(250 * 8 * change["am_change"].sum())
    assert summary.loc["day", "net_passenger_km"] == pytest.approx(
        change["all_day_change"] @ change["km"]
    )

    stations = frame(result["RIDERSHIP"])
    new = stations[stations["is_new"]]
    assert len(new) == 5
    assert stations.loc[~stations["is_new"], "am_in_low80"].isna().all()
    bounds = new[[f"am_total{end}" for end in ("_low95", "_low80", "", "_high80", "_high95")]]
    assert (np.diff(bounds, axis=1) > 0).all()
    whole, one = (
        summary.loc["am", "gross_high80"] / summary.loc["am", "gross"],
        bounds.iloc[0, 3] / bounds.iloc[0, 2],
    )
    assert one ** (5**-0.5) < whole < one, "stations err together, but not as one"

    report = (tmp_path / "r.html").read_text()
    assert report.index("typically") < report.index("would carry") < report.index("most like it")
    assert "Ramp-up" in report


def test_a_value_outside_the_training_range_is_flagged():
    log = Log()
    stations = frame(predict(prepare(rezoned=True), feedback=log)["RIDERSHIP"]).set_index("station")
    assert stations["outside_training"].dropna().to_dict() == {name((0, -4)): "poi_count_home"}
    assert "outside the range seen in training" in log.text


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (lambda: prepare(RADIUS=500), r"radius is 500.*the model's is 800"),
        (lambda: prepare(EXCLUSIVE=True), "exclusive is True"),
        (
            lambda: prepare(measure="density"),
            "lacks variables that the model needs: poi_count_home",
        ),
        (lambda: {"INPUT": prepare(EXTENSION)["INPUT"]}, "needs travel times for the new stations"),
        (lambda: prepare(LINES | {"island": [(10, 5), (11, 5)]}), "No route joins"),
    ],
)
def test_a_plan_that_does_not_fit_the_model_is_refused(plan, message):
    with pytest.raises(QgsProcessingException, match=message):
        predict(plan())


def test_a_candidate_site_on_its_own_is_forecast_as_it_is_within_the_plan(tmp_path):
    plan, site = prepare(EXTENSION)["INPUT"], name((8, 0))
    whole = frame(predict({"INPUT": plan}, algorithm="trainstations")["RIDERSHIP"])
    plan.setSubsetString(f"station = '{site}'")
    alone = predict({"INPUT": plan}, algorithm="trainstations", REPORT=tmp_path / "r.html")
    expected = whole.set_index("station").loc[site, "am_in"]
    assert frame(alone["RIDERSHIP"])["am_in"].tolist() == pytest.approx([expected], rel=0.2)
    assert alone["NET_TRIPS"] is None


def test_a_network_that_shares_no_station_is_all_new(tmp_path):
    elsewhere = {"only": [(x + 0.5, -2) for x in range(1, 7)]}
    result = predict(prepare(elsewhere), REPORT=tmp_path / "r.html")
    assert len(frame(result["CHANGE"])) == 6 * 5
    assert result["NET_TRIPS"] == result["GROSS_TRIPS"] > 0


def test_a_closed_station_loses_its_trips():
    closed, flows = name((6, 0)), trained()[1]
    result = predict(prepare(LINES | {"red": LINES["red"][:-1]}))
    lost = flows.loc[(flows[["origin", "destination"]] == closed).any(axis=1), "all_day"].sum()
    assert result["NET_TRIPS"] == pytest.approx(-lost)
    assert frame(result["CHANGE"])["all_day_change"].sum() == pytest.approx(-lost)
