"""The two things that crash Apple's MPS, looked for on a CPU that is treated as MPS."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from pictures import TINY, TINY_ADAPT, TINY_PAPER, look, scene, write_folder
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.utils._python_dispatch import TorchDispatchMode

import tenshot
from tenshot import hardware

SMALL = {"size": 32, "steps": 1, "device": "cpu", "precision": "float32"}


@pytest.fixture(autouse=True)
def as_mps(monkeypatch):
    monkeypatch.setattr(hardware, "_is_mps", lambda _: True, raising=False)


class Pooling(TorchDispatchMode):
    """Notes whether each tensor that reaches a pooling's backward pass is channels last."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        if "pool" in str(function) and "backward" in str(function):
            for each in arguments[:2]:
                last = each.stride(1) == 1 and not each.is_contiguous()
                self.seen.append((str(function), each.shape, last))
        return function(*arguments, **options or {})


@pytest.mark.parametrize("name", ["learn", "meta-train", "train", "adapt", "adapt paper"])
def test_nothing_channels_last_reaches_poolings_backward_pass(name, sides, tasks, model_file):
    adapt = partial(tenshot.adapt, model_file, known=sides[0], new=sides[1])
    meta = TINY | {"query": 2, "inner_steps": 1}
    editor = {"widths": [8] * 4, "critic_width": 8, "batch": 2}
    train = {
        "learn": partial(tenshot.learn, *sides, both=True, config=TINY),
        "meta-train": partial(tenshot.meta_train, tasks, shots=2, config=meta),
        "train": partial(tenshot.train, tasks, config=editor),
        "adapt": partial(adapt, config=TINY_ADAPT["fast"]),
        "adapt paper": partial(adapt, recipe="paper", config=TINY_ADAPT["paper"]),
    }[name]
    with Pooling() as pooling:
        train(**SMALL)
    assert pooling.seen
    assert not {each for each in pooling.seen if each[-1]}


def test_training_and_translating_take_turns(sides, tmp_path):
    """As on the page, where a run has a thread, and so has each picture."""
    inside, overlaps, translated = set(), [], threading.Event()

    def linger(*_):
        inside.add(threading.get_ident())
        time.sleep(0.001)
        overlaps.append(len(inside) > 1)
        inside.discard(threading.get_ident())

    def watch(progress):
        progress.sheet()
        training.set()
        if translated.is_set():
            progress.stop()

    model, training = look(lambda pictures: pictures), threading.Event()
    folder = write_folder(tmp_path / "in", [scene(seed) for seed in range(6)])
    options = SMALL | {"steps": 200, "recipe": "paper", "config": TINY_PAPER}
    with register_module_forward_pre_hook(linger), ThreadPoolExecutor() as pool:
        run = pool.submit(tenshot.learn, *sides, on_progress=watch, **options)
        assert training.wait(60)
        written = tenshot.translate(model, folder, tmp_path / "out").written
        translated.set()
    assert len(written) == 6 and not any(overlaps)
    assert not run.result().card.training.finished  # so the pictures did not wait for its end
