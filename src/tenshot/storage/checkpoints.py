"""Reading the weights in a file that `torch.save` wrote, without running it."""

import pickle
import re
import stat
import warnings
from pathlib import Path

import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.storage.legacy_format import read_legacy


def is_checkpoint(path: Path) -> bool:
    """A zip archive or a pickle. Its name says nothing: a model may be saved under any."""
    head = _head(path)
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
        content = _read_zipped(path) if _head(path)[:2] == b"PK" else read_legacy(path.read_bytes())
    except pickle.UnpicklingError as error:
        raise TenshotError(refusal) from error
    except Exception as error:  # a damaged pickle can fail in any way
        raise TenshotError(f"{path} is truncated or damaged; copy it again.") from error
    if not isinstance(content, dict) or not all(
        isinstance(name, str) and isinstance(value, Tensor) for name, value in content.items()
    ):
        raise TenshotError(refusal)
    if not all(map(_is_stored_whole, content.values())):
        raise TenshotError(f"{path} has tensors that are larger than their data; copy it again.")
    bare = {re.sub(r"^((module|_orig_mod)\.)+", "", name): each for name, each in content.items()}
    return dict(sorted(bare.items(), key=lambda item: list(map(int, re.findall(r"\d+", item[0])))))


def _head(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # `is_file` would hide why it cannot be reached
            raise TenshotError(f"{path} is not a file; give a model file or a checkpoint.")
        with path.open("rb") as file:
            return file.read(9)
    except FileNotFoundError as error:
        raise TenshotError(f"{path} is not a file that exists; check the path.") from error
    except OSError as error:
        raise TenshotError(f"Cannot read {path}: {error.strerror}; check the path.") from error


def _read_zipped(path: Path) -> object:
    with warnings.catch_warnings(action="ignore"):  # about pickle protocols
        return torch.load(path, map_location="cpu", weights_only=True)


def _is_stored_whole(tensor: Tensor) -> bool:
    """With a stride of 0, a few bytes can stand for a tensor that fills the memory once used."""
    dense = tensor.layout == torch.strided
    return dense and tensor.numel() * tensor.itemsize <= tensor.untyped_storage().nbytes()
