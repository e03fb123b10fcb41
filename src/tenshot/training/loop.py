"""The loop that every trainer runs in: budget, progress, checkpoints and Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol

import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.progress import Progress, Watcher
from tenshot.training.budget import Budget
from tenshot.training.checkpoint import Checkpoint, Position, State

CHECKPOINT_SECONDS = 10.0
_CHECK_STEPS = 10  # losses are read back from the device only this often
_FINISH_SECONDS = 1.0  # left for saving, the contact sheet and the interpreter's exit


class Trainer(Protocol):
    state: State

    def step(self, index: int, fraction: float) -> Tensor:
        """Train once and return the losses' sum, without waiting for the device.

        Randomness must be a function of `index`, so that `state` is all that a resume needs.
        """


def run(
    trainer: Trainer, budget: Budget, checkpoint: Checkpoint | None, watcher: Watcher | None
) -> Position:
    """Train until the budget is spent, or until Ctrl-C, after which `fraction` is below 1."""
    position = start = checkpoint.start if checkpoint else Position()
    if checkpoint:
        checkpoint.restore(trainer.state)
    budget.started -= start.seconds
    seconds = budget.seconds_left() - _FINISH_SECONDS
    if seconds <= 0 and start.step == 0:
        raise TenshotError(
            f"Setting up took {budget.elapsed():.0f} s, which leaves none of "
            f"--time {budget.seconds:g} to train in; give more time."
        )

    began = saved = monotonic()
    losses: list[Tensor] = []
    with _deferred_interrupt() as interrupted:
        while position.fraction < 1 and not interrupted.is_set():
            losses.append(trainer.step(position.step, position.fraction))
            step, spent = position.step + 1, monotonic() - began
            pace = spent / (step - start.step)
            if budget.steps:
                left, fraction = pace * (budget.steps - step), step / budget.steps
            else:  # stop when another step would end further from the deadline than this one
                left = max(0, seconds - spent - pace / 2)
                fraction = 1 - (1 - start.fraction) * left / (left + spent) if left else 1
            position = Position(step, fraction, budget.elapsed())

            if len(losses) == _CHECK_STEPS:
                _require_finite(losses, step)
            if checkpoint and fraction < 1 and monotonic() - saved > CHECKPOINT_SECONDS:
                _require_finite(losses, step)
                checkpoint.save(trainer.state, position)
                saved = monotonic()
            if watcher:
                watcher(Progress(step, fraction, left))
        _require_finite(losses, position.step)
        if checkpoint and position.fraction < 1:
            checkpoint.save(trainer.state, position)
    return position


def _require_finite(losses: list[Tensor], step: int) -> None:
    if losses and not torch.stack(losses).isfinite().all():
        raise TenshotError(
            f"The loss stopped being finite by step {step}, so no model was saved; "
            "lower the learning rate with --config, or try --precision float32."
        )
    losses.clear()


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that the step ends whole. A second acts as usual."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():  # only it receives signals
        yield interrupted
        return

    def defer(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, previous)

    previous = signal.signal(signal.SIGINT, defer)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
