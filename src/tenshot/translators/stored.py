"""What a model file can hold."""

import copy
import hashlib
from abc import ABC
from collections.abc import Callable
from typing import Any, ClassVar, Self

import torch
from torch import nn

from tenshot.data.channels import RGB

SIZES = range(32, 4097)


class Stored(nn.Module, ABC):
    """A network that can be built again from its name and its settings."""

    architecture: ClassVar[str]  # with `version`, names the class in a model file
    version: ClassVar[int]

    channels_in = channels_out = RGB
    size: int | None = None  # the short side that it works at; None for each picture's own
    labels: tuple[str, ...] = ()
    is_foreign = False  # whether its code is a caller's, which no file holds

    def __init__(self, **settings: Any) -> None:
        """A subclass passes on its own arguments, as JSON values."""
        super().__init__()
        self._settings = settings

    @classmethod
    def from_settings(
        cls, settings: dict[str, Any], build: Callable[[Any], Stored], module: nn.Module | None
    ) -> Self:
        """`build` makes a part from its `specification`, and `module` is the caller's code."""
        return cls(**settings)

    def settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def specification(self) -> dict[str, Any]:
        """All that it takes to build the network again."""
        return {"name": self.architecture, "version": self.version, "settings": self.settings()}

    def foreign_parts(self) -> list[str]:
        return [name for name, part in self.named_modules() if getattr(part, "is_foreign", False)]


def as_saved[Network: nn.Module](network: Network) -> Network:
    """A frozen copy whose weights are rounded to half precision, in which a file holds them."""
    saved = copy.deepcopy(network).requires_grad_(False)
    for weight in saved.parameters():
        weight.copy_(weight.half())
    return saved


def weights_digest(network: nn.Module) -> str:
    digest = hashlib.sha256()
    for tensor in network.state_dict().values():
        digest.update(tensor.cpu().flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
