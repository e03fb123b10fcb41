"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

ModelFile = Annotated[
    Path, Argument(metavar="MODEL", help="A model file, or a CycleGAN, CUT or StarGAN generator.")
]
Labels = Annotated[
    str | None, Option(metavar="A,B,...", help="A StarGAN checkpoint's label names.")
]
Classes = Annotated[
    str | None, Option(metavar="A,B,...", help="In place of --labels, if a picture has only one.")
]
Discriminator = Annotated[
    Path | None, Option(metavar="FILE", help="A StarGAN checkpoint's other half.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Precision = Annotated[str, Option(help="auto, float32 or bfloat16.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing outputs, never inputs.")]
Reverse = Annotated[bool, Option("--reverse", help="Go back; needs learn --both.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

Recipe = Annotated[str, Option(help="fast, or paper for the published method.")]
Time = Annotated[
    float | None,
    Option(metavar="SECONDS", help="The whole command's time, downloads aside."),
]
Steps = Annotated[int | None, Option(help="Train this many steps instead; repeats on a CPU.")]
Size = Annotated[int | None, Option(metavar="PX", help="The short side to work at.")]
SizeOrNative = Annotated[
    Any,
    Option(
        metavar="PX|native",
        parser=lambda text: text if text == "native" else int(text),
        help="The short side to work at, or native to resize nothing.",
    ),
]
Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The file to write.")]
Seed = Annotated[int, Option(help="Seeds every random choice.")]
Resume = Annotated[bool, Option("--resume", help="Continue a run that was stopped or killed.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Changes to the recipe.")]
