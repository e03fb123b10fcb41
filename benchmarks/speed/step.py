"""Where a training step's time goes, and its share of the machine's convolution ceiling."""

import argparse
from collections.abc import Callable
from time import perf_counter

import torch
from torch.nn import functional as F
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from benchmarks.common.episodes import Episode
from benchmarks.common.measure import print_table
from tenshot.hardware import Hardware
from tenshot.io.reading import read_picture
from tenshot.methods.fast.method import FastMethod
from tenshot.methods.fast.recipe import FastRecipe

WARM, TIMED, ALONE, PROFILED = 100, 200, 100, 20


class FlopCounter(TorchDispatchMode):
    """PyTorch's own also tracks modules, which fails under `autograd.grad`."""

    total = 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **(options or {}))
        if formula := flop_registry.get(operation.overloadpacket):
            self.total += formula(*arguments, **(options or {}), out_val=result)
        return result


def seconds_each(work: Callable[[int], torch.Tensor], indices: range) -> float:
    began = perf_counter()
    for index in indices:
        result = work(index)
    result.sum().item()  # waits for the device
    return (perf_counter() - began) / len(indices)


def ceiling(hardware: Hardware) -> float:
    """FLOP/s of a large 3x3 convolution, forward and backward."""
    features, kernel = (
        hardware.send(torch.randn(shape)).to(hardware.dtype).requires_grad_()
        for shape in ((8, 128, 64, 64), (128, 128, 3, 3))
    )

    def both_ways(_: int) -> torch.Tensor:
        output = F.conv2d(features, kernel, padding=1)
        return torch.autograd.grad(output, (features, kernel), output)[1]

    return (
        3
        * 2
        * 8
        * 64**2
        * kernel.numel()
        / min(seconds_each(both_ways, range(8)) for _ in range(4))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--both", action="store_true")
    arguments = parser.parse_args()
    hardware = Hardware.choose(arguments.device, arguments.precision)
    files = Episode("monet2photo:BA", 0).files()
    source, target = ([read_picture(f).rgb for f in files[side]] for side in ("source", "target"))
    method = FastMethod(FastRecipe(), hardware, 256)
    learner = method.learner((source, target), None, 0, both=arguments.both, inner=False)

    def step(index: int) -> torch.Tensor:
        return learner.step(index, 0.0)["generators"]

    seconds_each(step, range(WARM))
    seconds = seconds_each(step, range(WARM, WARM + TIMED))
    later = WARM + TIMED
    flops_alone = seconds_alone = 0.0
    if hardware.device.type == "cpu":
        cores = torch.get_num_threads()
        torch.set_num_threads(1)
        seconds_alone, flops_alone = (
            seconds_each(step, range(later, later + ALONE)),
            ceiling(hardware),
        )
        torch.set_num_threads(cores)
        later += ALONE
    with FlopCounter() as counter:
        seconds_each(step, range(later, later + PROFILED))
    with torch.profiler.profile() as profile:
        seconds_each(step, range(later + PROFILED, later + 2 * PROFILED))

    flops, best = counter.total / PROFILED, ceiling(hardware)
    print(f"{hardware}: {1000 * seconds:.0f} ms and {flops / 1e9:.1f} GFLOP a step, which is")
    print(f"{flops / seconds / best:.0%} of the ceiling of {best / 1e9:.0f} GFLOP/s.\n")
    if seconds_alone:
        print(f"{cores} cores make {seconds_alone / seconds:.2f} times the steps of one,")
        print(f"and have {best / flops_alone:.2f} times its ceiling.\n")
    operations = sorted(profile.key_averages(), key=lambda each: -each.self_cpu_time_total)
    total = sum(each.self_cpu_time_total for each in operations)
    print_table(
        ["Operation", "Calls a step", "Share of host time"],
        [
            [each.key, round(each.count / PROFILED), f"{each.self_cpu_time_total / total:.1%}"]
            for each in operations[:12]
        ],
    )


if __name__ == "__main__":
    main()
