"""Fetching and loading the frozen extractors' weights."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies

import torch
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor

from tenshot.errors import TenshotError

log = logging.getLogger(__name__)

_FILE = "model.safetensors"

# People set a huge timeout to mean none, and past 24 days httpcore2 2.19 overflows on connecting.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


@dataclass(frozen=True)
class Weights:
    """A timm model on the Hugging Face hub."""

    name: str
    megabytes: int

    def fetch(self) -> Path:
        """The user's file or the cached one. The network is touched only if neither will do."""
        if folder := os.environ.get("TENSHOT_EXTRACTORS"):
            path = Path(folder, f"{self.name.removeprefix('timm/')}.safetensors")
            if not path.is_file():
                raise self._replace(f"TENSHOT_EXTRACTORS lacks {path}")
            if not _opens(path):
                raise self._replace(f"{path} cannot be read as a safetensors file")
            return path
        cached = try_to_load_from_cache(self.name, _FILE)
        if isinstance(cached, str) and _is_whole(Path(cached)):
            return Path(cached)
        when = "again, as the cached file is damaged" if isinstance(cached, str) else "once"
        log.warning(
            "Downloading %s (%d MB) from huggingface.co, %s.", self.name, self.megabytes, when
        )
        # The hub reads its environment variable only when it is first imported, by anyone.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            path = Path(hf_hub_download(self.name, _FILE, force_download=isinstance(cached, str)))
        except Exception as error:  # the hub, its HTTP client and the disk share no base class
            raise self._no_download(_cause(error)) from error
        if not _is_whole(path):
            raise self._no_download("the file arrived damaged")
        return path

    @contextmanager
    def opened(self) -> Iterator[dict[str, Tensor]]:
        """The tensors, for loading into a network. If they do not fit it, the file is blamed.

        They are mapped, not read: of VGG-16's large file, only the layers in use reach memory.
        """
        path = self.fetch()
        try:
            yield {k: v.float() if v.is_floating_point() else v for k, v in load_file(path).items()}
        except (KeyError, RuntimeError) as error:
            raise self._replace(f"{path} holds another network's weights") from error

    def network(self, **options: Any) -> Any:
        """The frozen timm model."""
        import timm  # takes seconds, and neither learning nor translating needs it

        with torch.device("meta"):
            network = timm.create_model(self.name.removeprefix("timm/"), **options)
        with self.opened() as tensors:
            network.load_state_dict(tensors, assign=True)
        return network.eval().requires_grad_(False)

    def _replace(self, problem: str) -> TenshotError:
        address = f"https://huggingface.co/{self.name}/resolve/main/{_FILE}"
        return TenshotError(f"{problem}; save {address} under that name.")

    def _no_download(self, cause: str) -> TenshotError:
        return TenshotError(
            f"Cannot download {self.name} ({cause}); connect to the internet once and check any "
            "proxy, or set TENSHOT_EXTRACTORS to a folder that holds it."
        )


def _opens(path: Path) -> bool:
    try:
        with safe_open(path, "pt"):
            return True
    except SafetensorError, OSError:
        return False


def _is_whole(cached: Path) -> bool:
    """Where the hub's cache has links, each leads to a file that is named by its SHA-256."""
    name = cached.readlink().name if cached.is_symlink() else ""
    named = re.fullmatch("[0-9a-f]{64}", name)
    return _opens(cached) and (not named or name == _sha256(cached, cached.stat().st_mtime_ns))


@cache
def _sha256(path: Path, version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cause(error: BaseException) -> str:
    """What the hub's own errors wrap, on one line, and without a proxy's user or password."""
    while error.__cause__:
        error = error.__cause__
    text = f"{type(error).__name__}: {error}".partition("\n")[0].removesuffix(": ")
    for address in getproxies().values():
        # In pieces, since a password with such a mark in it is quoted as a bad host or port.
        for piece in re.findall("[^:/?#@]+", address.split("://")[-1].rpartition("@")[0]):
            text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", text)
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


VGG16 = Weights("timm/vgg16.tv_in1k", 553)
VGG19 = Weights("timm/vgg19.tv_in1k", 575)
RESNET18 = Weights("timm/resnet18.tv_in1k", 47)
DINOV2 = Weights("timm/vit_small_patch14_dinov2.lvd142m", 88)
MOBILENET = Weights("timm/mobilenetv3_large_100.ra_in1k", 22)
INCEPTION = Weights("timm/inception_v3.tv_in1k", 96)
