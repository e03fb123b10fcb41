"""`learn` without pairs changes only what the examples give evidence for."""

import logging
import signal

import numpy as np
import pytest
import torch
from pictures import TINY, error, scene, speckled, striped, textured, write_folder

import tenshot
from benchmarks.common.faults import damaged
from benchmarks.quality.modes import choice
from tenshot import TenshotError
from tenshot.data.demo_pictures import photo

OPTIONS = {"paired": False, "device": "cpu", "precision": "float32"}
SMALL = {"mode": "faithful", "config": {"widths": [16, 16, 16, 16], "crop": 32}} | OPTIONS


def crops(seed, count=10, side=128):
    """Of real photos. Each seed gives another sample of one kind of picture."""
    photos = [photo(name) for name in ("astronaut", "rocket", "cat", "coffee")]
    random, chosen = np.random.default_rng(seed), []
    for index in random.integers(len(photos), size=count):
        top, left = (random.integers(whole - 2 * side) for whole in photos[index].shape[:2])
        part = photos[index][top : top + 2 * side, left : left + 2 * side]
        chosen.append(part.reshape(side, 2, side, 2, 3).mean((1, 3)).round().astype(np.uint8))
    return chosen


CLEAN, OTHERS, NEW = crops(0), crops(1), crops(2, 4)


def grainy(seed):
    """With no grain at all, even rounding would count as noise."""
    return textured(seed, 96, 96) - np.random.default_rng(seed).integers(
        0, 8, (96, 96, 3), np.uint8
    )


def with_fault(pictures, fault):
    return [damaged(each, fault, seed) for seed, each in enumerate(pictures)]


def mean_error(model, inputs, truths):
    return np.mean([error(model.translate(a), b) for a, b in zip(inputs, truths, strict=True)])


@pytest.fixture(autouse=True)
def notices(caplog):
    caplog.set_level(logging.INFO, "tenshot")


def test_two_samples_of_one_kind_teach_nothing(caplog, tmp_path):
    tenshot.learn(CLEAN, OTHERS, tmp_path / "model", steps=1, **OPTIONS)
    assert "differ only as by chance" in caplog.text and "--mode free" in caplog.text
    assert mean_error(tenshot.load(tmp_path / "model"), NEW, NEW) == 0


@pytest.mark.parametrize("seed", range(3, 9))
def test_chance_is_seldom_taken_for_a_difference(seed):
    model = tenshot.learn(crops(seed), crops(100 + seed), mode="faithful", steps=1, **OPTIONS)
    assert mean_error(model, NEW, NEW) < 2


def test_too_few_pictures_cannot_tell(caplog):
    model = tenshot.learn(CLEAN[0], 255 - OTHERS[0], **OPTIONS)
    assert "too few pictures" in caplog.text and mean_error(model, NEW, NEW) == 0


def test_noise_is_found_and_removed_and_clean_pictures_stay(caplog):
    noisy, given = ([speckled(x, i) for i, x in enumerate(side)] for side in (OTHERS, NEW))
    model = tenshot.learn(noisy, CLEAN, steps=600, **SMALL | {"config": {"crop": 32}})
    assert "the first has noise." in caplog.text and model.card.size is None
    assert mean_error(model, given, NEW) < 0.75 * np.mean(list(map(error, given, NEW, strict=True)))
    assert mean_error(model, NEW, NEW) < 2
    blank = np.full((40, 40, 3), 200, np.uint8)
    assert np.ptp(model.translate(blank)[8:-8, 8:-8, 0]) <= 1


def test_blur_is_found_and_undone(caplog):
    cells = np.random.default_rng(0).integers(40, 220, (24, 14, 14, 3), np.uint8)
    sources, targets, new = np.split(cells.repeat(7, 1).repeat(7, 2), [10, 20])
    given = with_fault(new, "blur")
    model = tenshot.learn(with_fault(sources, "blur"), list(targets), steps=700, **SMALL)
    assert "the first has blur." in caplog.text
    assert mean_error(model, given, new) < 0.9 * np.mean(list(map(error, given, new, strict=True)))


def test_sharper_pictures_are_only_softened_a_little(tmp_path):
    tenshot.learn(CLEAN, with_fault(OTHERS, "blur"), tmp_path / "model", steps=9, **SMALL)
    model, soft = tenshot.load(tmp_path / "model"), with_fault(NEW, "blur")
    assert model.card.training.steps == 1 and not model.translator().only_maps_colours()
    unchanged = np.mean(list(map(error, NEW, soft, strict=True)))
    assert mean_error(model, NEW, soft) < 0.7 * unchanged > mean_error(model, NEW, NEW)


@pytest.mark.parametrize(
    ("fault", "words"),
    [("haze", "other tones"), ("cast", "a colour cast"), ("vignette", "a vignette")],
)
def test_a_fault_of_colour_needs_no_network(fault, words, caplog):
    sources, targets, new = ([grainy(s + i) for i in range(10)] for s in (0, 10, 20))
    model, given = (
        tenshot.learn(with_fault(sources, fault), targets, steps=1, **SMALL),
        with_fault(new, fault),
    )
    assert words in caplog.text and model.translator().generator is None
    assert mean_error(model, given, new) < 0.5 * np.mean(list(map(error, given, new, strict=True)))


