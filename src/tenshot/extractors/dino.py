"""DINOv2-small (Oquab et al., 2023), frozen.

It is defined here so that learning does not wait for timm to import. The names are timm's.
"""

import hashlib
import math
from collections.abc import Callable, Iterable
from functools import cached_property, partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.data.resize import resize
from tenshot.extractors.downloads import DINOV2
from tenshot.extractors.features import ImageNetScale
from tenshot.hardware import Hardware

_WIDTH, _HEADS, _BLOCKS, _PATCH = 384, 6, 12, 14


class DinoTokens(nn.Module):
    """The patch tokens at 224 px, of unit length: (N, 256, 384)."""

    grid = 16
    side = grid * _PATCH

    def __init__(self) -> None:
        super().__init__()
        self.cls_token = nn.Parameter(torch.empty(1, 1, _WIDTH))
        self.pos_embed = nn.Parameter(torch.empty(1, 1 + self.grid**2, _WIDTH))
        patches = _Layer(partial(F.conv2d, stride=_PATCH), _WIDTH, 3, _PATCH, _PATCH)
        self.patch_embed = nn.ModuleDict({"proj": patches})
        self.blocks = nn.Sequential(*(_Block() for _ in range(_BLOCKS)))
        self.norm = _norm()
        with DINOV2.opened() as tensors:
            tensors["pos_embed"] = _on_grid(tensors["pos_embed"], self.grid)
            self.load_state_dict(tensors, assign=True)
        self.scale = ImageNetScale()
        self.requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        patches = self.patch_embed["proj"](self.scale(resize(pictures, self.side))).flatten(2).mT
        tokens = torch.cat([self.cls_token.expand(len(patches), -1, -1), patches], dim=1)
        return F.normalize(self.norm(self.blocks(tokens + self.pos_embed))[:, 1:].float(), dim=2)


class TokenCache:
    """Tokens of (1, 3, 224, 224) pictures. Choosing a mode and finding regions ask for the same."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.known: dict[bytes, Tensor] = {}

    @cached_property
    def network(self) -> DinoTokens:
        self.hardware.place(network := DinoTokens())
        return network

    def __call__(self, squares: Iterable[Tensor]) -> Tensor:
        """Only the last call's are kept. They are found one by one, so that order changes none."""
        keyed = [(hashlib.sha256(each.numpy().tobytes()).digest(), each) for each in squares]
        found = [
            (key, self.known[key] if key in self.known else self.hardware.run(self.network, [each]))
            for key, each in keyed
        ]
        self.known = dict(found)
        return torch.cat([tokens for _, tokens in found])


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = _norm(), _norm()
        self.attn = nn.ModuleDict(
            {"qkv": _Layer(F.linear, 3 * _WIDTH, _WIDTH), "proj": _Layer(F.linear, _WIDTH, _WIDTH)}
        )
        self.mlp = nn.ModuleDict(
            {
                "fc1": _Layer(F.linear, 4 * _WIDTH, _WIDTH),
                "fc2": _Layer(F.linear, _WIDTH, 4 * _WIDTH),
            }
        )
        self.ls1, self.ls2 = (nn.ParameterDict({"gamma": torch.empty(_WIDTH)}) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        split = self.attn["qkv"](self.norm1(tokens)).unflatten(2, (3, _HEADS, -1))
        queries, keys, values = split.permute(2, 0, 3, 1, 4)  # each (N, heads, tokens, 64)
        mixed = F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
        tokens = tokens + self.ls1["gamma"] * self.attn["proj"](mixed)
        hidden = F.gelu(self.mlp["fc1"](self.norm2(tokens)))
        return tokens + self.ls2["gamma"] * self.mlp["fc2"](hidden)


class _Layer(nn.Module):
    """Its weights are left unset. Drawing them, even on the meta device, takes most of a second."""

    def __init__(self, function: Callable[..., Tensor], *shape: int) -> None:
        super().__init__()
        self.function = function
        self.weight, self.bias = (nn.Parameter(torch.empty(each)) for each in (shape, shape[0]))

    def forward(self, values: Tensor) -> Tensor:
        return self.function(values, weight=self.weight, bias=self.bias)


def _norm() -> nn.Module:
    return _Layer(partial(F.layer_norm, normalized_shape=[_WIDTH], eps=1e-6), _WIDTH)


def _on_grid(positions: Tensor, grid: int) -> Tensor:
    """(1, 1 + n², width), of the class token and n x n patches, for another number of patches."""
    side = math.isqrt(positions.shape[1] - 1)
    planes = resize(positions[:, 1:].mT.unflatten(2, (side, side)), grid, "bicubic")
    return torch.cat([positions[:, :1], planes.flatten(2).mT], dim=1)
