"""Running a step's gradients as one CUDA graph, so that the GPU does not wait for Python."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

Gradients = tuple[list[Tensor], dict[str, Tensor]]  # and the losses that they are of

_WARM_UP_CALLS = 2  # in which libraries choose their kernels and allocate


class CudaGraph:
    """Calls one function over and over. On CUDA it records the third call, and then replays that.

    So the function must take tensors of fixed shapes, draw no random numbers, read nothing back,
    and find its weights at fixed addresses. The gradients are valid until the next call.
    """

    # The function is not kept. With its owner that would make a cycle, and the collector might then
    # free an old graph while a new one is being recorded, which CUDA forbids.
    calls = 0

    def __call__(self, function: Callable[..., Gradients], *arguments: Tensor) -> Gradients:
        if not arguments[0].is_cuda:
            return function(*arguments)
        self.calls += 1
        with torch.cuda.device(arguments[0].device):
            if self.calls <= _WARM_UP_CALLS:
                return function(*arguments)
            if self.calls == _WARM_UP_CALLS + 1:
                self.graph, self.inputs = torch.cuda.CUDAGraph(), [a.clone() for a in arguments]
                with torch.cuda.graph(self.graph, stream=torch.cuda.Stream()):
                    self.outputs = function(*self.inputs)
            for recorded, given in zip(self.inputs, arguments, strict=True):
                recorded.copy_(given)
            self.graph.replay()
        gradients, losses = self.outputs
        return gradients, {name: value.clone() for name, value in losses.items()}


def side_by_side[Result](jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Call jobs that do not depend on each other. In a graph, they become parallel branches.

    Then one job's convolutions fill the GPU while another waits for memory. Each job must enter
    autocast itself, or one would use the weights that another has yet to convert.
    """
    if not (torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()):
        return [job() for job in jobs]
    trunk, branches, results = torch.cuda.current_stream(), [torch.cuda.Stream() for _ in jobs], []
    for branch, job in zip(branches, jobs, strict=True):
        branch.wait_stream(trunk)
        with torch.cuda.stream(branch):
            results.append(job())
    for branch in branches:
        trunk.wait_stream(branch)
    return results
