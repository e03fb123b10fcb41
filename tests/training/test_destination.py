"""What stopping, resuming and blocked files do to a model that is already there."""

import errno
import logging
import shutil
from functools import partial
from pathlib import Path

import pytest
from pictures import TINY, TINY_ADAPT, TINY_PAPER

import tenshot
from tenshot import TenshotError, outputs
from tenshot.api import run
from tenshot.training import loop

SMALL = {"size": 32, "steps": 3, "device": "cpu"}
PAPER = {"recipe": "paper", "config": TINY_PAPER}


@pytest.fixture
def learn(sides, tmp_path):
    return partial(tenshot.learn, *sides, tmp_path / "look.safetensors", **PAPER, **SMALL)


def stop(progress):
    progress.stop()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def steps_in(path):
    return tenshot.info(path)["training"]["steps"]


@pytest.mark.parametrize("name", ["learn", "meta-train", "train", "adapt"])
def test_a_stopped_run_is_saved_beside_a_finished_model(
    name, sides, tasks, model_file, monkeypatch, tmp_path
):
    meta = TINY_PAPER | {"query": 2, "inner_steps": 1}
    editor = {"widths": [8] * 4, "critic_width": 8, "batch": 2}
    trainer = {
        "learn": partial(tenshot.learn, *sides, config=TINY),
        "meta-train": partial(tenshot.meta_train, tasks, recipe="paper", shots=2, config=meta),
        "train": partial(tenshot.train, tasks, config=editor),
        "adapt": partial(
            tenshot.adapt, model_file, known=sides[0], new=sides[1], config=TINY_ADAPT["fast"]
        ),
    }[name]
    path = shutil.copy(model_file, tmp_path / "look.safetensors")
    (tmp_path / "look.sheet.jpg").write_text("the finished model's")
    train, before = partial(trainer, path, **SMALL), contents(tmp_path)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "PREVIEW_SECONDS", 0)

    train(overwrite=True, on_progress=stop)
    assert before.items() <= contents(tmp_path).items()
    assert steps_in(tmp_path / "look.stopped.safetensors") == 1
    assert (tmp_path / "look.stopped.sheet.jpg").exists()

    train(resume=True)
    after = contents(tmp_path)
    assert after.keys() == before.keys() and not after.items() & before.items()
    assert steps_in(path) == 3
    for overwrite in (False, True):
        with pytest.raises(TenshotError, match="already finished") as error:
            train(resume=True, overwrite=overwrite)
        assert "--overwrite" not in str(error.value)
        assert ("--init" in str(error.value)) == (name == "learn")
    assert contents(tmp_path) == after


def test_the_advice_to_train_further_works(learn, sides, tmp_path):
    learn()
    path = tmp_path / "look.safetensors"
    tenshot.learn(*sides, tmp_path / "more", init=path, resume=True, **PAPER, **SMALL)
    assert steps_in(tmp_path / "more") == 3


@pytest.mark.parametrize("theirs", ["look.stopped.safetensors", "look.stopped.sheet.jpg"])
def test_a_file_with_the_side_name_is_kept(learn, tmp_path, theirs):
    learn(on_progress=stop)
    shutil.copy(tmp_path / "look.safetensors", tmp_path / theirs)  # even a stopped model
    learn(resume=True)
    before = contents(tmp_path)
    learn(overwrite=True, on_progress=stop)
    learn(resume=True, on_progress=stop)
    assert steps_in(tmp_path / "look.stopped-2.safetensors") == 2
    assert before.items() <= contents(tmp_path).items()
    learn(resume=True)
    assert contents(tmp_path).keys() == before.keys()
    assert contents(tmp_path)[theirs] == before[theirs]


def test_a_file_that_takes_the_side_name_during_the_run_is_kept(learn, tmp_path):
    def meanwhile(progress):
        (tmp_path / "look.stopped.safetensors").write_text("mine")
        progress.stop()

    learn()
    with pytest.raises(TenshotError, match="written meanwhile"):
        learn(overwrite=True, on_progress=meanwhile)
    learn(resume=True)
    assert (tmp_path / "look.stopped.safetensors").read_text() == "mine"


@pytest.mark.parametrize("over_another", [False, True])
def test_a_leftover_checkpoint_gives_no_right_to_a_finished_model(
    learn, model_file, tmp_path, over_another
):
    if over_another:
        learn()
    learn(overwrite=True, on_progress=stop)
    path = shutil.copy(model_file, tmp_path / "look.safetensors")
    before, seen = contents(tmp_path), []
    with pytest.raises(TenshotError, match="already finished"):
        learn(resume=True)
    with pytest.raises(TenshotError, match="exists"):
        learn()
    assert contents(tmp_path) == before
    learn(resume=True, overwrite=True, on_progress=seen.append)
    assert seen[0].done == 2 and steps_in(path) == 3 and len(contents(tmp_path)) == 2


@pytest.mark.parametrize("folder", [".", "absent"])
@pytest.mark.parametrize("name", ["m" * 249, "m" * 237 + ".safetensors", "m" * 300, "é" * 125])
def test_a_name_that_is_too_long_is_refused_before_training(sides, tmp_path, folder, name):
    with pytest.raises(TenshotError, match="choose a shorter name"):
        path = tmp_path / folder / name
        tenshot.learn(*sides, path, on_progress=pytest.fail, **PAPER, **SMALL)
    assert not contents(tmp_path)


def test_the_longest_name_works(sides, tmp_path):
    train = partial(tenshot.learn, *sides, tmp_path / ("m" * 245), **PAPER, **SMALL)
    train(on_progress=stop)
    assert train(resume=True).card.training.finished
    with pytest.raises(TenshotError, match="choose a shorter name"):  # for the stopped model
        train(overwrite=True, on_progress=pytest.fail)


def test_a_blocked_checkpoint_or_sheet_does_not_end_training(learn, monkeypatch, tmp_path, caplog):
    def replace(self, target):
        if target.name != "look.safetensors":
            raise PermissionError(errno.EACCES, "Access is denied")
        return self.rename(target)

    learn(on_progress=stop)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "PREVIEW_SECONDS", 0)
    monkeypatch.setattr(outputs, "sleep", lambda _: None, raising=False)
    monkeypatch.setattr(Path, "replace", replace)
    with caplog.at_level(logging.INFO, "tenshot"):
        learn(resume=True)
    assert steps_in(tmp_path / "look.safetensors") == 3 and len(contents(tmp_path)) == 2
    assert "resume: Access is denied" in caplog.text and "jpg: Access is denied" in caplog.text
    assert "contact sheet" not in caplog.messages[-1]
