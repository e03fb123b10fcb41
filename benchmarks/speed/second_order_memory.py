"""Peak memory of one second-order meta-batch, against the number of inner steps.

Each row is a process of its own. Needs Linux or macOS.
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor
from time import monotonic

import tenshot
from benchmarks.common.episodes import data_folder
from benchmarks.common.measure import gigabytes, print_table

SIZES = {"full": (128, {}), "reduced": (64, {"width": 16, "critic_width": 16, "blocks": 3})}


def row(size: str, device: str, inner_steps: int) -> list[object]:
    import torch  # not in the parent, whose peak a child would inherit

    pixels, networks = SIZES[size]
    began = monotonic()
    start = tenshot.meta_train(
        data_folder() / "tasks",
        recipe="paper",
        size=pixels,
        steps=1,
        config=networks | {"inner_steps": inner_steps, "meta_batch": 1},
        device=device,
    )
    # All four networks, before each update
    stored = 2 * sum(each.nbytes for each in start.gan.parameters()) * (1 + inner_steps) / 1e9
    host = gigabytes(resource.getrusage(resource.RUSAGE_SELF))
    gpu = torch.cuda.max_memory_allocated() / 1e9 if torch.cuda.is_initialized() else 0
    figures = (host, stored, host - stored, gpu)
    return [inner_steps, *(f"{each:.2f}" for each in figures), f"{monotonic() - began:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="reduced")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = [pool.submit(row, arguments.size, arguments.device, n).result() for n in (10, 100)]
    print_table(["Inner steps", "Host GB", "Stored weights", "The rest", "GPU GB", "Seconds"], rows)


if __name__ == "__main__":
    main()
