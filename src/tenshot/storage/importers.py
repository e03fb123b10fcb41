"""Translators from the checkpoints of CycleGAN, CUT and StarGAN. Sizes are read from shapes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from tenshot.data.channels import RGB
from tenshot.data.values import Location
from tenshot.errors import TenshotError
from tenshot.names import separated
from tenshot.networks.resnet import ResnetGenerator
from tenshot.storage.checkpoints import read_checkpoint
from tenshot.translators.contract import Translator
from tenshot.translators.cyclegan import CycleGan
from tenshot.translators.stargan import StarGan

log = logging.getLogger(__name__)

Weights = dict[str, Tensor]

_PUBLISHED_LABELS = ("Black_Hair", "Blond_Hair", "Brown_Hair", "Male", "Young")
_PUBLISHED_SIZE = 128
_OUTSIDE_BLOCKS = (
    6  # the convolutions of the stem, two downsamplings, two upsamplings and the output
)

# A key by which each is known
_OTHER_NETWORKS = {
    "model.model.0.weight": "a U-Net generator, which is not supported; give a ResNet generator",
    "model.0.weight": "a discriminator; give the generator, such as latest_net_G_A.pth",
    "conv2.weight": "StarGAN's discriminator; give the generator, and this as --discriminator",
}


@dataclass(frozen=True)
class StarGanOptions:
    """What a StarGAN generator's file does not say, as the caller gave it."""

    labels: str | Sequence[str] | None = None
    classes: str | Sequence[str] | None = None
    discriminator: Location | None = None

    def refuse_for(self, path: Path) -> None:
        if given := [f"--{name}" for name, value in vars(self).items() if value is not None]:
            raise TenshotError(f"{path} is not a StarGAN checkpoint; drop {' and '.join(given)}.")


NO_OPTIONS = StarGanOptions()


def import_translator(path: Path, options: StarGanOptions) -> Translator:
    weights = read_checkpoint(path)
    for key, what in _OTHER_NETWORKS.items():
        if key in weights:
            raise TenshotError(f"{path} is {what}.")
    if "main.0.weight" in weights:
        return _stargan(weights, path, options).eval().requires_grad_(False)
    if "model.1.weight" not in weights:
        raise TenshotError(f"{path} is not a generator of CycleGAN, CUT or StarGAN; give one.")
    options.refuse_for(path)
    with _fitting(path, weights):
        width, inputs = weights["model.1.weight"].shape[:2]
        outputs = len(weights[f"{_convolutions(weights)[-1]}.weight"])
        if (inputs, outputs) != (RGB, RGB):
            raise TenshotError(
                f"{path} maps {inputs} to {outputs} channels; give an RGB generator."
            )
        translator = CycleGan(width, _blocks(weights), antialiased="model.7.filt" in weights)
        _fill(translator.generator, weights)
    return translator.eval().requires_grad_(False)


def _stargan(weights: Weights, path: Path, options: StarGanOptions) -> StarGan:
    with _fitting(path, weights):
        width, inputs = weights["main.0.weight"].shape[:2]
    labels, exclusive = _label_names(inputs - RGB, options, path), options.classes is not None
    discriminator = None if options.discriminator is None else Path(options.discriminator)
    size, stored, sizes = _PUBLISHED_SIZE, {}, (0, 0)
    if discriminator:
        stored = read_checkpoint(discriminator)
        head = stored.get("conv2.weight")
        if head is None or head.shape[:1] != (len(labels),):
            raise TenshotError(
                f"{discriminator} is not a StarGAN discriminator of {len(labels)} labels; "
                f"give the one that was saved with {path}."
            )
        with _fitting(discriminator, stored):
            downsamplings = len(_convolutions(stored)) - 2
            size, sizes = (
                head.shape[2] << downsamplings,
                (len(stored["main.0.bias"]), downsamplings),
            )
    with _fitting(path, weights):
        translator = StarGan(size, labels, exclusive, width, _blocks(weights), *sizes)
        _fill(translator.generator, weights)
    if discriminator and translator.critic:
        with _fitting(discriminator, stored):
            names = {"main": "trunk", "conv1": "realness", "conv2": "attributes"}
            parts = ((name.partition("."), each) for name, each in stored.items())
            translator.critic.load_state_dict(
                {f"{names[a]}.{b}": each for (a, _, b), each in parts}
            )
    return translator


def _label_names(count: int, options: StarGanOptions, path: Path) -> Sequence[str]:
    if options.labels is not None and options.classes is not None:
        raise TenshotError("--classes takes the place of --labels; give one of them.")
    option, given = (
        ("--labels", options.labels) if options.classes is None else ("--classes", options.classes)
    )
    if given is None:
        published = count == len(_PUBLISHED_LABELS)
        names = _PUBLISHED_LABELS if published else [str(index + 1) for index in range(count)]
        log.warning(
            "Calling its labels %s; --labels gives other names, and --classes does if each "
            "picture has only one.",
            ", ".join(names),
        )
        return names
    names = separated(given)
    if len(names) != count or len(set(names) - {""}) != count:
        raise TenshotError(f"{path} has {count} labels; give {option} {count} different names.")
    return names


def _convolutions(weights: Weights) -> list[str]:
    return _layers(weights, dimensions=4)


def _layers(weights: Weights, dimensions: int) -> list[str]:
    return [
        name.removesuffix(".weight")
        for name, each in weights.items()
        if name.endswith(".weight") and each.ndim == dimensions
    ]


def _blocks(weights: Weights) -> int:
    return (len(_convolutions(weights)) - _OUTSIDE_BLOCKS) // 2


def _fill(generator: ResnetGenerator, weights: Weights) -> None:
    """Every norm works on each picture's own statistics, as the authors run them.

    So running statistics are dropped, and so is a bias before a norm, which cancels it.
    """
    *convolutions, output = _convolutions(weights)
    layers, norms = generator.normed_layers(), _layers(weights, dimensions=1)
    for layer, name in zip(layers, convolutions, strict=True):
        layer.convolution.load_state_dict({"weight": weights[f"{name}.weight"]})
    for layer, name in zip(layers, norms, strict=bool(norms)):
        layer.norm.load_state_dict({key: weights[f"{name}.{key}"] for key in ("weight", "bias")})
    keys = (key for key in ("weight", "bias") if f"{output}.{key}" in weights)
    generator.output.load_state_dict({key: weights[f"{output}.{key}"] for key in keys})


@contextmanager
def _fitting(path: Path, weights: Weights) -> Iterator[None]:
    """Explains a file that does not fit. The caller's random numbers are left as they were."""
    try:
        if not all(each.isfinite().all() for each in weights.values()):
            raise TenshotError(f"{path} has non-finite weights; give an earlier checkpoint.")
        with torch.random.fork_rng(devices=[]):
            yield
    except (LookupError, ValueError, RuntimeError) as error:
        raise TenshotError(
            f"{path} has other layers than the published networks; give a file that the code of "
            "CycleGAN, CUT or StarGAN saved unchanged."
        ) from error
