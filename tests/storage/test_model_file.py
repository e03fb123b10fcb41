import json

import numpy as np
import pytest
import torch
from pictures import random_painter, scene
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import tenshot
from tenshot import TenshotError
from tenshot.storage.model_file import write_model


@pytest.mark.parametrize("reverse", [False, True])
def test_a_saved_model_translates_the_same(model, model_file, reverse):
    loaded = tenshot.load(model_file, device="cpu", precision="float32")
    assert loaded.card == model.card
    ours, theirs = (each.translate(scene(0), reverse=reverse) for each in (model, loaded))
    assert np.array_equal(ours, theirs)


def test_the_backbone_is_stored_once(model_file):
    directions = {name.split(".")[0] for name in load_file(model_file) if "backbone" in name}
    assert directions == {"forward"}


def test_save_does_not_overwrite(model, model_file):
    with pytest.raises(TenshotError, match="exists"):
        model.save(model_file)


def test_non_finite_weights_are_not_written(model, tmp_path):
    painter = random_painter()
    painter.generator.output.bias[0] = torch.nan
    with pytest.raises(TenshotError, match="non-finite"):
        write_model(tmp_path / "model", model.card, painter, None)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("length", [0, 5, 1000, -1])
def test_a_truncated_file_is_refused(model_file, tmp_path, length):
    (tmp_path / "cut").write_bytes(model_file.read_bytes()[:length])
    with pytest.raises(TenshotError, match="truncated"):
        tenshot.load(tmp_path / "cut")


def painter(**settings):
    settings = {"size": 64, "widths": [8, 8, 16, 16], "regions": 3} | settings
    return {"architecture": {"name": "painter", "version": 1, "settings": settings}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (None, "not a tenshot model"),
        ({"format_version": 99}, "newer format 99"),
        ({"format_version": "one"}, "damaged"),
        ({"reversible": "perhaps"}, "damaged .reversible"),
        ({"architecture": {"name": "painter", "version": 9, "settings": {}}}, "unknown arch"),
        (painter(widths=[10**5] * 4), "do not fit"),
        (painter(size=10**9), "do not fit"),
        (painter(colour="red"), "do not fit"),
    ],
)
def test_a_wrong_card_is_refused(model_file, tmp_path, change, message):
    with safe_open(model_file, "pt") as file:
        card = json.loads(file.metadata()["tenshot"])
    metadata = {"tenshot": json.dumps(card | change)} if change else None
    save_file(load_file(model_file), tmp_path / "model", metadata)
    with pytest.raises(TenshotError, match=message):
        tenshot.load(tmp_path / "model")
