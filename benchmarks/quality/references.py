"""What the start is worth, and what `paper` does with no start in ten times the time."""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.common.episodes import QUICK_SUITE, Episode
from benchmarks.common.measure import print_table
from benchmarks.quality.ratios import ratio

RUNS = {
    "default": [],
    "start-100": ["--steps", "100"],
    "none-400": ["--steps", "400", "--init", "none"],
    "both": ["--both"],
    "paper-none": ["--recipe", "paper", "--init", "none", "--time", "1200"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/quality"))
    parser.add_argument("--directions", nargs="+", default=QUICK_SUITE)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--episode", type=int, default=2)
    arguments = parser.parse_args()
    episodes = [Episode(direction, arguments.episode) for direction in arguments.directions]
    rows = []
    for name in arguments.runs:
        results = [ratio(episode, arguments.out, name, RUNS[name]) for episode in episodes]
        ratios = [result["kid_ratio"] for result in results]
        steps = f"{fmean(result['steps'] for result in results):.0f}"
        cells = (f"{each:.2f}" for each in (*ratios, fmean(ratios)))
        rows.append([" ".join(RUNS[name]) or "The defaults", steps, *cells])
    print_table(["`learn`", "Steps", *arguments.directions, "Mean"], rows)


if __name__ == "__main__":
    main()
