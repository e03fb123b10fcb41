"""One safetensors file: the weights, and the card as JSON in its metadata."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from tenshot import __version__
from tenshot.data.value_range import ValueRange
from tenshot.errors import TenshotError, first_problem
from tenshot.outputs import write_atomically
from tenshot.storage.card import FORMAT_VERSION, Architecture, Card, Preprocessing, Training
from tenshot.storage.checkpoints import is_checkpoint
from tenshot.storage.checksum import CARD, is_intact, with_checksum
from tenshot.storage.importers import NO_OPTIONS, StarGanOptions, import_translator
from tenshot.translators.adapted import Adapted
from tenshot.translators.contract import Translator
from tenshot.translators.cyclegan import CycleGan
from tenshot.translators.dab_repainter import DabRepainter
from tenshot.translators.editor import Editor
from tenshot.translators.in_rgb import InRgb
from tenshot.translators.painter import Painter
from tenshot.translators.repainter import Repainter
from tenshot.translators.resnet import ResnetTranslator
from tenshot.translators.retoucher import Retoucher
from tenshot.translators.stargan import StarGan
from tenshot.translators.starts import PainterGan, ResnetGan, VggPainterGan
from tenshot.translators.stored import Stored
from tenshot.translators.wrapped import Wrapped

_ARCHITECTURES: dict[tuple[str, int], type[Stored]] = {
    (kind.architecture, kind.version): kind
    for kind in (
        Painter,
        Repainter,
        DabRepainter,
        Retoucher,
        ResnetTranslator,
        Editor,
        StarGan,
        CycleGan,
        Adapted,
        Wrapped,
        InRgb,
        PainterGan,
        VggPainterGan,
        ResnetGan,
    )
}


def describe(
    forward: Stored,
    reverse: Stored | None,
    training: Training | None,
    ranges: Sequence[ValueRange] = (ValueRange(), ValueRange()),
) -> Card:
    """`ranges` are the source's and the target's."""
    return Card(
        tenshot_version=__version__,
        architecture=Architecture(**forward.specification()),
        preprocessing=Preprocessing(
            channels=forward.channels_in,
            output_channels=forward.channels_out,
            source=ranges[0],
            target=ranges[1],
        ),
        size=forward.size,
        labels=forward.labels,
        reversible=reverse is not None,
        training=training,
    )


def write_model(path: Path, card: Card, forward: Stored, reverse: Stored | None) -> None:
    weights = forward.state_dict()
    tensors = {f"forward.{name}": tensor for name, tensor in weights.items()}
    if reverse is not None:  # what both directions share, such as a backbone, is stored once
        for name, tensor in reverse.state_dict().items():
            if not torch.equal(tensor.cpu(), weights[name].cpu()):
                tensors[f"reverse.{name}"] = tensor
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise TenshotError(f"The model has non-finite weights, so {path} was not written; retrain.")
    compact = {name: _compact(tensor) for name, tensor in tensors.items()}
    write_atomically(path, with_checksum(card.model_dump_json(), compact))


def read_model(
    path: Path, options: StarGanOptions = NO_OPTIONS, module: nn.Module | None = None
) -> tuple[Card, Translator, Translator | None]:
    card, forward, reverse = read_networks(path, options, module)
    if not isinstance(forward, Translator):
        raise TenshotError(f"{path} is a start, which cannot translate; give it to learn --init.")
    wraps = bool(forward.foreign_parts())
    if wraps and module is None:
        raise TenshotError(
            f"{path} was adapted from a Python module, whose code no model file holds; "
            "open it in Python with tenshot.load(path, base=module)."
        )
    if module is not None and not wraps:
        raise TenshotError(f"{path} was not adapted from a Python module; drop base.")
    assert isinstance(reverse, Translator | None)
    return card, forward, reverse


def read_networks(
    path: Path, options: StarGanOptions = NO_OPTIONS, module: nn.Module | None = None
) -> tuple[Card, Stored, Stored | None]:
    """A model, a start, or a checkpoint. `module` is the code of a `Wrapped` base."""
    if is_checkpoint(path):
        imported = import_translator(path, options)
        return describe(imported, None, None), imported, None
    options.refuse_for(path)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            card = _card(metadata.get(CARD), path)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise TenshotError(
            f"{path} is truncated or is not a model file ({error}); "
            "copy it again, or give a .safetensors file that tenshot wrote."
        ) from error
    if not is_intact(metadata, tensors):
        raise _damaged(path, "its checksum does not match")
    weights = _under("forward.", tensors)
    forward = _build(card.architecture, weights, path, module)
    channels = card.preprocessing.channels, card.preprocessing.output_channels
    own = forward.size, forward.labels, forward.channels_in, forward.channels_out
    if (card.size, card.labels, *channels) != own:
        raise _damaged(path, "its size, labels or channels differ from its architecture's")
    if not card.reversible:
        return card, forward, None
    weights |= _under("reverse.", tensors)
    return card, forward, _build(card.architecture, weights, path, module)


def _compact(tensor: Tensor) -> Tensor:
    """In half precision, if that loses nothing."""
    tensor = tensor.cpu().clone(memory_format=torch.contiguous_format)  # and untie shared weights
    fits = tensor.is_floating_point() and torch.equal(tensor.half().to(tensor.dtype), tensor)
    return tensor.half() if fits else tensor


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): tensor
        for name, tensor in tensors.items()
        if name.startswith(prefix)
    }


def _card(text: str | None, path: Path) -> Card:
    if text is None:
        raise TenshotError(f"{path} is not a tenshot model; give a file that tenshot wrote.")
    try:
        version = json.loads(text)["format_version"]
        if version > FORMAT_VERSION:
            raise TenshotError(f"{path} has the newer format {version}; upgrade tenshot.")
        return Card.model_validate_json(text)
    except ValidationError as error:
        raise _damaged(path, first_problem(error)) from error
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(path, "its card cannot be read") from error


def _build(
    architecture: Architecture, weights: dict[str, Tensor], path: Path, module: nn.Module | None
) -> Stored:
    try:
        # Not built on the meta device, whose first use costs a second of imports.
        with torch.random.fork_rng(devices=[]):
            network = _construct(architecture, path, module)
        for name in network.foreign_parts() if module is None else ():  # it can still be described
            weights = {key: each for key, each in weights.items() if not key.startswith(name)}
        network.load_state_dict(weights)
    except (TypeError, ValueError, RuntimeError) as error:
        if module is not None:
            raise TenshotError(
                f"The weights in {path} do not fit this base; give the module that was adapted."
            ) from error
        raise _damaged(path, "its weights do not fit its architecture") from error
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise _damaged(path, "it has non-finite weights")
    return network.eval().requires_grad_(False)


def _construct(architecture: Architecture, path: Path, module: nn.Module | None) -> Stored:
    kind = _ARCHITECTURES.get((architecture.name, architecture.version))
    if kind is None:
        raise TenshotError(
            f"{path} has the unknown architecture {architecture.name!r}, "
            f"version {architecture.version}; upgrade tenshot."
        )

    def build(specification: Any) -> Stored:
        return _construct(Architecture.model_validate(specification), path, module)

    return kind.from_settings(architecture.settings, build, module)


def _damaged(path: Path, reason: str) -> TenshotError:
    return TenshotError(f"{path} is damaged ({reason}); copy it again or retrain it.")