@pytest.mark.parametrize("fault", ["haze", "cast"])
def test_a_picture_that_is_clean_already_keeps_its_colours(fault, tmp_path):
    sources, targets, new = ([grainy(s + i) for i in range(10)] for s in (0, 10, 20))
    tenshot.learn(with_fault(sources, fault), targets, tmp_path / "model", steps=1, **SMALL)
    assert mean_error(tenshot.load(tmp_path / "model"), new, new) < 1


def test_each_dark_picture_gets_its_own_gain(caplog):
    sources, targets = ([textured(s + i, 48, 48) for i in range(10)] for s in (0, 10))
    gains = np.geomspace(0.1, 0.45, 10)
    dark = [(x * gain).round().astype(np.uint8) for x, gain in zip(sources, gains, strict=True)]
    model, new = tenshot.learn(dark, targets, steps=1, **SMALL), textured(99, 48, 48)
    assert "uneven exposure" in caplog.text
    results = [model.translate((new * gain).round().astype(np.uint8)) for gain in (0.12, 0.4)]
    assert error(*results) < 10 and error(results[0], new) < 25


def test_a_network_that_finds_no_fault_is_left_out(caplog):
    noisy = [speckled(x, i) for i, x in enumerate(OTHERS)]
    model = tenshot.learn(noisy, CLEAN, steps=2, **SMALL)
    assert "so it is left out" in caplog.text and model.translator().generator is None


def test_a_stopped_run_resumes_to_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr("tenshot.methods.faithful.trainer._SELECTIVE", 0)  # keep so young a network

    def interrupt(progress):
        if progress.done == 80:  # after the overlays were first lifted anew
            signal.raise_signal(signal.SIGINT)

    def learn(*output, **options):
        noisy = [speckled(x, i) for i, x in enumerate(OTHERS)]
        return tenshot.learn(noisy, CLEAN, *output, steps=130, **SMALL | options)

    assert not learn(tmp_path / "model", on_progress=interrupt).card.training.finished
    with pytest.raises(TenshotError, match="differs in --mode"):
        learn(tmp_path / "model", resume=True, mode="free")
    ours, whole = learn(tmp_path / "model", resume=True).translator(), learn().translator()
    assert whole.generator
    torch.testing.assert_close(ours.state_dict(), whole.state_dict(), atol=0, rtol=0)


def test_auto_repaints_only_for_another_medium():
    scenes = [scene(seed) for seed in range(8)]
    assert choice(scenes[:4], list(map(striped, scenes[4:]))) == "free"
    assert choice(with_fault(OTHERS, "noise"), CLEAN) == "faithful: noise"


@pytest.mark.parametrize(
    "options", [{"mode": "free"}, {"both": True}, {"config": TINY}, {"config": {"batch": 1}}]
)
def test_the_options_of_a_look_choose_that_mode(options, monkeypatch):
    monkeypatch.setattr("tenshot.api.learn_unpaired._free", lambda *_, **__: "free")
    assert tenshot.learn(CLEAN, OTHERS, paired=False, **options) == "free"


def test_colour_mode_gives_a_lut_for_each_way_even_from_one_picture(tmp_path):
    def warm(picture):
        return (picture * [1, 0.8, 0.5] + [30, 10, 0]).round().astype(np.uint8)

    sides = [scene(0)], [warm(scene(0))[::-1]]
    tenshot.learn(*sides, tmp_path / "model", mode="colour", both=True)
    model = tenshot.load(tmp_path / "model")
    assert error(model.translate(scene(1)), warm(scene(1))) < 8
    assert error(model.translate(model.translate(scene(1)), reverse=True), scene(1)) < 1
    assert tenshot.export(model, tmp_path / "look.cube").exists()


def test_pictures_unlike_the_examples_are_named_once(tmp_path, caplog):
    examples = [textured(seed) for seed in range(10)]
    tenshot.learn(examples, [each // 2 for each in examples], tmp_path / "model", paired=True)
    hidden = np.dstack([textured(23) // 9, np.zeros((64, 64), np.uint8)])
    pictures = [textured(20), textured(21) // 9, textured(22) * np.uint8([1, 0, 0]), hidden]
    folder = write_folder(tmp_path / "new", pictures)
    result = tenshot.translate(tmp_path / "model", folder, tmp_path / "out")
    assert [each.name for each in result.unfamiliar] == ["1.png", "2.png"]
    assert len(result.written) == 4 and caplog.text.count("Check the results") == 1
    familiar = tenshot.info(tmp_path / "model")["training"]["familiar"]
    assert len(familiar["low"] + familiar["high"]) == 12


@pytest.mark.parametrize("value", [20, None])
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (64, 70)])
def test_flat_or_tiny_pictures_give_a_model(shape, value):
    random = np.random.default_rng(0)
    sides = [
        [np.full(shape, value or random.integers(9, 240), np.uint8) for _ in range(3)] for _ in "ab"
    ]
    result = tenshot.learn(*sides, steps=2, mode="faithful", **OPTIONS).translate(NEW[0])
    assert result.shape == NEW[0].shape
