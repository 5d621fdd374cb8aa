import json

import pytest

from ridershed.tests.desktop import launch
from ridershed.tests.studies import dialog_scenarios

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, plan, today):
    cases = {"PLAN": json.dumps(plan), "TODAY": json.dumps(plan | today)}
    return launch.play(dialog_scenarios.__name__, tmp_path_factory.mktemp("dialogs"), **cases)


@pytest.mark.parametrize("name", [*(s.__name__ for s in dialog_scenarios.SCENARIOS), "exit"])
def test_processings_dialogs(outcomes, name):
    launch.check(outcomes, name)
