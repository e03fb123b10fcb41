"""Files of format 1, each written by the release that its card names. Never write them again.

Their weights are a short random run, repeated so that they compress. Beside each model is what that
release made of input.png in float32, with its first label on; and then the way back, if it has one.
"""

import lzma
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

import tenshot
from tenshot.storage.model_file import _ARCHITECTURES, read_networks, write_model

FOLDER = Path(__file__).parent / "released"
NAMES = sorted(path.name.split(".")[0] for path in FOLDER.glob("*.xz"))


def unpacked(name, folder):
    path = folder / f"{name}.safetensors"
    path.write_bytes(lzma.decompress((FOLDER / f"{path.name}.xz").read_bytes()))
    return path, torch.nn.Conv2d(3, 3, 1) if "module" in name else None


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_whole(name, tmp_path):
    path, module = unpacked(name, tmp_path)
    write_model(tmp_path / "again", *read_networks(path, module=module))
    torch.testing.assert_close(load_file(tmp_path / "again"), load_file(path), atol=0, rtol=0)


@pytest.mark.parametrize("name", [name for name in NAMES if "start" not in name])
def test_it_translates_as_it_did(name, tmp_path):
    path, module = unpacked(name, tmp_path)
    model = tenshot.load(path, base=module, device="cpu", precision="float32")
    picture = np.array(Image.open(FOLDER / "input.png"))
    results = [
        model.translate(picture, to=model.card.labels[:1], reverse=reverse)
        for reverse in {False, model.card.reversible}
    ]
    assert np.abs(np.hstack(results) - np.array(Image.open(FOLDER / f"{name}.png"), int)).max() <= 1


def test_every_architecture_has_one(tmp_path):
    networks = [read_networks(unpacked(name, tmp_path)[0])[1] for name in NAMES]
    kinds = {type(part) for network in networks for part in network.modules()}
    assert set(_ARCHITECTURES.values()) <= kinds
