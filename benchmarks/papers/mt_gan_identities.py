"""MT-GAN's Tables 2 and 3: how often a translated face is taken for the target person.

Of each person's pictures, the first 25 are the pool of support sets, the next five and their mirror
images are translated, and the classifier is fitted on the rest.
"""

import argparse
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.common.episodes import data_folder, read_tensor
from benchmarks.common.measure import print_table
from benchmarks.papers.identity_judge import IdentityJudge
from benchmarks.papers.mt_gan import METHODS, Contest, mean_and_spread
from tenshot.data.folders import find_pictures, subfolders
from tenshot.hardware import Hardware
from tenshot.io.picture import Picture, Pixels, to_pixels, to_tensor
from tenshot.io.reading import read_picture
from tenshot.io.sheet import contact_sheet
from tenshot.io.writing import write_picture
from tenshot.networks.colour_map import ColourMap

POOL, TESTED = 25, 5
FACE = 0.56  # of the side of an LFW picture
FREE = ("Real pictures of the target", "Input", "Colour map")

# The paper's top-1 and top-5 percentages, by shots. Beside "No start" stand its CycleGAN's.
PAPER_TOP_1 = {
    "No start": {5: 11.2, 10: 19.0, 15: 26.0, 20: 31.8, 25: 35.6},
    "StarGAN": {5: 4.4, 10: 10.4},
    "MT-GAN": {5: 13.1, 10: 21.1, 15: 27.6, 20: 33.0, 25: 36.0},
}
PAPER_TOP_5 = {
    "No start": {5: 37.1, 10: 45.6},
    "StarGAN": {5: 15.4, 10: 37.3},
    "MT-GAN": {5: 40.0, 10: 48.3},
}


@dataclass(frozen=True)
class Pair:
    people: tuple[str, str]
    hold_out: tuple[str, ...]
    episode: int


class Identities:
    def __init__(self, contest: Contest) -> None:
        self.contest, self.root = contest, contest.out / "faces"
        self.files = {
            person: [self.cropped(person, file) for file in find_pictures(folder)]
            for person, folder in subfolders(data_folder() / "faces" / "identities").items()
        }

    def cropped(self, person: str, file: Path) -> Path:
        path = self.root / person / f"{file.stem}.png"
        if not path.exists():
            pixels = read_picture(file).rgb
            side = round(FACE * min(pixels.shape[:2]))
            top, left = ((whole - side) // 2 for whole in pixels.shape[:2])
            write_picture(Picture(pixels[top : top + side, left : left + side]), path)
        return path

    def pairs(self) -> list[Pair]:
        """Ten folds of one pair; or five pairs, held out of one start together."""
        names = list(self.files)
        pairs = [(names[i % len(names)], names[(i + 1) % len(names)]) for i in range(0, 20, 2)]
        if self.contest.size.folded:
            return [Pair(pair, tuple(names[:10]), 0) for pair in pairs[:5]]
        return [Pair(pair, pair, index) for pair in pairs for index in self.contest.size.episodes]

    @cached_property
    def judge(self) -> IdentityJudge:
        size = self.contest.size.pixels
        people = [
            [read_tensor(file, size) for file in files[POOL + TESTED :]]
            for files in self.files.values()
        ]
        return IdentityJudge(people, Hardware.choose(self.contest.device, "float32"))

    def tested(self, person: str) -> list[Pixels]:
        """At the working size, so that none of the input's finer detail is carried over."""
        files = self.files[person][POOL : POOL + TESTED]
        pictures = [read_picture(file, self.contest.size.pixels).rgb for file in files]
        return pictures + [picture[:, ::-1] for picture in pictures]

    def outputs(self, pair: Pair, shots: int, name: str) -> list[list[Pixels]]:
        """What is to pass for the second person, and then for the first."""
        inputs = [self.tested(person) for person in pair.people]
        if name in FREE[:2]:
            return inputs if name == "Input" else inputs[::-1]
        order = np.random.default_rng(pair.episode).permutation(POOL)[:shots]
        support = [[self.files[person][index] for index in order] for person in pair.people]
        if name == "Colour map":
            ways = [partial(recoloured, colour_map(*sides)) for sides in (support, support[::-1])]
        else:
            start = partial(self.contest.start, self.root, pair.hold_out, shots)
            ways = self.contest.fit(folder(pair, shots), name, *support, start)
        return [list(map(way, pictures)) for way, pictures in zip(ways, inputs, strict=True)]

    def accuracy(self, shots: int, name: str, top: int) -> list[float]:
        """For each episode, the percentage over both directions."""

        def ranks(pair: Pair) -> list[int]:
            wanted = [list(self.files).index(person) for person in pair.people[::-1]]
            return [
                rank
                for pictures, person in zip(self.outputs(pair, shots, name), wanted, strict=True)
                for rank in self.judge.ranks(map(to_tensor, pictures), person)
            ]

        episodes = [
            self.contest.remembered(f"{folder(pair, shots)}/{name}", partial(ranks, pair))
            for pair in self.pairs()
        ]
        return [100 * fmean(rank < top for rank in each) for each in episodes]

    def sheet(self, pair: Pair) -> Path:
        names = ("Input", *METHODS, FREE[0])
        ways = {name: self.outputs(pair, 10, name) for name in names}
        rows = {name: there[:TESTED] + back[:TESTED] for name, (there, back) in ways.items()}
        path = self.contest.out / "figure1" / f"{'-'.join(pair.people)}.png"
        write_picture(contact_sheet(rows, cell=128), path)
        return path


def folder(pair: Pair, shots: int) -> str:
    return f"{shots}-shot/{'-'.join(pair.people)}-{pair.episode}"


def colour_map(source: list[Path], target: list[Path]) -> ColourMap:
    return ColourMap.fit(map(read_tensor, source), map(read_tensor, target))


def recoloured(mapping: ColourMap, picture: Pixels) -> Pixels:
    return to_pixels(mapping(to_tensor(picture)), picture.dtype)


def tables(identities: Identities) -> None:
    def cell(shots: int, name: str, top: int) -> str:
        published = (PAPER_TOP_1 if top == 1 else PAPER_TOP_5).get(name, {}).get(shots)
        measured = mean_and_spread(identities.accuracy(shots, name, top))
        return f"{measured} ({published})" if published else measured

    columns = [(shots, top) for shots in (5, 10) for top in (1, 5)]
    print_table(
        ["Table 2, %", *(f"{shots}-shot top-{top}" for shots, top in columns)],
        [[name, *(cell(shots, name, top) for shots, top in columns)] for name in (*FREE, *METHODS)],
    )
    print()
    counts = (5, 10, 15, 20, 25)
    print_table(
        ["Table 3, %", *(f"{shots}-shot" for shots in counts)],
        [
            [f"{name}, top-{top}", *(cell(shots, name, top) for shots in counts)]
            for top in (1, 5)
            for name in ("No start", "MT-GAN")
        ],
    )


def main() -> None:
    contest, _ = Contest.from_command_line(argparse.ArgumentParser(description=__doc__))
    identities = Identities(contest)
    tables(identities)
    print(
        "", *(identities.sheet(pair) for pair in identities.pairs() if pair.episode == 0), sep="\n"
    )


if __name__ == "__main__":
    main()
