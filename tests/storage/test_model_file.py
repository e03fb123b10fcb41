import json
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import model_of, random_painter, scene
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import tenshot
from tenshot import TenshotError
from tenshot.api.start import SHIPPED
from tenshot.storage.model_file import read_networks, write_model
from tenshot.translators.editor import Editor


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


@pytest.mark.parametrize("kind", ["model", "start"])
def test_a_file_whose_last_third_is_zeros_is_refused(kind, model_file, tmp_path):
    path = tmp_path / kind
    write_model(path, *read_networks(model_file if kind == "model" else SHIPPED))
    content = path.read_bytes()
    path.write_bytes(content[: 2 * len(content) // 3].ljust(len(content), b"\0"))
    learn = partial(tenshot.learn, [scene(0)], [scene(1)], steps=1, size=32)
    for call in (tenshot.info, tenshot.load, lambda path: learn(init=path)):
        with pytest.raises(TenshotError, match=r"damaged .its checksum"):
            call(path)


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "model"
    model_of(Editor(32, ["Lächeln"], False, [8] * 4)).save(path)
    return path


@settings(max_examples=200)
@given(data=st.data(), bit=st.integers(0, 7))
def test_one_flipped_bit_is_refused(small_file, data, bit):
    content = bytearray(small_file.read_bytes())
    key, header = content.index(b"tenshot.sha256"), 8 + int.from_bytes(content[:8], "little")
    parts = [(0, key), (key, key + 14), (key, header - 1), (header, len(content) - 1)]
    content[data.draw(st.one_of(st.integers(*part) for part in parts))] ^= 1 << bit
    (path := small_file.with_name("flipped")).write_bytes(content)
    with pytest.raises(TenshotError, match="flipped"):
        tenshot.info(path)


def test_a_model_is_always_saved_as_the_same_bytes(small_file, tmp_path):
    model = tenshot.load(small_file)
    for _ in range(10):
        model.save(tmp_path / "again", overwrite=True)
        assert (tmp_path / "again").read_bytes() == small_file.read_bytes()


def test_a_file_that_cannot_be_reached_is_not_called_missing(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    for name, message in [
        ("loop", "Too many levels of symbolic links"),
        ("x" * 300, "File name too long"),
        ("absent", "not a file that exists"),
        (".", "is not a file;"),
    ]:
        with pytest.raises(TenshotError, match=message):
            tenshot.load(tmp_path / name)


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
    # With no checksum, as in a released file, so that only the card can be at fault.
    metadata = {"tenshot": json.dumps(card | change)} if change else None
    save_file(load_file(model_file), tmp_path / "model", metadata)
    with pytest.raises(TenshotError, match=message):
        tenshot.load(tmp_path / "model")
