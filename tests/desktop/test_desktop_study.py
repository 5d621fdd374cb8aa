import pytest

from ridershed.tests.desktop import launch, study_scenarios

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    return launch.play(study_scenarios.__name__, tmp_path_factory.mktemp("study"))


@pytest.mark.parametrize("name", [*(s.__name__ for s in study_scenarios.SCENARIOS), "exit"])
def test_a_study_through_the_panel(outcomes, name):
    launch.check(outcomes, name)
