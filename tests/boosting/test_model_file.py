"""Saving a model, and opening files that are old, damaged or hostile."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ridershed.core.boosting.model_file import MANIFEST, model_bytes, read_model
from ridershed.core.errors import RidershedError
from ridershed.tests.boosting.cities import od_model, station_model

STORED = Path(__file__).with_name("stored")


def rewritten(content, change):
    """The archive after `change` has edited its manifest and its members."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(manifest, members)
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, data in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return result.getvalue()


def replacing_left_children(array):
    def change(manifest, members):
        data = io.BytesIO()
        name = manifest["targets"][0]["fits"][0]["trees"]["left"]["$array"]
        np.save(data, array(np.load(io.BytesIO(members[name]))))
        members[name] = data.getvalue()

    return change


@pytest.mark.parametrize("trained", [od_model, station_model])
def test_a_model_comes_back_whole(trained, tmp_path):
    model, path = trained()[0], tmp_path / "model.ridershed"
    path.write_bytes(model_bytes(model))
    opened = read_model(path)
    pd.testing.assert_frame_equal(opened.scores, model.scores)
    for name, target in model.targets.items():
        again = opened.targets[name]
        fits = [(t.final, t.folds[-1], t.resamples[-1]) for t in (target, again)]
        for fit, copy in zip(*fits, strict=True):
            np.testing.assert_array_equal(
                copy.raw(opened.design.matrix), fit.raw(model.design.matrix)
            )


def test_a_file_of_format_version_1_still_gives_the_same_predictions():
    model = read_model(STORED / "version_1.ridershed")
    fit = model.targets["am"].final
    observed, predicted = model.targets["am"].observed, fit.predict(model.design.matrix)
    stored_error = model.score("am", validation="fit")["mse"]
    assert np.mean((observed - predicted) ** 2) == pytest.approx(stored_error, rel=1e-9)
    assert fit.linear is not None
    assert model.preparation.catchment["radius"] == 800


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"origin,destination\n",
        lambda content: content[: len(content) // 2],
        lambda content: content[:200] + bytes(60) + content[260:],
        lambda content: rewritten(content, lambda manifest, _: manifest.pop("stations")),
        lambda content: rewritten(content, lambda manifest, _: manifest["station_ids"].pop()),
        lambda content: rewritten(content, lambda manifest, _: manifest["targets"].clear()),
        lambda content: rewritten(content, replacing_left_children(np.zeros_like)),
        lambda content: rewritten(content, replacing_left_children(lambda a: a.astype(object))),
    ],
)
def test_a_damaged_file_is_named_with_the_fix(damage, tmp_path):
    path = tmp_path / "broken.ridershed"
    path.write_bytes(damage(model_bytes(od_model()[0])))
    with pytest.raises(
        RidershedError, match=r"broken\.ridershed is damaged.*train the model again"
    ):
        read_model(path)


def test_a_newer_format_asks_for_an_update(tmp_path):
    path = tmp_path / "new.ridershed"
    path.write_bytes(
        rewritten(model_bytes(od_model()[0]), lambda m, _: m.update(format_version=99))
    )
    with pytest.raises(RidershedError, match="Update the plugin"):
        read_model(path)
