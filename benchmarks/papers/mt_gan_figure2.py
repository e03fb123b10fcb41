"""MT-GAN's Figure 2: the cycle loss (Eq. 5) against steps, with and without the start."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.common.episodes import Episode
from benchmarks.common.measure import print_table
from benchmarks.papers.mt_gan import Contest, mean_and_spread
from benchmarks.papers.mt_gan_tasks import fit, folder, tasks

COMPARED = ("No start", "MT-GAN")
WINDOW = 20  # steps that are averaged for the table


def curves(contest: Contest, task: str, method: str) -> np.ndarray:
    """(episodes, steps)"""
    episodes = [Episode(f"{task}:AB", index) for index in contest.size.episodes]
    for episode in episodes:
        fit(contest, episode, method)
    return np.array([contest.cycle_losses(folder(episode), method) for episode in episodes])


def plot(contest: Contest, chosen: Sequence[str]) -> Path:
    losses = {method: [curves(contest, task, method) for task in chosen] for method in COMPARED}
    rows = -(-len(chosen) // 3)
    figure = Figure(figsize=(12, 2.8 * rows), layout="constrained")
    for index, task in enumerate(chosen):
        axes = figure.add_subplot(
            rows, 3, index + 1, title=task, xlabel="Step", ylabel="Cycle loss"
        )
        for method in COMPARED:
            each = losses[method][index]
            steps = np.arange(1, each.shape[1] + 1)
            axes.plot(steps, each.mean(0), label=method, linewidth=1)
            axes.fill_between(steps, each.min(0), each.max(0), alpha=0.25)
        axes.set_ylim(bottom=0)
    figure.axes[0].legend()
    figure.savefig(path := contest.out / "figure2.png")

    runs = {method: np.concatenate(each) for method, each in losses.items()}
    print_table(
        ["Cycle loss", f"First {WINDOW} steps", f"Last {WINDOW} steps"],
        [
            [method]
            + [mean_and_spread(part.mean(1), 2) for part in (each[:, :WINDOW], each[:, -WINDOW:])]
            for method, each in runs.items()
        ],
    )
    without, started = (runs[method][:, -WINDOW:].mean(1) for method in COMPARED)
    print(f"\nMT-GAN ends lower in {(started < without).sum()} of {len(started)} runs.")
    return path


def main() -> None:
    contest, _ = Contest.from_command_line(argparse.ArgumentParser(description=__doc__))
    print(plot(contest, tasks()))


if __name__ == "__main__":
    main()
