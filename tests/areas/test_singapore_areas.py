"""Every station-area column of Singapore's independently computed reference table."""

import numpy as np
import pandas as pd
import pytest

from ridershed.tests.support import frame, run, shared, singapore

SOURCES = {
    "POIS": "pois",
    "POPULATION": "population",
    "ROADS": "roads",
    "BUS_STOPS": "bus_stops",
    "BUS_ROUTES": "bus_route_stops",
    "BIKE_DOCKS": "bike_parking",
    "ENTRANCES": "entrances",
    "PRICES": "flat_sales",
}


def measure(source):
    areas = run("catchments", INPUT=source("stations"))["OUTPUT"]
    layers = {parameter: source(name) for parameter, name in SOURCES.items()}
    areas = run("builtenvironment", INPUT=areas, POI_MEASURE="count", BIKE_FIELD="racks", **layers)
    areas = run("addvariable", INPUT=areas["OUTPUT"], LAYER=layers["POIS"], NAME="pois")
    dwellings = {"FIELD": "dwellings", "STATISTIC": "sum", "NAME": "dwellings"}
    areas = run("addvariable", INPUT=areas["OUTPUT"], LAYER=source("public_housing"), **dwellings)
    return frame(areas["OUTPUT"]).set_index("name").drop(columns=["fid", "prepared_with"])


@pytest.fixture(scope="module")
def measured():
    return measure(singapore)


@pytest.fixture(scope="module")
def reference(measured):
    table = pd.read_csv(shared("singapore/reference_stations.csv"), index_col="name")
    names = {
        "entropy_10_classes": "land_use_mix",
        "bike_racks": "bike_docks",
        "price_per_m2": "house_price",
        "residents": "population",
        "road_km_per_km2": "road_density",
        **{name: f"poi_count_{name[2:]}" for name in table if name.startswith("n_")},
    }
    return table.loc[measured.index, :"road_km_per_km2"].rename(columns=names)


def test_every_column_matches_the_reference(measured, reference):
    assert reference.shape == (156, 20)
    for name in reference.columns.drop(["population", "road_density"]):
        differs = ~np.isclose(measured[name], reference[name], rtol=0, atol=1e-5, equal_nan=True)
        # A point within a centimetre of a circle's edge may fall either way.
        assert differs.sum() <= 1, (name, measured[name][differs], reference[name][differs])
        np.testing.assert_allclose(measured[name], reference[name], rtol=0.02, atol=1e-5)
    np.testing.assert_allclose(measured["population"], reference["population"], rtol=2e-3, atol=0.1)
    np.testing.assert_allclose(measured["road_density"], reference["road_density"], rtol=2e-3)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:32648"])
def test_the_inputs_crs_changes_nothing(measured, crs, tmp_path):
    import processing

    def reprojected(name):
        output = str(tmp_path / f"{name}.gpkg")
        values = {"INPUT": singapore(name), "TARGET_CRS": crs, "OUTPUT": output}
        return processing.run("native:reprojectlayer", values)["OUTPUT"]

    pd.testing.assert_frame_equal(measure(reprojected), measured, rtol=1e-5, atol=1e-6)
