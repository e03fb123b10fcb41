"""What `features.py` times: each feature, on a small input and a large one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks.common.measure import tenshot
from benchmarks.speed import inputs
from benchmarks.speed.inputs import grade, noisy, sharpened

OLD = "0.4.0"
STEPS = 40
SMALL, CAMERA = (256, 256), (6000, 4000)


@dataclass(frozen=True)
class Case:
    """A call of the API, which is also a command. Any value may be a function that makes it."""

    function: str
    arguments: tuple[object, ...]
    options: Mapping[str, object] = field(default_factory=dict)
    in_old: bool = True  # whether 0.4.0 can do it
    new_options: Mapping[str, object] = field(default_factory=dict)  # for what 0.4.0 always does
    on_page: bool = False
    suffix: str | None = ".safetensors"  # of its output, if it has one


def cases(root: Path, steps: int = STEPS, maker: str | None = OLD) -> dict[str, Case]:
    """The release `maker` makes the models to translate with, if it has their kind."""
    photos, paintings, classes, video, slide = (
        _later(make, root)
        for make in (inputs.photos, inputs.paintings, inputs.classes, inputs.video, inputs.slide)
    )
    ten, others, ten_large = photos(10, SMALL), photos(10, SMALL, seed=10), photos(10, CAMERA)
    one, camera, many = photos(1, SMALL), photos(1, CAMERA), photos(1000, SMALL)
    briefly = {"steps": steps}

    def model(name: str, *command: object, release: str | None = maker) -> Callable[[], Path]:
        def make() -> Path:
            if not (path := root / f"{name}.safetensors").exists():
                tenshot(*map(resolved, command), "-o", path, "--steps", STEPS, release=release)
            return path

        return make

    def learn(*sides: object, in_old: bool = True, **options: object) -> Case:
        return Case("learn", sides, briefly, in_old, options)

    def translate(*arguments: object, to: str | None = None, **how: bool) -> Case:
        return Case("translate", arguments, {"to": to} if to else {}, suffix="", **how)

    def adapt(known: object, new: object) -> Case:
        return Case("adapt", (editor,), briefly | {"known": known, "new": new})

    def evaluate(results: object) -> Case:
        return Case("evaluate", (results,), {"source": results, "target": others}, suffix=None)

    root.mkdir(parents=True, exist_ok=True)
    (keep_last := root / "last.toml").write_text('keep = "last"')
    a_look = "learn", ten, paintings(256), "--config", keep_last
    look, native = model("look", *a_look), model("native", *a_look, "--size", "native")
    editor = model("editor", "train", classes(20, SMALL))
    graded, sharp = (photos(10, SMALL, edit) for edit in (grade, sharpened))
    colour = model("colour", "learn", ten, graded, "--mode", "colour", release=None)
    retoucher = model("retoucher", "learn", ten, sharp, release=None)
    return {
        "learn a look, 256 px": learn(ten, paintings(256)),
        "learn a look, 24 MP photos": learn(ten_large, paintings(256)),
        "learn faithful, 256 px": learn(
            photos(10, SMALL, noisy), others, in_old=False, mode="faithful", paired=False
        ),
        "learn colour, 256 px": learn(others, graded, in_old=False, mode="colour", paired=False),
        "learn from pairs, 256 px": learn(ten, sharp, in_old=False),
        "learn from pairs, 24 MP": learn(ten_large, photos(10, CAMERA, sharpened), in_old=False),
        "learn to repaint, 1024 px": learn(ten, paintings(1024), in_old=False),
        "train, 40 pictures": Case("train", (classes(20, SMALL),), briefly),
        "train, 10,000 pictures": Case("train", (classes(5000, SMALL),), briefly),
        "adapt, 256 px": adapt(ten, paintings(256)),
        "adapt, 24 MP": adapt(ten_large, paintings(1024)),
        "translate, one 256 px picture": translate(look, one, on_page=True),
        "translate, 200 files": translate(look, photos(200, SMALL), on_page=True),
        "translate, 1,000 files": translate(look, many),
        "translate, 24 MP": translate(look, camera, on_page=True),
        "translate at native scale, 20 MP": translate(native, slide(2, 5)),
        "translate at native scale, 200 MP": translate(native, slide(10, 10)),
        "translate 150 frames, a pan": translate(look, video(150, moving=False)),
        "translate 150 frames, with movement": translate(look, video(150, moving=True)),
        "translate by label, 24 MP": translate(editor, camera, to="grade"),
        "colour, 24 MP": translate(colour, camera, in_old=False, on_page=True),
        "colour, 600 frames": translate(colour, video(600, moving=True), in_old=False),
        "retouch, 24 MP": translate(retoucher, camera, in_old=False),
        "repaint, 1024 px": translate("van-gogh", photos(1, (1024, 1024)), in_old=False),
        "repaint, 24 MP": translate("van-gogh", camera, in_old=False),
        "export to ONNX": Case("export", (look,), suffix=".onnx"),
        "export to .cube": Case("export", (colour,), in_old=False, suffix=".cube"),
        "evaluate, 10 pictures": evaluate(ten),
        "evaluate, 24 MP": evaluate(ten_large),
    }


def resolved(value: object) -> object:
    return value() if callable(value) else value


def _later(make: Callable[..., Path], root: Path) -> Callable[..., Callable[[], Path]]:
    return lambda *arguments, **options: partial(make, root, *arguments, **options)
