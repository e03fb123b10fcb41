"""Running a step's gradients as one CUDA graph, so that the GPU does not wait for Python."""

from collections.abc import Callable

import torch
from torch import Tensor

Gradients = tuple[list[Tensor], dict[str, Tensor]]  # and the losses that they are of

_WARM_UP_CALLS = 2  # in which libraries choose their kernels and allocate


class Replayed:
    """Calls `function`. On CUDA it records the third call, and replays that from then on.

    So the function must take tensors of fixed shapes, draw no random numbers, read nothing back,
    and find its weights at fixed addresses. The gradients are valid until the next call.
    """

    def __init__(self, function: Callable[..., Gradients]) -> None:
        self.function, self.calls = function, 0

    def __call__(self, *arguments: Tensor) -> Gradients:
        if not arguments[0].is_cuda:
            return self.function(*arguments)
        self.calls += 1
        with torch.cuda.device(arguments[0].device):
            if self.calls <= _WARM_UP_CALLS:
                return self.function(*arguments)
            if self.calls == _WARM_UP_CALLS + 1:
                self.graph, self.inputs = torch.cuda.CUDAGraph(), [a.clone() for a in arguments]
                with torch.cuda.graph(self.graph, stream=torch.cuda.Stream()):
                    self.outputs = self.function(*self.inputs)
            for recorded, given in zip(self.inputs, arguments, strict=True):
                recorded.copy_(given)
            self.graph.replay()
        gradients, losses = self.outputs
        return gradients, {name: value.clone() for name, value in losses.items()}
