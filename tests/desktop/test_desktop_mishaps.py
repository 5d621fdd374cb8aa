import pytest

from ridershed.tests.desktop import launch, mishap_scenarios

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    return launch.play(mishap_scenarios.__name__, tmp_path_factory.mktemp("mishaps"))


@pytest.mark.parametrize("name", [*(s.__name__ for s in mishap_scenarios.SCENARIOS), "exit"])
def test_the_panel_survives(outcomes, name):
    launch.check(outcomes, name)
