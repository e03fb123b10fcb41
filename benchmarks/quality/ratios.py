"""The KID ratio alone, for experiments with many runs: the baselines are judged only once."""

from pathlib import Path

from benchmarks.common.episodes import Episode, read_tensor
from benchmarks.common.keeping import remembered
from benchmarks.quality.suite import learned, run
from tenshot.evaluation.metrics import kid
from tenshot.evaluation.scorer import Scorer
from tenshot.hardware import Hardware

_JUDGES: dict[tuple[str, bool], Scorer] = {}


def ratio(episode: Episode, root: Path, name: str, options: list[str]) -> dict:
    """What `quality.learned` says of a run in the folder `name`, and its `kid_ratio`.

    The baselines are those of the default run, with ten pictures a side, so that runs compare.
    """
    default = run(Episode(episode.direction, episode.index, episode.tuning), root, [])
    if not options and episode.shots == 10:
        return default
    facts, folder = learned(episode, root / name, options), root / name / episode.name

    def judged() -> float:
        if (key := (episode.direction, episode.tuning)) not in _JUDGES:
            real = map(read_tensor, episode.files()["real"])
            _JUDGES[key] = Scorer(Hardware.choose("auto", "float32"), real)
        outputs = map(read_tensor, sorted((folder / "outputs").glob("*.png")))
        return kid(_JUDGES[key].features(outputs), _JUDGES[key].target)

    free = min(default[baseline]["kid"] for baseline in ("unchanged", "colour_map"))
    return facts | {"kid_ratio": remembered(folder / "kid.json", judged) / free}
