"""Kills, a full disk, two runs with one output, degenerate examples and damaged files."""

import contextlib
import json
import lzma
import multiprocessing
import os
import random
import resource
import signal
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from dying import resume_and_die
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import TINY, TINY_ADAPT, TINY_PAPER, scene, write_folder
from safetensors.torch import load, load_file

import tenshot
from tenshot import TenshotError
from tenshot.data.labels import read_labelled
from tenshot.outputs import remove_partials, replacing
from tenshot.storage.checksum import with_checksum

RELEASED = Path(__file__).parent / "storage" / "released"
SMALL = {"size": 32, "device": "cpu"}
TRAINERS = "learn", "meta-train", "train", "adapt"


@pytest.fixture
def trainers(sides, tasks, model_file):
    meta = TINY_PAPER | {"query": 2, "inner_steps": 1}
    editor = {"widths": [8] * 4, "critic_width": 8, "batch": 2}
    return {
        "learn": partial(tenshot.learn, *sides, config=TINY),
        "meta-train": partial(tenshot.meta_train, tasks, recipe="paper", shots=2, config=meta),
        "train": partial(tenshot.train, tasks, config=editor),
        "adapt": partial(
            tenshot.adapt, model_file, known=sides[0], new=sides[1], config=TINY_ADAPT["fast"]
        ),
    }


@pytest.mark.parametrize("name", TRAINERS)
def test_a_run_that_is_killed_at_random_moments_ends_as_an_unbroken_one(name, trainers, tmp_path):
    context, chance = multiprocessing.get_context("forkserver"), random.Random(name)
    context.set_forkserver_preload(["timm", "accelerate", "torch._dynamo"])
    train, path = partial(trainers[name], steps=14, **SMALL), tmp_path / "run" / "model"
    train = partial(train, size="native") if name == "learn" else train  # which sets up sooner
    resume, steps = partial(train, path, resume=True), []
    for _ in range(2):
        moment = chance.randint(2, 3), chance.uniform(0.05, 1)
        arguments = resume, torch.get_num_threads(), *moment
        process = context.Process(target=resume_and_die, args=arguments)
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGALRM
    resume(on_progress=steps.append)
    train(tmp_path / "unbroken")
    assert steps[0].done > 4 and set(contents(path.parent)) == {"model", "model.sheet.jpg"}
    torch.testing.assert_close(load_file(path), load_file(tmp_path / "unbroken"), atol=0, rtol=0)


@contextlib.contextmanager
def no_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_full_disk_loses_no_training(trainers, tmp_path):
    train = partial(trainers["train"], tmp_path / "model", steps=4, resume=True, **SMALL)
    train(on_progress=lambda progress: progress.done == 2 and progress.stop())
    before = contents(tmp_path)
    with no_room(), pytest.raises(TenshotError, match=r"Cannot write .*model.* has room"):
        train()
    assert contents(tmp_path) == before and train().card.training.steps == 4


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp"])
def test_a_full_disk_spoils_no_result(model, tmp_path, suffix):
    folder = write_folder(tmp_path / "in", [scene(0, 300, 300)], suffix)
    (result,) = tenshot.translate(model, folder, tmp_path / "out").written
    before = contents(result.parent)
    with no_room():
        (reason,) = tenshot.translate(model, folder, result.parent, overwrite=True).failed.values()
    assert "room" in reason and contents(result.parent) == before


def test_a_run_whose_output_lies_among_its_examples_resumes(tmp_path):
    for name in "ab":
        write_folder(tmp_path / name, [scene(0), scene(1)])
    train = partial(tenshot.train, tmp_path, tmp_path / "a/model", steps=2, resume=True, **SMALL)
    train(on_progress=lambda progress: progress.stop())
    assert train().card.training.pictures == {"all": 4}


def test_a_second_run_cannot_take_the_first_ones_output(trainers, tmp_path):
    train, refused = partial(trainers["train"], tmp_path / "model", steps=1, **SMALL), []

    def meanwhile(_):
        with pytest.raises(TenshotError, match="Another run is writing"):
            train(overwrite=True)
        refused.append(True)

    train(on_progress=meanwhile)
    assert refused and set(contents(tmp_path)) == {"model", "model.sheet.jpg"}


