"""The `tenshot` command."""

import gc
import io
import json
import os
import signal
import sys
from pathlib import Path
from time import monotonic
from typing import Annotated, Any

import typer
from typer import Argument, Option

import tenshot
from tenshot.cli import options
from tenshot.cli.console import LEADS, console, progress_bar, show_error, show_notices

_INTERRUPTED = 130

app = typer.Typer(
    help="Image-to-image translation from ten pictures a side.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def demo(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR")] = Path("tenshot-demo"),
    time: options.Time = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Learn a look from built-in photos, and try it on photos that were held out, in 120 s."""
    started = monotonic()
    with progress_bar("Learning", "steps") as show:
        sheet = tenshot.demo(
            output,
            time=time,
            resume=resume,
            overwrite=overwrite,
            device=device,
            precision=precision,
            on_progress=show,
            started=started,
        )
    print(sheet)


@app.command()
def learn(
    context: typer.Context,
    source: Annotated[Path, Argument(help="Pictures like those you will translate.")],
    target: Annotated[Path, Argument(help="Pictures like the results you want.")],
    output: options.Output,
    both: Annotated[bool, Option("--both", help="Also learn the way back.")] = False,
    init: Annotated[
        str | None,
        Option(metavar="FILE|none", help="A start or a learned model. Default: the shipped start."),
    ] = None,
    size: options.SizeOrNative = None,
    recipe: options.Recipe = "fast",
    time: options.Time = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    config: options.Config = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Learn a translation from two folders of unpaired pictures, by default in 120 s."""
    _run_trainer("learn", "Learning", "steps", context)


