"""How long the web page takes to answer, in headless Chromium. `features.py` calls it."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from playwright.sync_api import expect, sync_playwright

from benchmarks.common.measure import environment_of

_PATIENCE = 600_000  # milliseconds


def translating(model: Path, folder: Path, release: str | None, hardware: dict) -> dict[str, float]:
    figures: dict[str, float] = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        began = monotonic()
        yield
        figures[name] = monotonic() - began

    command = [sys.executable, "-m", "tenshot", "ui", "--no-browser"]
    command += [f"--{name}={value}" for name, value in hardware.items()]
    server = subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment_of(release)
    )
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(_PATIENCE)
            page.goto(server.stdout.readline().strip())
            page.get_by_role("tab", name="Try").click()
            page.locator("#file input[type=file]").set_input_files(model)
            expect(page.locator("#status")).to_contain_text("Opened", timeout=_PATIENCE)
            with timed("shown"):
                files = sorted(folder.iterdir())
                page.locator("#pictures input[type=file]").first.set_input_files(files)
                source = page.locator("#slider img").last.get_attribute("src")
            with timed("strength"):
                page.get_by_label("number input for Strength").fill("0.5")
                page.locator(f'#slider img[src="{source}"]').wait_for(state="detached")
            with timed("seconds"):
                page.get_by_role("button", name="Translate all").click()
                page.get_by_text("Download the results").wait_for()
    finally:
        server.terminate()
        server.wait()
    return figures