def test_a_file_that_appears_while_a_run_sets_up_is_kept(trainers, monkeypatch, tmp_path):
    path = tmp_path / "model"
    monkeypatch.setattr("tenshot.api.run.Run.prepare", lambda *_: path.write_text("mine"))
    with pytest.raises(TenshotError, match="written meanwhile"):
        trainers["train"](path, steps=1, **SMALL)
    assert path.read_text() == "mine"


def test_another_process_keeps_its_half_written_file(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", os.getppid)
        writing = replacing(tmp_path / "a.png")
        writing.__enter__().write_text("theirs")
    remove_partials([tmp_path / "a.png"])
    writing.__exit__(None, None, None)
    assert (tmp_path / "a.png").read_text() == "theirs"


BLACK = np.zeros((32, 32, 3), np.uint8)


@pytest.mark.parametrize(
    ("source", "target", "side"),
    [(BLACK, BLACK, "source"), (~BLACK, scene(0), "source"), (scene(0), BLACK, "target")],
)
def test_a_blank_side_is_refused(source, target, side):
    with pytest.raises(TenshotError, match=f"The {side} pictures are all black, white or empty"):
        tenshot.learn([source] * 4, [target] * 4, steps=3, config=TINY, **SMALL)


FLAT = BLACK + 20


@pytest.mark.parametrize(
    ("source", "target", "count"), [(FLAT, FLAT, 4), (FLAT, scene(0), 1), (scene(0), FLAT, 1)]
)
def test_examples_of_one_colour_teach_what_they_show(source, target, count):
    model = tenshot.learn([source] * count, [target] * count, steps=3, config=TINY, **SMALL)
    assert abs(model.translate(source).mean() - target.mean()) < 12


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 70) | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=5,
)


def places(value):
    """Each (container, key) below a JSON value."""
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places(value[key])


@pytest.mark.parametrize(
    "name", ["editor", "stargan", "cut", "resnet", "resnet-start", "adapted-module"]
)
@settings(max_examples=int(os.environ.get("FUZZ", 60)))
@given(data=st.data())
def test_a_damaged_card_is_refused_or_works(name, data, tmp_path_factory):
    content = lzma.decompress((RELEASED / f"{name}.safetensors.xz").read_bytes())
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    card = json.loads(header["__metadata__"]["tenshot"])
    container, key = data.draw(st.sampled_from(list(places(card))))
    container[key] = data.draw(JSON)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(with_checksum(json.dumps(card), load(content)))
    try:
        tenshot.info(path)
        model = tenshot.load(path, base=torch.nn.Conv2d(3, 3, 1) if "module" in name else None)
        assert model.translate(BLACK, to=model.card.labels[:1]).shape == BLACK.shape
    except TenshotError as error:
        assert str(path) in str(error) and "checksum" not in str(error)


@settings(max_examples=int(os.environ.get("FUZZ", 300)))
@given(
    separator=st.sampled_from(" ,;\t"),
    damage=st.lists(
        st.tuples(
            st.integers(0, 40),
            st.integers(0, 6),
            st.binary(max_size=3) | st.text('\n\r ,;\t"-01²/\0', max_size=3).map(str.encode),
        ),
        max_size=3,
    ),
)
def test_a_damaged_table_of_labels_is_refused_or_read(separator, damage, tmp_path_factory):
    if not (folder := tmp_path_factory.getbasetemp() / "labelled").exists():
        write_folder(folder, [BLACK] * 2)
    header = "A B" if separator == " " else "file A B"
    text = bytearray(f"{header}\n0.png 1 -1\n1.png -1 1\n".replace(" ", separator).encode())
    for place, length, inserted in damage:
        text[place : place + length] = inserted
    (table := folder / "labels.txt").write_bytes(text)
    try:
        read = read_labelled(table, None)
        assert read.present.shape == (len(read.pictures), len(read.labels))
    except TenshotError as error:
        assert damage and ("label" in str(error))
