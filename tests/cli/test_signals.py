"""Real processes, which are sent real signals."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from pictures import TINY_PAPER
from videos import write_video

import tenshot
from tenshot.cli.signals import ending_as_ctrl_c

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP")

# Each frame takes long enough for the signal to come in the middle of the video.
SLOW_FRAMES = """
import time
from tenshot.inference.translation import Translation
frame = Translation.__call__
Translation.__call__ = lambda *arguments: time.sleep(0.5) or frame(*arguments)
"""
CHATTY = """
import tenshot.cli.console, tenshot.training.loop
tenshot.cli.console._LOG_SECONDS = tenshot.training.loop.CHECKPOINT_SECONDS = 0
"""


def end(setup, arguments, folder, awaited, sent):
    """Runs the command on a terminal until a file appears, and sends it a signal twice."""
    terminal, its_end = os.openpty()
    script = f"{setup}\nfrom tenshot.cli.main import main\nmain()"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=its_end, stderr=its_end) as process:
        try:
            os.close(its_end)
            os.set_blocking(terminal, False)
            while not any(folder.glob(awaited)):
                assert process.poll() is None
                with suppress(BlockingIOError):
                    os.read(terminal, 2**16)
                time.sleep(0.01)
            if sent == signal.SIGHUP:
                os.close(terminal)
            for _ in range(2):
                time.sleep(0.05)
                process.send_signal(sent)
            return process.wait(60)
        finally:
            process.kill()
            if sent != signal.SIGHUP:
                os.close(terminal)


def test_a_terminated_video_leaves_no_partial_file(model_file, tmp_path):
    video, folder = write_video(tmp_path / "clip.mp4"), tmp_path / "out"
    arguments = "translate", model_file, video, "-o", folder / "clip.mp4"
    assert end(SLOW_FRAMES, arguments, folder, ".*.partial", signal.SIGTERM) == 130
    assert not list(folder.iterdir())


def test_closing_the_terminal_saves_the_model_and_the_checkpoint(sides, tmp_path):
    config, folder = tmp_path / "tiny.toml", tmp_path / "out"
    config.write_text("\n".join(f"{key} = {value}" for key, value in TINY_PAPER.items()))
    options = "--recipe", "paper", "--steps", 10**5, "--size", 32, "--config", config
    end(CHATTY, ["learn", *sides, "-o", folder / "m", *options], folder, "m.resume", signal.SIGHUP)
    assert sorted(path.name for path in folder.iterdir()) == ["m", "m.resume", "m.sheet.jpg"]
    assert tenshot.info(folder / "m")["training"]["steps"] > 0


@contextmanager
def ignoring(number):
    previous = signal.signal(number, signal.SIG_IGN)
    yield
    signal.signal(number, previous)


def test_nohup_is_respected_and_a_background_job_can_be_terminated():
    with ignoring(signal.SIGHUP), ignoring(signal.SIGINT), ending_as_ctrl_c():
        assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
