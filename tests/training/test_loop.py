import math
import signal

import pytest
import torch

from tenshot import TenshotError
from tenshot.training import budget as budget_module
from tenshot.training import loop
from tenshot.training.budget import Budget
from tenshot.training.checkpoint import Checkpoint


class Counter:
    """Each step adds 1 to a weight, and takes half a second on a clock of its own."""

    def __init__(self, monkeypatch, loss=lambda index: 0.0):
        self.layer, self.now, self.loss = torch.nn.Linear(1, 1).requires_grad_(False), 0.0, loss
        self.layer.weight.zero_()
        self.state = {"layer": self.layer}
        for module in (loop, budget_module):
            monkeypatch.setattr(module, "monotonic", lambda: self.now)

    def step(self, index, fraction):
        self.now += 0.5
        self.layer.weight += 1
        return {"loss": torch.tensor(self.loss(index))}


def interrupt_at(step):
    return lambda progress: progress.done == step and signal.raise_signal(signal.SIGINT)


def test_time_counts_set_up_but_not_downloads(monkeypatch):
    trainer, budget, seen = Counter(monkeypatch), Budget(seconds=30, started=0), []
    trainer.now += 5
    with budget.paused():
        trainer.now += 100
    position = loop.run(trainer, budget, None, seen.append)
    assert (position.step, position.fraction, trainer.now) == (47, 1, 128.5)
    assert seen[23].seconds_left == pytest.approx(11.5)


def test_a_resumed_run_gets_the_time_that_was_left(monkeypatch, tmp_path):
    def run(watcher):
        trainer = Counter(monkeypatch)
        checkpoint = Checkpoint(tmp_path / "state", {}, resume=True)
        return trainer, loop.run(trainer, Budget(seconds=30, started=0), checkpoint, watcher)

    handler = signal.getsignal(signal.SIGINT)
    _, stopped = run(interrupt_at(20))
    assert stopped.step == 20 and stopped.fraction < 1
    trainer, position = run(None)
    assert (position.step, trainer.layer.weight.item(), trainer.now) == (57, 57, 18.5)
    assert signal.getsignal(signal.SIGINT) is handler


def test_too_little_time_is_an_error(monkeypatch):
    with pytest.raises(TenshotError, match="give more time"):
        loop.run(Counter(monkeypatch), Budget(seconds=3, started=-4), None, None)


@pytest.mark.parametrize("bad", [21, 41, 44])  # after a checkpoint, at one, and the last step
def test_a_non_finite_loss_reaches_no_checkpoint(monkeypatch, tmp_path, bad):
    trainer = Counter(monkeypatch, lambda index: math.nan if index == bad else 0.0)
    with pytest.raises(TenshotError, match="stopped being finite"):
        loop.run(trainer, Budget(steps=45), Checkpoint(tmp_path / "state", {}, resume=False), None)
    assert 0 < Checkpoint(tmp_path / "state", {}, resume=True).start.step <= bad


def test_a_damaged_checkpoint_is_named(monkeypatch, tmp_path):
    path = tmp_path / "state"
    loop.run(
        Counter(monkeypatch), Budget(steps=9), Checkpoint(path, {}, resume=False), interrupt_at(2)
    )
    whole = path.read_bytes()
    for damaged in (b"", b"text", whole[:200], whole[:-30]):
        path.write_bytes(damaged)
        with pytest.raises(TenshotError, match="is damaged"):
            Checkpoint(path, {}, resume=True)
