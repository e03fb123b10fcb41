"""What the scripts for MT-GAN's experiments share: their sizes, and the three methods."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, stdev

import tenshot
from benchmarks.common.keeping import remembered, require_finished
from tenshot.io.picture import Pixels

# "No start" is MT-GAN's own networks and objective from random weights. It takes the place of the
# paper's CycleGAN, whose instance norm and reflection padding it lacks.
METHODS = ("No start", "StarGAN", "MT-GAN")

# The published figures come from the authors' code, so that is what the experiments follow.
AS_RUN = {
    "meta_gradient": "first-order",
    "adversarial": "least-squares",
    "critic_halvings": 3,
    "history": 50,
}


@dataclass(frozen=True)
class Size:
    pixels: int
    steps: int  # generator updates on each task, for every method
    meta_batches: int
    episodes: tuple[int, ...]
    folded: bool  # a few starts that each hold out several tasks, and serve every number of shots
    networks: dict = field(default_factory=dict)  # for every method
    meta: dict = field(default_factory=dict)


SIZES = {
    "full": Size(128, 1000, 2000, (0, 1, 2, 3, 4), folded=False),
    "short": Size(128, 500, 100, (1, 2), folded=True, meta={"inner_steps": 10}),  # for a GPU
    "reduced": Size(
        64,
        400,
        150,
        (1, 2),
        folded=True,
        networks={"width": 16, "critic_width": 16, "blocks": 3, "batch": 4},
        meta={"inner_steps": 10, "inner_learning_rate": 1e-3},  # as far, in a tenth of the steps
    ),
}

Translate = Callable[[Pixels], Pixels]


@dataclass(frozen=True)
class Contest:
    """Everything is kept under `out`, and nothing that is there is made again."""

    size: Size
    out: Path
    device: str = "auto"
    as_written: bool = False

    @classmethod
    def from_command_line(
        cls, parser: argparse.ArgumentParser
    ) -> tuple[Contest, argparse.Namespace]:
        parser.add_argument("--size", choices=SIZES, default="reduced")
        parser.add_argument("--as-written", action="store_true", help="the paper, not its code")
        parser.add_argument("--out", type=Path, default=Path("runs/mt-gan"))
        parser.add_argument("--device", default="auto")
        given = parser.parse_args()
        out = given.out / (given.size + "-as-written" * given.as_written)
        return cls(SIZES[given.size], out, given.device, given.as_written), given

    def options(self, method: str) -> dict:
        config = self.size.networks
        if method != "StarGAN":
            config = config | self.size.meta | ({} if self.as_written else AS_RUN)
        return {
            "recipe": "paper",
            "size": self.size.pixels,
            "config": config,
            "device": self.device,
        }

    def start(self, tasks: Path, hold_out: Sequence[str], shots: int) -> Path:
        shots = 10 if self.size.folded else shots
        path = self.out / "starts" / f"without-{'-'.join(hold_out)}-{shots}.safetensors"
        if not (path.exists() and tenshot.info(path)["training"]["finished"]):
            print(f"Meta-training {path}", file=sys.stderr)
            options = self.options("MT-GAN") | {"steps": self.size.meta_batches, "resume": True}
            require_finished(
                tenshot.meta_train(tasks, path, hold_out=hold_out, shots=shots, **options)
            )
        return path

    def fit(
        self,
        name: str,
        method: str,
        source: Sequence[Path],
        target: Sequence[Path],
        start: Callable[[], Path],
    ) -> tuple[Translate, Translate]:
        """A method's translation of one episode, and its way back."""
        path = self.out / name / f"{method}.safetensors"
        if not path.exists():
            cycle = []
            options = self.options(method) | {
                "steps": self.size.steps,
                "on_progress": lambda progress: cycle.append(progress.losses["cycle"]),
            }
            init = start() if method == "MT-GAN" else "none"
            print(f"Training {path}", file=sys.stderr)
            model = (
                tenshot.train({"source": source, "target": target}, **options)
                if method == "StarGAN"
                else tenshot.learn(source, target, init=init, **options)
            )
            require_finished(model)
            self.remembered(f"{name}/{method}-cycle", lambda: list(map(float, cycle)))
            model.save(path)
        translate = tenshot.load(path, device=self.device).translate
        if method == "StarGAN":
            return partial(translate, to="target"), partial(translate, to="source")
        return translate, partial(translate, reverse=True)

    def cycle_losses(self, name: str, method: str) -> list[float]:
        """Of every step of an episode that was fitted."""
        return json.loads((self.out / name / f"{method}-cycle.json").read_text())

    def remembered(self, name: str, compute: Callable[[], object]):
        return remembered(self.out / f"{name}.json", compute)


def mean_and_spread(values: Sequence[float], decimals: int = 0) -> str:
    """The spread is the sample standard deviation."""
    spread = f" ± {stdev(values):.{decimals}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{decimals}f}{spread}"
