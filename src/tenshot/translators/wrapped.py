"""A caller's own `nn.Module`, as a base for `adapt`."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

from torch import Tensor, nn

from tenshot.translators.contract import WHOLE, Context, Origin, Translator
from tenshot.translators.stored import Stored


class Wrapped(Translator):
    """Calls a copy of the module as `module(pictures)`, or with labels `module(pictures, label)`.

    A model file holds the module's weights but not its code, so `module` is None until it is given.
    """

    architecture = "module"
    version = 1
    stride = 1
    halo = WHOLE
    tileable = False
    is_foreign = True

    def __init__(self, labels: Sequence[str], module: nn.Module | None = None) -> None:
        super().__init__(labels=list(labels))
        self.labels, self.module = tuple(labels), copy.deepcopy(module)

    @classmethod
    def from_settings(
        cls, settings: dict[str, Any], build: Callable[[Any], Stored], module: nn.Module | None
    ) -> Self:
        return cls(**settings, module=module)

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        assert self.module is not None
        if not self.labels:
            return self.module(tile.contiguous()).to(tile.dtype)
        if label is None:
            return tile
        return self.module(tile.contiguous(), label.expand(len(tile), -1)).to(tile.dtype)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        # Under channels-last weights, a `view` in the module would fail.
        return super()._apply(lambda weight: fn(weight).contiguous(), recurse)
