import pytest

from ridershed.tests.support import run
from ridershed.tools import demo


@pytest.fixture(scope="package")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    run("demodata", OUTPUT=folder)
    return folder


def few(layers):
    return {name: layers[name] for name in ("STATIONS", "LINKS", "POIS", "POPULATION")}


@pytest.fixture(scope="package")
def today(city):
    return few(demo.city_layers(city, demo.TODAY))


@pytest.fixture(scope="package")
def planned(city):
    return few(demo.city_layers(city, demo.PLANNED))


@pytest.fixture(scope="package")
def flow_study(city, today):
    path = city / "flows.ridershed"
    fares = {"INPUT": city / "trips.csv", "PERIODS": "am=07:00-09:00"}
    variables = "population_density;poi_office;poi_commercial;degree"
    return run("odstudy", **today, **fares, VARIABLES=variables, model=path)


@pytest.fixture(scope="package")
def plan(flow_study, planned):
    return {**planned, "MODEL": flow_study["model"]}