@app.command()
def meta_train(
    context: typer.Context,
    tasks: Annotated[
        Path, Argument(help="Holds task folders with trainA and trainB, or domain folders.")
    ],
    output: options.Output,
    hold_out: Annotated[
        list[str] | None, Option(metavar="TASK", help="A subfolder to leave out; repeatable.")
    ] = None,
    shots: Annotated[int, Option(metavar="K", help="Pictures a side in a support set.")] = 10,
    size: options.Size = None,
    recipe: options.Recipe = "fast",
    time: options.Time = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    config: options.Config = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Make a start for learn --init from many tasks, by default in 30 minutes."""
    _run_trainer("meta_train", "Meta-training", "meta-batches", context)


@app.command()
def train(
    context: typer.Context,
    labelled: Annotated[
        Path, Argument(help="Holds a folder for each class; or CelebA's attribute file.")
    ],
    output: options.Output,
    labels: Annotated[
        str | None, Option(metavar="A,B,...", help="The classes or attributes to train.")
    ] = None,
    size: options.Size = None,
    recipe: options.Recipe = "fast",
    time: options.Time = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    config: options.Config = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Train one translator for many labels (StarGAN), by default in 10 minutes."""
    _run_trainer("train", "Training", "steps", context)


@app.command()
def adapt(
    context: typer.Context,
    base: Annotated[
        Path, Argument(help="A model file, or a CycleGAN, CUT or StarGAN generator. Not changed.")
    ],
    known: Annotated[Path, Option(metavar="DIR", help="Unedited pictures of the base's own kind.")],
    new: Annotated[
        list[Path], Option(metavar="DIR", help="Pictures of a new kind; repeat for each kind.")
    ],
    output: options.Output,
    alpha: Annotated[float | None, Option(metavar="X", help="Scales the edit.")] = None,
    labels: options.Labels = None,
    classes: options.Classes = None,
    discriminator: options.Discriminator = None,
    size: options.Size = None,
    recipe: options.Recipe = "fast",
    time: options.Time = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    config: options.Config = None,
    resume: options.Resume = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Make a model work on pictures that it never saw (DAI2I), on a CPU in 20 minutes."""
    _run_trainer("adapt", "Adapting", "steps", context)


def _run_trainer(function: str, title: str, unit: str, context: typer.Context) -> None:
    """Call the public function whose arguments are the command's."""
    started = monotonic()  # before the imports that the first use of the API sets off
    with progress_bar(title, unit) as show:
        result = getattr(tenshot, function)(**context.params, on_progress=show, started=started)
    if LEADS:
        print(context.params["output"])
    if not result.card.training.finished:
        raise typer.Exit(_INTERRUPTED)


@app.command()
def translate(
    model: options.ModelFile,
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Pictures, videos or folders.")
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="OUT", help="A folder, or a file for one input.")
    ],
    to: Annotated[
        str | None, Option(metavar="LABEL", help="For a model with labels: Smiling,no-Mustache.")
    ] = None,
    reverse: options.Reverse = False,
    strength: Annotated[float, Option(help="From 0, the input, to 1, the whole effect.")] = 1.0,
    format: Annotated[str | None, Option(metavar="EXT", help="Write this format.")] = None,
    labels: options.Labels = None,
    classes: options.Classes = None,
    discriminator: options.Discriminator = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Translate pictures and videos, keeping their names, sizes and formats."""
    with progress_bar("Translating", "files") as show:
        result = tenshot.translate(
            model,
            inputs,
            output,
            to=to,
            reverse=reverse,
            strength=strength,
            format=format,
            labels=labels,
            classes=classes,
            discriminator=discriminator,
            overwrite=overwrite,
            device=device,
            precision=precision,
            on_progress=show,
        )
    for path in result.written:
        print(path)
    for reason in result.failed.values():
        show_error(reason)
    counts = map(len, (result.written, result.skipped, result.failed))
    console.print("{} done, {} skipped, {} failed.".format(*counts))
    if result.failed:
        raise typer.Exit(1)


@app.command()
def evaluate(
    outputs: Annotated[Path, Argument(help="The translated pictures.")],
    source: Annotated[Path, Option(metavar="DIR", help="The pictures they were made from.")],
    target: Annotated[Path, Option(metavar="DIR", help="Real pictures of the wanted kind.")],
    support: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="DIR DIR", help="The two example folders, for the colour baseline."),
    ] = None,
    paired: Annotated[
        bool, Option("--paired", help="Equal stems in --source and --target are true pairs.")
    ] = False,
    as_json: options.Json = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a report.")] = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Score translations by FID, KID and layout, beside what costs no learning."""
    with progress_bar("Judging", "pictures") as show:
        evaluation = tenshot.evaluate(
            outputs,
            source=source,
            target=target,
            support=support,
            paired=paired,
            report=report,
            overwrite=overwrite,
            device=device,
            precision=precision,
            on_progress=show,
        )
    if as_json:
        print(json.dumps(evaluation.as_dict(), indent=2))
        return
    for name, *cells in evaluation.table():
        print(name.ljust(16) + "".join(cell.rjust(11) for cell in cells))
    print("", *evaluation.notes(), sep="\n")


@app.command()
def export(
    model: options.ModelFile,
    output: options.Output,
    reverse: options.Reverse = False,
    labels: options.Labels = None,
    classes: options.Classes = None,
    discriminator: options.Discriminator = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a model as one ONNX file for any height and width, and check it."""
    foreign: dict[str, Any] = {"labels": labels, "classes": classes, "discriminator": discriminator}
    print(tenshot.export(model, output, reverse=reverse, overwrite=overwrite, **foreign))


@app.command()
def ui(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Learn, try and adapt models on a web page, which only this computer can reach."""
    # So that closing the terminal also clears the user's pictures from the temporary folder.
    signal.signal(getattr(signal, "SIGHUP", signal.SIGTERM), signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tenshot.ui(port=port, browser=browser, device=device, precision=precision)


@app.command()
def info(
    model: options.ModelFile,
    as_json: options.Json = False,
    labels: options.Labels = None,
    classes: options.Classes = None,
    discriminator: options.Discriminator = None,
) -> None:
    """Say what a model file holds and how it was made."""
    facts = tenshot.info(model, labels=labels, classes=classes, discriminator=discriminator)
    print(json.dumps(facts, indent=2) if as_json else "\n".join(_outline(facts)))


def _outline(facts: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for key, value in facts.items():
        if isinstance(value, dict):
            lines += [f"{indent}{key}:", *_outline(value, indent + "  ")]
        else:
            lines.append(f"{indent}{key}: {value}")
    return lines


def main() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # a download says nothing about this machine
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot encode is still printed
        sys.stdout.reconfigure(errors="backslashreplace")
    show_notices()
    try:
        app()
    except tenshot.TenshotError as error:
        show_error(str(error))
        sys.exit(1)
    finally:
        gc.freeze()  # spares the exit a last collection of PyTorch's many objects
