"""One safetensors file: the weights, and the card as JSON in its metadata."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from tenshot import __version__
from tenshot.errors import TenshotError, first_problem
from tenshot.networks.cyclegan import CycleGan
from tenshot.networks.editor import Editor
from tenshot.networks.painter import Painter
from tenshot.networks.resnet_translator import ResnetTranslator
from tenshot.networks.stargan import StarGan
from tenshot.networks.starts import PainterPlayers, ResnetPlayers
from tenshot.networks.stored import Stored
from tenshot.networks.translator import Translator
from tenshot.outputs import write_atomically
from tenshot.storage.card import FORMAT_VERSION, Architecture, Card, Training
from tenshot.storage.checkpoints import is_checkpoint
from tenshot.storage.importers import import_translator, refuse_stargan_options

_ARCHITECTURES: dict[tuple[str, int], type[Stored]] = {
    (kind.architecture, kind.version): kind
    for kind in (
        Painter,
        ResnetTranslator,
        Editor,
        StarGan,
        CycleGan,
        PainterPlayers,
        ResnetPlayers,
    )
}
_CARD = "tenshot"


def describe(forward: Stored, reverse: Stored | None, training: Training | None) -> Card:
    return Card(
        tenshot_version=__version__,
        architecture=Architecture(
            name=forward.architecture, version=forward.version, settings=forward.settings()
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
    write_atomically(path, save(compact, {_CARD: card.model_dump_json()}))


def read_model(
    path: Path, labels: Sequence[str] | None = None, discriminator: Path | None = None
) -> tuple[Card, Translator, Translator | None]:
    card, forward, reverse = read_networks(path, labels, discriminator)
    if not isinstance(forward, Translator):
        raise TenshotError(f"{path} is a start, which cannot translate; give it to learn --init.")
    assert isinstance(reverse, Translator | None)
    return card, forward, reverse


def read_networks(
    path: Path, labels: Sequence[str] | None = None, discriminator: Path | None = None
) -> tuple[Card, Stored, Stored | None]:
    """A model, a start, or a checkpoint. `labels` and `discriminator` are for StarGAN's."""
    if not path.is_file():
        raise TenshotError(f"{path} is not a file; give a model that tenshot wrote.")
    if is_checkpoint(path):
        imported = import_translator(path, labels, discriminator)
        return describe(imported, None, None), imported, None
    refuse_stargan_options(path, labels, discriminator)
    try:
        with safe_open(path, "pt") as file:
            card = _card((file.metadata() or {}).get(_CARD), path)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise TenshotError(
            f"{path} is truncated or is not a model file ({error}); "
            "copy it again, or give a .safetensors file that tenshot wrote."
        ) from error
    weights = _under("forward.", tensors)
    forward = _build(card.architecture, weights, path)
    if not card.reversible:
        return card, forward, None
    return card, forward, _build(card.architecture, weights | _under("reverse.", tensors), path)


def _compact(tensor: Tensor) -> Tensor:
    """In half precision, if that loses nothing."""
    tensor = tensor.cpu().contiguous()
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


def _build(architecture: Architecture, weights: dict[str, Tensor], path: Path) -> Stored:
    kind = _ARCHITECTURES.get((architecture.name, architecture.version))
    if kind is None:
        raise TenshotError(
            f"{path} has the unknown architecture {architecture.name!r}, "
            f"version {architecture.version}; upgrade tenshot."
        )
    try:
        # Not built on the meta device, whose first use costs a second of imports.
        with torch.random.fork_rng(devices=[]):
            network = kind(**architecture.settings)
        network.load_state_dict(weights)
    except (TypeError, ValueError, RuntimeError) as error:
        raise _damaged(path, "its weights do not fit its architecture") from error
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise _damaged(path, "it has non-finite weights")
    return network.eval().requires_grad_(False)


def _damaged(path: Path, reason: str) -> TenshotError:
    return TenshotError(f"{path} is damaged ({reason}); copy it again or retrain it.")
