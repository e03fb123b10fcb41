"""Choosing the device and the precision."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor, nn

from tenshot.errors import TenshotError


@dataclass(frozen=True)
class Hardware:
    """Where networks run, and the type that their convolutions compute in."""

    device: torch.device
    dtype: torch.dtype

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> Hardware:
        chosen = _device(device)
        if precision == "auto":
            precision = "bfloat16" if has_fast_bfloat16(chosen) else "float32"
        if precision not in ("float32", "bfloat16"):
            raise TenshotError(f"Unknown precision {precision!r}; use auto, float32 or bfloat16.")
        return cls(chosen, getattr(torch, precision))

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def place(self, network: nn.Module) -> None:
        """Move a network here, with its weights channels last."""
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def send(self, values: Tensor) -> Tensor:
        """Move a tensor here without waiting for the device. (N, C, H, W) gets channels last."""
        if values.ndim == 4:
            values = values.contiguous(memory_format=torch.channels_last)
        if self.device.type == "cuda" and values.is_cpu:
            return values.pin_memory().to(self.device, non_blocking=True)
        return values.to(self.device)

    @torch.no_grad()
    def run(self, network: Callable[[Tensor], Tensor], pictures: Iterable[Tensor]) -> Tensor:
        """A frozen network's results, in float32 on the host, for (1, C, H, W) of one size."""
        remaining, results = iter(pictures), []
        while batch := list(islice(remaining, 4)):
            with self.autocast():
                results.append(network(self.send(torch.cat(batch))).float().cpu())
        return torch.cat(results)

    def __str__(self) -> str:
        return f"{self.device} in {str(self.dtype).removeprefix('torch.')}"


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps"] if torch.backends.mps.is_available() else []
    present += ["cpu"]
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in present:
        raise TenshotError(f"There is no device {name!r} here; use auto, {', '.join(present)}.")
    return torch.device(wanted)
