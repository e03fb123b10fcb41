"""What a child process runs. It is a module of its own, so that the child can import it."""

import signal
import time

import torch

from tenshot.training import loop


def resume_and_die(train, threads, steps, share):
    """Is killed after so many `steps`, and that `share` of another with its checkpoint."""
    loop.CHECKPOINT_SECONDS, times = 0, []
    torch.set_num_threads(threads)

    def watch(_):
        times.append(time.monotonic())
        if len(times) == steps:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)  # which ends it at once, with no clean-up
            signal.setitimer(signal.ITIMER_REAL, share * (times[-1] - times[-2]))

    train(on_progress=watch)
