"""The entry point of the `tenshot` command."""

import gc
import io
import sys
from typing import Annotated

import typer
from typer import Option

import tenshot
from tenshot.cli.console import show_error, show_notices
from tenshot.cli.models import evaluate, export, info, translate, ui
from tenshot.cli.signals import ending_as_ctrl_c
from tenshot.cli.training import adapt, demo, learn, meta_train, train

app = typer.Typer(
    help="Image-to-image translation from ten pictures a side.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, learn, meta_train, train, adapt, translate, evaluate, export, ui, info):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tenshot {tenshot.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot encode is still printed
        sys.stdout.reconfigure(errors="backslashreplace")
    show_notices()
    try:
        with ending_as_ctrl_c():
            app()
    except tenshot.TenshotError as error:
        show_error(str(error))
        sys.exit(1)
    finally:
        # Spares the exit a last collection of PyTorch's many objects. Triton, which timm imports
        # by way of torchvision, needs that collection, or it reports its own objects as leaked.
        if "triton" not in sys.modules:
            gc.freeze()
