"""What a model file can hold."""

import copy
import hashlib
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import torch
from torch import nn

SIZES = range(32, 4097)
MAX_WIDTH = 512


class Stored(nn.Module, ABC):
    """A network that can be built again from its name and its settings."""

    architecture: ClassVar[str]  # with `version`, names the class in a model file
    version: ClassVar[int]

    size: int | None = None  # the short side that it works at; None for each picture's own
    labels: tuple[str, ...] = ()

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON values."""

    def blueprint(self) -> dict[str, Any]:
        """All that it takes to build the network again."""
        return {"name": self.architecture, "version": self.version, "settings": self.settings()}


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


def require_within(allowed: range, *values: int) -> None:
    """Constructors call this, so that a damaged file cannot ask for a network of any size."""
    if not all(isinstance(value, int) and value in allowed for value in values):
        raise ValueError(f"Expected {allowed[0]} to {allowed[-1]}, got {values}")
