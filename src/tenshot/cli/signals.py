"""Ending in order when the process is told to, or its terminal is closed."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from types import FrameType
from typing import Any, TextIO

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def ending_as_ctrl_c() -> Iterator[None]:
    """The first SIGTERM or SIGHUP does whatever Ctrl-C would do at that moment.

    Later ones do nothing: a closing terminal sends two, and the second would cut the saving short.
    """
    received = False

    def interrupt(_: int, frame: FrameType | None) -> None:
        nonlocal received
        if not received:
            received = True
            handler = signal.getsignal(signal.SIGINT)  # a script's background job ignores Ctrl-C
            (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)

    stderr: Any = _Unfailing(sys.stderr)
    with ExitStack() as stack, redirect_stderr(stderr):
        for each in _SIGNALS:
            if signal.getsignal(each) != signal.SIG_IGN:  # as nohup leaves SIGHUP
                stack.callback(signal.signal, each, signal.signal(each, interrupt))
        yield


class _Unfailing:
    """Drops what cannot be printed, so that a notice to a closed terminal ends no work."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
