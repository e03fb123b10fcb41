"""The processes that share a run, when `accelerate launch` or `torchrun` starts several."""

import atexit
import os
from dataclasses import dataclass

import torch

from tenshot.errors import TenshotError
from tenshot.training.cuda_graph import Gradients


@dataclass(frozen=True)
class ProcessGroup:
    """Each process holds all the weights and makes the same update. The first writes the files."""

    rank: int = 0
    size: int = 1
    device: str | None = None  # the one that the launcher gave this process

    @classmethod
    def join(cls, device: str) -> ProcessGroup:
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return cls()
        from accelerate import PartialState  # a run that is alone does not wait for this import

        if device not in ("auto", "cpu", "cuda"):
            raise TenshotError("Each process needs a device of its own; use auto, cpu or cuda.")
        state = PartialState(cpu=device == "cpu" or not torch.cuda.is_available())
        atexit.register(state.destroy_process_group)
        own = f"cuda:{state.device.index}" if state.device.type == "cuda" else device
        return cls(state.process_index, state.num_processes, own)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, count: int, setting: str) -> range:
        """This process's part of a batch, whose size is the recipe's `setting`."""
        if count < self.size:
            raise TenshotError(
                f"{self.size} processes cannot share a {setting} of {count}; "
                f"raise {setting} with --config, or start fewer."
            )
        return range(self.rank, count, self.size)

    def total(self, own: Gradients, weight: float = 1.0) -> Gradients:
        """The sums over all processes. A process's `weight` is its share of the whole."""
        if self.size == 1:
            return own
        from accelerate.utils import reduce

        gradients, losses = own
        tensors = [*gradients, *losses.values()]
        flat = reduce(weight * torch.cat([each.flatten() for each in tensors]), "sum")
        parts = flat.split([each.numel() for each in tensors])
        sums = [part.view(each.shape) for part, each in zip(parts, tensors, strict=True)]
        return sums[: len(gradients)], dict(zip(losses, sums[len(gradients) :], strict=True))

    def gathered[Value](self, value: Value) -> list[Value]:
        """Every process's value, the leader's first."""
        if self.size == 1:
            return [value]
        from accelerate.utils import gather_object

        return gather_object([value])


ALONE = ProcessGroup()
