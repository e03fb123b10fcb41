"""The result of an evaluation."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Scores:
    """One set of pictures against the target set. L1 is None without true pairs."""

    count: int
    fid: float
    kid: float  # times 1000
    layout: float
    l1: float | None  # in levels of 255


@dataclass(frozen=True)
class Evaluation:
    """The outputs' scores beside those of the free baselines."""

    outputs: Scores
    unchanged: Scores
    colour_map: Scores | None
    target_count: int
    extractor: str
    layout_extractor: str

    @property
    def kid_ratio(self) -> float | None:
        """The outputs' KID over the best baseline's. None if a baseline already scores 0."""
        best = min(scores.kid for scores in (self.unchanged, self.colour_map) if scores)
        return self.outputs.kid / best if best > 0 else None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"kid_ratio": self.kid_ratio}

    def table(self) -> list[list[str]]:
        """A header, then a row for each set."""
        sets = {
            "outputs": self.outputs,
            "unchanged input": self.unchanged,
            "colour map": self.colour_map,
        }
        rows = [["", "Pictures", "FID", "KID x1000", "Layout", "L1"]]
        for name, scores in sets.items():
            if scores:
                figures = [(scores.fid, 1), (scores.kid, 1), (scores.layout, 2), (scores.l1, 1)]
                rows.append([name, str(scores.count), *(_figure(*each) for each in figures)])
        return rows if self.unchanged.l1 is not None else [row[:-1] for row in rows]

    def notes(self) -> list[str]:
        return [
            f"KID ratio to the best baseline: {_figure(self.kid_ratio, 2)} (below 1 is a gain).",
            f"FID and KID: {self.extractor}, against {self.target_count} target pictures.",
            f"Layout: {self.layout_extractor}.",
        ]


def _figure(value: float | None, decimals: int) -> str:
    return "n/a" if value is None else f"{value:.{decimals}f}"
