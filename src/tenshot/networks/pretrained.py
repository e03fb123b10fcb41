"""Fetching and loading the frozen extractors' weights."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from tenshot.errors import TenshotError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Weights:
    """A timm model on the Hugging Face hub."""

    name: str
    megabytes: int

    def fetch(self) -> Path:
        """The user's file or the cached one. The network is touched only if there is neither."""
        if folder := os.environ.get("TENSHOT_EXTRACTORS"):
            path = Path(folder, f"{self.name.removeprefix('timm/')}.safetensors")
            if not path.is_file():
                raise TenshotError(
                    f"TENSHOT_EXTRACTORS lacks {path}; save https://huggingface.co/{self.name}"
                    "/resolve/main/model.safetensors under that name."
                )
            return path
        cached = try_to_load_from_cache(self.name, "model.safetensors")
        if isinstance(cached, str):
            return Path(cached)
        log.warning("Downloading %s (%d MB) from huggingface.co, once.", self.name, self.megabytes)
        try:
            return Path(hf_hub_download(self.name, "model.safetensors"))
        except Exception as error:  # the hub, its HTTP client and the disk share no base class
            raise TenshotError(
                f"Cannot download {self.name} ({type(error).__name__}); connect to the internet "
                "once, or set TENSHOT_EXTRACTORS to a folder that holds it."
            ) from error

    def tensors(self) -> dict[str, Tensor]:
        """Mapped, not read: of VGG-16's large file, only the layers in use reach memory."""
        path = self.fetch()
        try:
            return load_file(path)
        except SafetensorError as error:
            raise TenshotError(f"{path} is damaged; delete it and download it again.") from error

    def network(self, **options: Any) -> Any:
        """The frozen timm model."""
        import timm  # takes over a second, and translating does not need it

        with torch.device("meta"):
            network = timm.create_model(self.name.removeprefix("timm/"), **options)
        network.load_state_dict(self.tensors(), assign=True)
        return network.eval().requires_grad_(False)


VGG16 = Weights("timm/vgg16.tv_in1k", 553)
VGG19 = Weights("timm/vgg19.tv_in1k", 575)
RESNET18 = Weights("timm/resnet18.tv_in1k", 47)
DINOV2 = Weights("timm/vit_small_patch14_dinov2.lvd142m", 88)
MOBILENET = Weights("timm/mobilenetv3_large_100.ra_in1k", 22)
INCEPTION = Weights("timm/inception_v3.tv_in1k", 96)
