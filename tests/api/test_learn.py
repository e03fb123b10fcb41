import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from pictures import TINY, scene, striped
from PIL import Image

import tenshot
from tenshot import TenshotError
from tenshot.extractors import dino

OPTIONS = {"size": 64, "config": TINY, "device": "cpu"}


def stripe_amplitude(picture):
    """Of vertical stripes with a period of 5 to 10 px; `striped` gives about 45."""
    grey = picture.mean(2) * np.hanning(picture.shape[1])
    frequencies = np.fft.rfftfreq(picture.shape[1])
    band = np.fft.rfft(grey)[:, (frequencies > 0.1) & (frequencies < 0.2)]
    return np.sqrt((np.abs(band) ** 2).sum(1).mean()) / picture.shape[1] * 3.27


def same_weights(a, b):
    ours, theirs = a.translator().state_dict(), b.translator().state_dict()
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


@pytest.fixture(scope="module")
def unbroken(sides):
    return tenshot.learn(*sides, steps=12, **OPTIONS)


def test_it_learns_stripes_and_the_way_back(sides):
    model = tenshot.learn(*sides, both=True, steps=300, **OPTIONS)
    plain, wanted = scene(99), striped(scene(99))
    assert stripe_amplitude(plain) < 2 and stripe_amplitude(wanted) > 40
    assert stripe_amplitude(model.translate(plain)) > 20
    assert stripe_amplitude(model.translate(wanted, reverse=True)) < 20


def test_the_colour_map_alone_makes_a_linear_colour_change():
    def warm(picture):
        return (picture * [1, 0.8, 0.5] + [40, 10, 0]).astype(np.uint8)

    model = tenshot.learn([scene(0)], [Image.fromarray(warm(scene(0))[::-1])], steps=1, **OPTIONS)
    assert np.abs(model.translate(scene(1)).astype(int) - warm(scene(1))).mean() < 8


def test_it_learns_a_colour_change_that_no_colour_map_can_make():
    def with_disc(seed, colour):
        centre = np.random.default_rng(seed).integers(24, 40, (2, 1, 1))
        inside = np.hypot(*(np.indices((64, 64)) - centre)) < 14
        return np.where(inside[..., None], colour, scene(seed)).astype(np.uint8), inside

    red, blue = (200, 60, 60), (60, 60, 200)
    source = [with_disc(seed, red)[0] for seed in range(10)]
    target = [with_disc(seed, blue)[0] for seed in range(10, 20)]
    model = tenshot.learn(source, target, steps=150, **OPTIONS)
    wanted, inside = with_disc(99, blue)
    error = np.abs(model.translate(with_disc(99, red)[0]).astype(int) - wanted)
    assert error[inside].mean() < 30 and error[~inside].mean() < 8  # the input has 93 and 0


def test_one_picture_a_side_teaches_a_texture():
    def ribbed(picture):
        return (picture * 0.75 + striped(picture) * 0.25).astype(np.uint8)

    model = tenshot.learn([scene(0)], [ribbed(scene(0))[::-1]], steps=150, **OPTIONS)
    assert stripe_amplitude(model.translate(scene(1))) > stripe_amplitude(ribbed(scene(1))) / 2


def test_the_seed_decides_the_weights(sides, unbroken):
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert same_weights(tenshot.learn(*sides, steps=12, **OPTIONS), unbroken)
    assert torch.equal(torch.get_rng_state(), state)
    assert not same_weights(tenshot.learn(*sides, steps=12, seed=1, **OPTIONS), unbroken)


def test_ctrl_c_saves_a_model_and_resume_finishes_it(sides, unbroken, tmp_path):
    def interrupt(progress):
        if progress.done == 5:
            signal.raise_signal(signal.SIGINT)

    path = tmp_path / "look.safetensors"
    tenshot.learn(*sides, path, steps=12, on_progress=interrupt, **OPTIONS)
    stopped = tenshot.load(path)
    assert (stopped.card.training.steps, stopped.card.training.finished) == (5, False)
    assert not stopped.translator().generator.has_zero_output()

    with pytest.raises(TenshotError, match="pass --resume"):
        tenshot.learn(*sides, path, steps=12, **OPTIONS)
    with pytest.raises(TenshotError, match="differs in pictures and --seed"):
        tenshot.learn(*sides[::-1], path, steps=12, seed=1, resume=True, **OPTIONS)
    tenshot.learn(*sides, path, steps=12, resume=True, **OPTIONS)
    assert same_weights(tenshot.load(path), unbroken)
    assert sorted(each.name for each in tmp_path.iterdir()) == [path.name, "look.sheet.jpg"]
    assert sides[0].name not in json.dumps(tenshot.info(path))


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_same_weights(sides, unbroken, tmp_path):
    path, steps = tmp_path / "look.safetensors", []
    script = f"""
import signal, tenshot, tenshot.training.loop
tenshot.training.loop.CHECKPOINT_SECONDS = 0
kill = lambda progress: progress.done == 7 and signal.raise_signal(signal.SIGKILL)
tenshot.learn(*{[str(each) for each in (*sides, path)]}, steps=12, on_progress=kill, **{OPTIONS})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    resumed = tenshot.learn(
        *sides, path, steps=12, resume=True, on_progress=steps.append, **OPTIONS
    )
    assert [each.done for each in steps] == [8, 9, 10, 11, 12]
    assert same_weights(resumed, unbroken)


def test_a_diverged_run_saves_no_model(sides, tmp_path):
    options = OPTIONS | {"config": TINY | {"learning_rate": 1e30}}
    with pytest.raises(TenshotError, match="stopped being finite"):
        tenshot.learn(*sides, tmp_path / "model", steps=12, **options)
    assert not list(tmp_path.iterdir())


def test_init_starts_from_a_models_generator(sides, model, model_file):
    options = OPTIONS | {"config": TINY | {"keep": "last"}}
    tuned = tenshot.learn(*sides, init=model_file, steps=1, **options)
    ours, theirs = (each.translator().generator.state_dict() for each in (tuned, model))
    torch.testing.assert_close(ours, theirs, atol=2e-3, rtol=0)
    with pytest.raises(TenshotError, match="made for other networks"):
        tenshot.learn(*sides, init=model_file, steps=1)


def test_flat_examples_and_thin_strips_give_a_model():
    flat = [np.full(shape, 20, np.uint8) for shape in [(1, 1), (2, 900), (70, 64), (64, 64)]]
    model = tenshot.learn(flat, flat, steps=12, **OPTIONS)
    assert np.abs(model.translate(flat[3]) - 20.0).max() < 20


def test_at_native_scale_there_are_no_regions_and_no_networks_for_them(
    sides, tmp_path, monkeypatch
):
    monkeypatch.setattr(dino, "DinoTokens", None)
    options = OPTIONS | {"size": "native", "config": TINY | {"keep": "last"}}
    model = tenshot.learn(*sides, tmp_path / "model", steps=3, **options)
    loaded = tenshot.load(tmp_path / "model", device="cpu")
    assert not any("backbone" in name for name in loaded.translator().state_dict())
    assert np.array_equal(loaded.translate(scene(9)), model.translate(scene(9)))
