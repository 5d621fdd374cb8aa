"""The recommended flow model on real data, from the fare file on."""

import pytest

from ridershed.benchmarks import singapore
from ridershed.tests.support import frame, run, shared


@pytest.mark.slow
def test_unseen_stations_are_predicted_well_beyond_gravity(tmp_path):
    shared("singapore")
    inputs = singapore.measure(tmp_path, singapore.layer("stations"), singapore.layer("lines"))
    flows = singapore.import_flows(tmp_path)
    result = run("trainod", **inputs, FLOWS=flows, TARGETS="am", MODEL=tmp_path / "m.ridershed")
    scores = frame(result["SCORES"]).query("validation == 'new_station'").set_index("model")
    assert scores.loc["gravity", "d2"] == pytest.approx(0.72, abs=0.02)
    assert scores.loc["boosted", "d2"] > 0.81
    assert 0.72 <= scores.loc["boosted", "coverage80"] <= 0.88
