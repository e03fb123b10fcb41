"""Reading the weights in a file that `torch.save` wrote, without running it."""

import pickle
import re
import warnings
from pathlib import Path

import torch
from torch import Tensor

from tenshot.errors import TenshotError


def is_checkpoint(path: Path) -> bool:
    """A zip archive or a pickle. Its name says nothing: a model may be saved under any."""
    try:
        with path.open("rb") as file:
            head = file.read(9)
    except OSError as error:
        raise TenshotError(f"Cannot read {path}: {error.strerror}; check the path.") from error
    return head.startswith((b"PK", b"\x80")) and head[8:] != b"{"  # as safetensors' header begins


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """In the order of the layers, without the prefixes that wrapped networks add."""
    if not is_checkpoint(path):
        raise TenshotError(f"{path} is not a PyTorch checkpoint; give a .pth or .ckpt file.")
    refusal = (
        f"{path} holds more than tensors, so it is not opened; "
        "save the network's state_dict() alone."
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # about pickle protocols
            content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise TenshotError(refusal) from error
    except Exception as error:  # a damaged pickle can fail in any way
        raise TenshotError(f"{path} is truncated or damaged; copy it again.") from error
    if not isinstance(content, dict) or not all(
        isinstance(name, str) and isinstance(value, Tensor) for name, value in content.items()
    ):
        raise TenshotError(refusal)
    bare = {re.sub(r"^((module|_orig_mod)\.)+", "", name): each for name, each in content.items()}
    return dict(sorted(bare.items(), key=lambda item: list(map(int, re.findall(r"\d+", item[0])))))
