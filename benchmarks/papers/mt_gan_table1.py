"""MT-GAN's Table 1: FID from ten pictures a side on every task, and from five on the quick suite.

As in the paper, one run gives both directions, so B to A has the support set of A to B.
"""

import argparse
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from torch import Tensor

from benchmarks.common.episodes import QUICK_SUITE, Episode, read_tensor
from benchmarks.common.measure import print_table
from benchmarks.papers.mt_gan import METHODS, Contest, mean_and_spread
from benchmarks.papers.mt_gan_tasks import fit, folder, tasks
from benchmarks.quality.suite import UNSTABLE
from tenshot.data.resize import resize
from tenshot.evaluation.metrics import fid, kid
from tenshot.extractors.features import InceptionFeatures
from tenshot.hardware import Hardware
from tenshot.io.picture import to_tensor
from tenshot.io.reading import read_picture
from tenshot.networks.colour_map import ColourMap

FREE = ("Input", "Colour map")

# The paper's FID for CycleGAN, StarGAN and MT-GAN, from A to B and from B to A.
PAPER = {
    "apple2orange": ((343, 436, 319), (332, 389, 313)),
    "cezanne2photo": ((232, 314, 226), (229, 292, 220)),
    "cityscapes": ((151, 226, 122), (287, 393, 261)),
    "facades": ((231, 266, 217), (264, 328, 253)),
    "horse2zebra": ((315, 358, 307), (320, 349, 318)),
    "maps": ((272, 314, 234), (256, 356, 196)),
    "monet2photo": ((199, 360, 197), (190, 334, 184)),
    "summer2winter_yosemite": ((192, 350, 180), (234, 322, 215)),
    "ukiyoe2photo": ((212, 290, 209), (229, 249, 219)),
    "vangogh2photo": ((193, 367, 184), (227, 349, 216)),
}


class Judge:
    def __init__(self, device: str) -> None:
        self.hardware, self.inception = Hardware.choose(device, "float32"), InceptionFeatures()
        self.hardware.place(self.inception)
        self.of_files = cache(lambda files: self.features(map(read_tensor, files)))

    def features(self, pictures: Iterable[Tensor]) -> Tensor:
        return self.hardware.run(self.inception, (resize(each, 299) for each in pictures))

    def scores(self, features: Tensor, real: list[Path]) -> dict[str, float]:
        target = self.of_files(tuple(real))
        return {"fid": fid(features, target), "kid": kid(features, target)}


def scores(contest: Contest, judge: Judge, episode: Episode, back: bool) -> dict[str, dict]:
    """FID and KID of the free baselines and of each method."""
    files, order = episode.files(), -1 if back else 1
    inputs, real = (files["inputs"], files["real"])[::order]

    def measure(name: str) -> dict[str, float]:
        if name == "Input":
            return judge.scores(judge.of_files(tuple(inputs)), real)
        if name == "Colour map":
            support = (files["source"], files["target"])[::order]
            colour_map = ColourMap.fit(*(map(read_tensor, side) for side in support))
            outputs = (colour_map(read_tensor(file)) for file in inputs)
        else:
            translate = fit(contest, episode, name)[back]
            outputs = (to_tensor(translate(read_picture(file).rgb)) for file in inputs)
        return judge.scores(judge.features(outputs), real)

    way = "back" if back else "there"
    return {
        name: contest.remembered(f"{folder(episode)}/{name}-{way}", partial(measure, name))
        for name in (*FREE, *METHODS)
    }


def report(results: dict[str, list[dict]], *, with_paper: bool) -> None:
    """`results` holds each direction's episodes."""
    names, rows = (*FREE, *METHODS), []
    for direction, episodes in results.items():
        task, way = direction.split(":")
        published = [" / ".join(map(str, PAPER[task][way == "BA"]))] * with_paper
        cells = [mean_and_spread([each[name]["fid"] for each in episodes]) for name in names]
        rows.append([direction, *cells, *published])
    runs = [each for episodes in results.values() for each in episodes]
    stable = [each for key, episodes in results.items() if UNSTABLE not in key for each in episodes]
    summaries = {"Mean FID": [f"{fmean(each[name]['fid'] for each in runs):.0f}" for name in names]}
    if stable:
        summaries["Mean KID ratio"] = [
            f"{fmean(each[name]['kid'] / min(each[f]['kid'] for f in FREE) for each in stable):.2f}"
            for name in names
        ]
    summaries[f"Runs of {len(runs)} in which MT-GAN's FID is lower"] = [
        sum(each["MT-GAN"]["fid"] < each[name]["fid"] for each in runs) for name in names[:-1]
    ] + [""]
    rows += [[label, *cells, *[""] * with_paper] for label, cells in summaries.items()]
    print_table(["Direction", *names, *["The paper's three"] * with_paper], rows)


def tables(contest: Contest, chosen: Iterable[str]) -> None:
    judge = Judge(contest.device)

    def episodes(direction: str, shots: int, back: bool = False) -> list[dict]:
        drawn = [Episode(direction, index, shots=shots) for index in contest.size.episodes]
        return [scores(contest, judge, episode, back) for episode in drawn]

    ten = {
        f"{task}:{way}": episodes(f"{task}:AB", 10, back=way == "BA")
        for task in chosen
        for way in ("AB", "BA")
    }
    five = {direction: episodes(direction, 5) for direction in QUICK_SUITE if direction in ten}
    print("10-shot\n")
    report(ten, with_paper=True)
    if five:
        print("\n5-shot\n")
        report(five, with_paper=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=PAPER)
    contest, arguments = Contest.from_command_line(parser)
    tables(contest, arguments.tasks or tasks())


if __name__ == "__main__":
    main()
