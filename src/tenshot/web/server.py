"""`ui`: serving the page to this computer alone."""

import logging
import os
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from tenshot import TenshotError
from tenshot.extras import require_extra

log = logging.getLogger(__name__)


def ui(
    *, port: int | None = None, browser: bool = True, device: str = "auto", precision: str = "auto"
) -> None:
    """Serve the page until Ctrl-C. Pictures and models that were not downloaded are then gone."""
    with suppress(KeyboardInterrupt), serving(port, device, precision) as address:
        print(address, flush=True)
        log.info("Ctrl-C ends the page, and deletes what you have not downloaded from it.")
        if browser:
            webbrowser.open(address)
        while True:
            sleep(1)


@contextmanager
def serving(port: int | None, device: str, precision: str) -> Iterator[str]:
    """Gives the page's address."""
    require_extra("ui", "The page")
    with TemporaryDirectory(prefix="tenshot-") as root, _only_setting(Path(root)):
        from tenshot.web.guards import LOOPBACK, MIDDLEWARE, NO_TELEMETRY
        from tenshot.web.page import STYLE, THEME, build
        from tenshot.web.session import Session

        # In the folder that Gradio serves, so that a download starts without a copy.
        with closing(Session(Path(root), device, precision)) as session:
            page = build(session)
            try:
                _, address, _ = page.launch(
                    server_name=LOOPBACK,
                    server_port=port,
                    share=False,
                    enable_monitoring=False,
                    run_history=False,
                    app_kwargs={"middleware": MIDDLEWARE, "telemetry": NO_TELEMETRY},
                    prevent_thread_lock=True,
                    inline=False,
                    quiet=True,
                    footer_links=[],
                    theme=THEME,
                    css=STYLE,
                )
            except OSError as error:
                raise TenshotError(f"Port {port or 7860} is taken; give another --port.") from error
            try:
                yield address
            finally:
                page.close(verbose=False)


@contextmanager
def _only_setting(served: Path) -> Iterator[None]:
    """Settings that were meant for other Gradio programs could share the page, or more files."""
    theirs = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("GRADIO_")}
    ours = {"GRADIO_TEMP_DIR": str(served), "GRADIO_ANALYTICS_ENABLED": "False"}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(theirs)
