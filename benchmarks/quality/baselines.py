"""The free baselines of all 18 directions on episode 0, checked against reference figures."""

import sys

from benchmarks.common.episodes import FULL_SUITE, Episode, read_tensor
from benchmarks.common.measure import print_table
from tenshot.evaluation.metrics import fid, kid
from tenshot.evaluation.scorer import Scorer
from tenshot.hardware import Hardware
from tenshot.networks.colour_map import ColourMap

# Input FID, input KID, colour map FID, colour map KID, in the order of FULL_SUITE.
# They were computed by another implementation of the protocol.
REFERENCE = [
    (194, 85.1, 188, 76.0),
    (194, 85.1, 183, 61.0),
    (289, 102.1, 287, 100.8),
    (289, 102.1, 289, 103.1),
    (402, 396.2, 282, 243.9),
    (402, 396.2, 409, 376.7),
    (258, 216.9, 262, 215.7),
    (258, 216.9, 258, 215.5),
    (356, 254.3, 281, 194.2),
    (356, 254.3, 308, 187.3),
    (176, 31.4, 174, 30.3),
    (176, 31.4, 175, 27.2),
    (105, 11.9, 104, 8.9),
    (105, 11.9, 108, 14.1),
    (289, 158.8, 294, 162.4),
    (289, 158.8, 291, 158.1),
    (252, 87.0, 253, 80.2),
    (252, 87.0, 248, 79.6),
]


def measure(direction: str) -> list[float]:
    """With the parts that `evaluate` is made of, less the slow layout score."""
    files = Episode(direction, 0).files()
    pictures = {name: [read_tensor(file) for file in files[name]] for name in files}
    colour_map = ColourMap.fit(pictures["source"], pictures["target"])
    judges = Scorer(Hardware.choose(precision="float32"), pictures["real"])
    sets = [
        judges.features(each) for each in (pictures["inputs"], map(colour_map, pictures["inputs"]))
    ]
    return [metric(features, judges.target) for features in sets for metric in (fid, kid)]


def main() -> None:
    rows, misses = [], 0
    for direction, reference in zip(FULL_SUITE, REFERENCE, strict=True):
        pairs = list(zip(measure(direction), reference, strict=True))
        misses += sum(abs(ours - theirs) > max(0.5, theirs / 100) for ours, theirs in pairs)
        rows.append([direction, *(f"{ours:.1f} ({theirs})" for ours, theirs in pairs)])
        print(*rows[-1], file=sys.stderr)
    print_table(["Direction", "Input FID", "Input KID", "Colour FID", "Colour KID"], rows)
    print(f"\n{misses} of {4 * len(rows)} figures are further than 1% or 0.5 from the reference.")
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
