"""What the scripts for DAI2I's experiments share: their sizes, and keeping what they make."""

import argparse
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import tenshot
from benchmarks.common.keeping import remembered, require_finished
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels
from tenshot.io.sheet import contact_sheet
from tenshot.io.writing import write_picture

# As in the authors' code. A short run has no time to train the classifier first.
AS_RUN = {"classifier": "alongside", "warm_up": 0.0}


@dataclass(frozen=True)
class Size:
    pixels: int
    recipe: str  # of the bases from `train`, and of `adapt`
    face: tuple[int, int, int, int]  # the part of a CelebA picture: left, top, right, bottom
    main: Mapping  # the budget of `adapt` for a main result
    short: Mapping  # and for an ablation, or a base with few edits
    cycle: Mapping  # settings for Figure 2's

    # Of `train`: on CelebA's attributes; on classes of expression; on views
    base_steps: int = 40_000
    class_steps: int = 40_000
    view_steps: int = 40_000
    base_config: Mapping = field(default_factory=dict)
    class_config: Mapping = field(default_factory=dict)


SIZES = {
    "full": Size(
        128, "paper", (0, 20, 178, 198), {"steps": 60_000}, {"steps": 60_000}, {"batch": 1}
    ),
    "reduced": Size(
        64,
        "fast",
        (25, 49, 153, 193),  # a closer crop leaves the mouth more of the 64 pixels
        main={"time": 1200},
        short={"steps": 600},
        cycle={"width": 32, "critic_width": 32, "blocks": 4, "batch": 4},
        base_steps=7000,
        class_steps=4500,
        view_steps=2500,
        base_config={"classification": 0.5},
        class_config={"classification": 0.05, "change": 0.5, "cycle": 0.5},
    ),
}


@dataclass(frozen=True)
class Study:
    """Everything is kept under `out`, and nothing that is there is made again."""

    size: Size
    out: Path
    device: str = "auto"
    extractor: str = "vgg19"

    @classmethod
    def from_command_line(cls, parser: argparse.ArgumentParser) -> tuple[Study, argparse.Namespace]:
        parser.add_argument("--size", choices=SIZES, default="reduced")
        parser.add_argument("--extractor", choices=("vgg19", "vgg16"), default="vgg19")
        parser.add_argument("--out", type=Path, default=Path("runs/dai2i"))
        parser.add_argument("--device", default="auto")
        given = parser.parse_args()
        return cls(SIZES[given.size], given.out / given.size, given.device, given.extractor), given

    @property
    def hardware(self) -> Hardware:
        return Hardware.choose(self.device)

    def model(self, name: str, command: Callable, *inputs: object, **options) -> tenshot.Model:
        """What `learn`, `train` or `adapt` makes of these arguments. A stopped run is resumed."""
        path = self.out / f"{name}.safetensors"
        if not (path.exists() and tenshot.info(path)["training"]["finished"]):
            print(f"Training {path}", file=sys.stderr)
            require_finished(command(*inputs, path, resume=True, device=self.device, **options))
        return tenshot.load(path, device=self.device)

    def base(self, name: str, labelled: object, steps: int, **options) -> tenshot.Model:
        shared = {"size": self.size.pixels, "recipe": self.size.recipe, "steps": steps}
        return self.model(name, tenshot.train, labelled, **shared, **options)

    def adapted(
        self, name: str, base: tenshot.Model, recipe: str = "", config: Mapping = {}, **options
    ) -> tenshot.Model:
        recipe = recipe or self.size.recipe
        config = {**AS_RUN, **config, "extractor": self.extractor} if recipe == "paper" else config
        return self.model(name, tenshot.adapt, base, recipe=recipe, config=config, **options)

    def remembered(self, name: str, compute: Callable[[], object]):
        return remembered(self.out / f"{name}.json", compute)

    def show(self, name: str, rows: Mapping[str, Sequence[Pixels]]) -> None:
        write_picture(contact_sheet(rows, cell=160), self.out / f"{name}.png")
