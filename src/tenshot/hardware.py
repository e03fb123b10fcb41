"""Choosing the device and the precision."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tenshot.errors import TenshotError

log = logging.getLogger(__name__)

_MPS_LOCK = threading.RLock()
_TOLERANCE = 0.02  # relative; GPUs round a convolution's inputs to three digits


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

    def exclusive(self) -> AbstractContextManager[object]:
        """Keeps other threads off MPS, where two can kill the process (pytorch/pytorch#197805).

        `autocast`, `place` and `send` do so themselves. It may be nested.
        """
        return _MPS_LOCK if _is_mps(self.device) else nullcontext()

    @contextmanager
    def released(self) -> Iterator[None]:
        """Inside `exclusive`, gives the threads that wait their turn."""
        if not _is_mps(self.device):
            yield
            return
        _MPS_LOCK.release()
        try:
            yield
        finally:
            _MPS_LOCK.acquire()

    @contextmanager
    def autocast(self) -> Iterator[None]:
        enabled = self.dtype == torch.bfloat16
        with self.exclusive(), torch.autocast(self.device.type, torch.bfloat16, enabled):
            yield

    def place(self, network: nn.Module) -> None:
        """Move a network here, with its weights in the device's memory format."""
        with self.exclusive():
            network.to(self.device, memory_format=_memory_format(self.device))  # type: ignore[call-overload]

    def send(self, values: Tensor) -> Tensor:
        """Move a tensor here without waiting for the device. (N, C, H, W) is laid out for it."""
        with self.exclusive():
            if values.ndim == 4:
                values = values.contiguous(memory_format=_memory_format(self.device))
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


def laid_out(values: Tensor) -> Tensor:
    """(N, C, H, W) in the memory format that suits its device."""
    return values.contiguous(memory_format=_memory_format(values.device))


def _memory_format(device: torch.device) -> torch.memory_format:
    """Channels last is faster, but on MPS breaks pooling's gradient (pytorch/pytorch#175190)."""
    return torch.contiguous_format if _is_mps(device) else torch.channels_last


def _is_mps(device: torch.device) -> bool:
    return device.type == "mps"


def _device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps"] if torch.backends.mps.is_available() else []
    remedy = "update its driver or install a PyTorch that supports it"
    if name == "auto":
        for each in present:
            if not (fault := _fault(each)):
                return torch.device(each)
            log.warning("Not using %s, which %s; to use it, %s.", each, fault, remedy)
        return torch.device("cpu")
    wanted = "cuda:0" if name == "cuda" else name
    if wanted not in present:
        choices = ", ".join([*present, "cpu"])
        raise TenshotError(f"There is no device {name!r} here; use auto, {choices}.")
    if fault := _fault(wanted):
        raise TenshotError(f"The device {wanted} {fault}; {remedy}, or pass --device cpu.")
    return torch.device(wanted)


@cache
def _fault(name: str) -> str | None:
    """PyTorch also lists a GPU whose driver is too old, or that it has no kernels for."""
    expected = _trial(torch.device("cpu"))
    try:
        results = _trial(torch.device(name))
    except Exception as error:  # PyTorch's errors on starting a device share no base class
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        return f"fails ({reason})"
    pairs = zip(results, expected, strict=True)
    close = all((ours - right).norm() <= _TOLERANCE * right.norm() for ours, right in pairs)
    return None if close else "computes other results than the CPU"


@torch.inference_mode(False)  # which also turns gradients on
def _trial(device: torch.device) -> list[Tensor]:
    """A tiny network's output and gradients, on the host."""
    hardware, random = Hardware(device, torch.float32), torch.Generator().manual_seed(0)
    with hardware.autocast():
        pictures, kernels, matrix = inputs = [
            hardware.send(torch.randn(shape, generator=random) / 3).requires_grad_()
            for shape in ((2, 3, 16, 16), (8, 3, 3, 3), (72, 4))
        ]
        # The maximum is of exact values, so that rounding cannot move it.
        features = F.avg_pool2d(F.conv2d(F.max_pool2d(pictures, 2), kernels).tanh(), 2)
        output = features.flatten(1) @ matrix
        gradients = torch.autograd.grad(output.square().sum(), inputs)
        return [each.detach().cpu() for each in (output, *gradients)]
