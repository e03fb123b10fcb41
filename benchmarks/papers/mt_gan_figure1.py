"""MT-GAN's Figure 1: the three methods side by side, on a sheet for each direction."""

import argparse
from pathlib import Path

from benchmarks.common.episodes import QUICK_SUITE, Episode
from benchmarks.papers.mt_gan import METHODS, Contest
from benchmarks.papers.mt_gan_tasks import fit, tasks
from tenshot.io.reading import read_picture
from tenshot.io.sheet import contact_sheet
from tenshot.io.writing import write_picture

COLUMNS = 6


def sheet(contest: Contest, episode: Episode, back: bool) -> Path:
    files = episode.files()
    inputs, examples = (
        [read_picture(file).rgb for file in files[name][:COLUMNS]]
        for name in (("real", "source") if back else ("inputs", "target"))
    )
    rows = {"Input": inputs}
    rows |= {name: list(map(fit(contest, episode, name)[back], inputs)) for name in METHODS}
    name = f"{episode.shots}-shot-{episode.name}{'-back' * back}.png"
    path = contest.out / "figure1" / name
    write_picture(contact_sheet(rows | {"Examples of the target": examples}, cell=192), path)
    return path


def main() -> None:
    contest, _ = Contest.from_command_line(argparse.ArgumentParser(description=__doc__))
    first = contest.size.episodes[0]
    for task in tasks():
        for back in (False, True):
            print(sheet(contest, Episode(f"{task}:AB", first), back))
    for direction in QUICK_SUITE:
        print(sheet(contest, Episode(direction, first, shots=5), back=False))


if __name__ == "__main__":
    main()
