"""Safetensors files that carry a checksum of their tensors and of one text."""

import hashlib
import json
from collections.abc import Mapping

import torch
from safetensors.torch import save
from torch import Tensor

CARD, _CHECKSUM = "tenshot", "tenshot.sha256"


def with_checksum(card: str, tensors: dict[str, Tensor]) -> bytes:
    """The whole file. The same card and tensors always give the same bytes."""
    content = save(tensors, {CARD: card, _CHECKSUM: _checksum(card, tensors)})
    end = 8 + int.from_bytes(content[:8], "little")
    # safetensors writes metadata in a random order. Sorted, the header is as long as it was.
    header = json.dumps(
        json.loads(content[8:end]), sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    return content[:8] + header.encode().ljust(end - 8) + content[end:]


def is_intact(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> bool:
    """Files up to 0.4.0 hold the card alone. Any other key may be the checksum's, damaged."""
    if metadata.keys() == {CARD}:
        return True
    return metadata.get(_CHECKSUM) == _checksum(metadata[CARD], tensors)


def _checksum(card: str, tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256(card.encode())
    for name in sorted(tensors):
        tensor = tensors[name]
        kind = str(tensor.dtype).removeprefix("torch.")
        digest.update(json.dumps([name, kind, list(tensor.shape)]).encode())
        digest.update(tensor.flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
