import gc
import json
import signal
import subprocess
import sys
import weakref

import numpy as np
import pytest
import torch
from pictures import TINY, TINY_PAPER, scene, tinted, weights_of

import tenshot
from tenshot import TenshotError
from tenshot.hardware import Hardware
from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.few_shot import method_for
from tenshot.methods.mtgan.recipe import PaperRecipe

PAPER = {"recipe": "paper", "size": 32, "device": "cpu", "precision": "float32"}
BRIEF = TINY_PAPER | {"query": 2, "inner_steps": 1}
TINT = (0, 0, 30)  # which no task of the family has
SUPPORT = (
    [scene(s, 34, 34) for s in range(4)],
    [tinted(scene(s, 34, 34), TINT) for s in range(4, 8)],
)


@pytest.fixture(scope="module")
def unbroken(tasks):
    return tenshot.meta_train(tasks, shots=2, steps=4, config=BRIEF, **PAPER)


@pytest.mark.parametrize("meta_gradient", ["second-order", "first-order", "reptile"])
def test_a_start_speeds_up_an_unseen_task(tasks, meta_gradient):
    networks = TINY_PAPER | {"width": 16}
    # Reptile moves only as far as its inner loop does, and this one is a twentieth of the paper's.
    steps, inner = (
        (30, {"inner_steps": 5, "inner_learning_rate": 5e-3})
        if meta_gradient == "reptile"
        else (100, {"inner_steps": 0})
    )
    config = networks | inner | {"meta_gradient": meta_gradient, "meta_batch": 1, "query": 2}
    start = tenshot.meta_train(tasks, shots=2, steps=steps, config=config, **PAPER)

    def error(init, steps):
        """The mean square from the true mapping, on pictures that it never saw."""
        model = tenshot.learn(*SUPPORT, init=init, steps=steps, config=networks, **PAPER)
        pictures = [scene(seed, 32, 32) for seed in range(50, 56)]
        return np.square(
            [model.translate(p).astype(int) - tinted(p, TINT) for p in pictures]
        ).mean()

    assert error(start, 10) < 0.8 * error("none", 30)


def test_both_directions_begin_from_the_start(unbroken, tmp_path):
    unbroken.save(tmp_path / "start")
    options = PAPER | {"steps": 1, "config": TINY_PAPER | {"learning_rate": 1e-9}}
    model = tenshot.learn(*SUPPORT, tmp_path / "model", init=tmp_path / "start", **options)
    loaded, fresh = (
        tenshot.load(tmp_path / "model", precision="float32"),
        tenshot.learn(*SUPPORT, seed=1, **options),
    )
    wanted = weights_of(unbroken.gan.generator)
    for reverse in (False, True):
        torch.testing.assert_close(
            weights_of(loaded.translator(reverse)), wanted, atol=1e-3, rtol=0
        )
        assert not torch.allclose(weights_of(fresh.translator(reverse)), wanted, atol=1e-2)
        ours, theirs = (each.translate(scene(0), reverse=reverse) for each in (model, loaded))
        assert np.abs(ours.astype(int) - theirs).max() <= 1
    assert tenshot.info(tmp_path / "start")["training"]["command"] == "meta-train"
    with pytest.raises(TenshotError, match="is a start, which cannot translate"):
        tenshot.load(tmp_path / "start")


def test_a_start_for_other_networks_is_refused(unbroken, model_file):
    for init, options, message in [
        (unbroken, {}, "by meta-train --recipe paper; pass --recipe paper"),
        (unbroken, {"recipe": "paper"}, "set width = 4 and blocks = 1 and critic_width = 4"),
        (model_file, {"recipe": "paper"}, "by learn --recipe fast; pass --recipe fast"),
    ]:
        with pytest.raises(TenshotError, match=f"made for other networks.*{message}"):
            tenshot.learn(*SUPPORT, init=init, steps=1, **options)


def test_an_episodes_learner_is_freed_without_the_collector():
    """Or memory would grow with every episode, and a CUDA graph be freed while one is recorded."""
    gc.disable()
    try:
        for recipe in (PaperRecipe(**TINY_PAPER), FastRecipe(**TINY)):
            method = method_for(recipe, Hardware.choose("cpu"), 32)
            learner = method.learner(SUPPORT, None, 0, both=False, inner=True)
            learner.step(0, 0)
            held = weakref.ref(
                learner.directions[0].batches.source if isinstance(recipe, FastRecipe) else learner
            )
            del learner
            assert held() is None
    finally:
        gc.enable()


def test_second_order_is_refused_where_it_cannot_run(tasks):
    with pytest.raises(TenshotError, match="meta_gradient"):
        tenshot.meta_train(tasks, config={"meta_gradient": "second-order"})
    with pytest.raises(TenshotError, match="set history = 0"):
        tenshot.meta_train(tasks, shots=2, config=BRIEF | {"history": 50}, **PAPER)
    huge = {"query": 2, "inner_steps": 10_000, "blocks": 16, "width": 128}  # 6 TB
    with pytest.raises(TenshotError, match="GB of weights"):
        tenshot.meta_train(tasks, shots=2, config=huge, **PAPER)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_resumes_to_the_same_weights(tasks, unbroken, tmp_path):
    path, steps = tmp_path / "start.safetensors", []
    options = PAPER | {"shots": 2, "steps": 4, "config": BRIEF}
    script = f"""
import signal, tenshot, tenshot.training.loop
tenshot.training.loop.CHECKPOINT_SECONDS = 0
kill = lambda progress: progress.done == 2 and signal.raise_signal(signal.SIGKILL)
tenshot.meta_train({str(tasks)!r}, {str(path)!r}, on_progress=kill, **{options})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    with pytest.raises(TenshotError, match="differs in pictures"):
        tenshot.meta_train(tasks, path, hold_out="red", resume=True, **options)
    resumed = tenshot.meta_train(tasks, path, resume=True, on_progress=steps.append, **options)
    assert [each.done for each in steps] == [3, 4]
    assert torch.equal(weights_of(resumed.gan), weights_of(unbroken.gan))
    assert sorted(each.name for each in tmp_path.iterdir()) == [path.name, "start.sheet.jpg"]
    assert tasks.name not in json.dumps(tenshot.info(path))


def test_a_paper_run_resumes_with_its_history(tmp_path):
    options = PAPER | {"steps": 6, "config": TINY_PAPER | {"history": 6}}

    def interrupt(progress):
        if progress.done == 3:
            signal.raise_signal(signal.SIGINT)

    tenshot.learn(*SUPPORT, tmp_path / "model", on_progress=interrupt, **options)
    resumed = tenshot.learn(*SUPPORT, tmp_path / "model", resume=True, **options)
    whole = tenshot.learn(*SUPPORT, **options)
    assert torch.equal(weights_of(resumed.translator()), weights_of(whole.translator()))


@pytest.mark.parametrize("meta_gradient", ["reptile", "first-order"])
def test_a_fast_start_is_trained_and_learned_from(tasks, tmp_path, meta_gradient):
    config = TINY | {"meta_gradient": meta_gradient, "query": 2, "inner_steps": 5}
    options = {"size": 32, "steps": 1, "config": config, "device": "cpu"}
    start = tenshot.meta_train(tasks, tmp_path / "start", shots=2, **options)
    assert start.gan.generator.output.weight.count_nonzero() > 0  # it began at 0
    model = tenshot.learn(*SUPPORT, init=tmp_path / "start", both=True, seed=1, **options)
    tuned = weights_of(model.translator().generator)
    torch.testing.assert_close(tuned, weights_of(start.gan.generator), atol=2e-3, rtol=0)
