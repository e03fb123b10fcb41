"""The paper's first distribution of tasks, and the episodes that Table 1 and the figures use."""

from benchmarks.common.episodes import TASKS, Episode, data_folder
from benchmarks.papers.mt_gan import Contest, Translate

# The painters share their photos, so they are held out together.
FOLDS = (
    ("cezanne2photo", "monet2photo", "ukiyoe2photo", "vangogh2photo"),
    ("apple2orange", "horse2zebra", "summer2winter_yosemite"),
    ("cityscapes", "facades", "maps"),
)


def tasks() -> tuple[str, ...]:
    """With Cityscapes, if it is there as tasks/cityscapes."""
    return TASKS + ("cityscapes",) * (data_folder() / "tasks" / "cityscapes").is_dir()


def folder(episode: Episode) -> str:
    return f"{episode.shots}-shot/{episode.name}"


def fit(contest: Contest, episode: Episode, method: str) -> tuple[Translate, Translate]:
    task, files = episode.direction.split(":")[0], episode.files()
    fold = next(fold for fold in FOLDS if task in fold) if contest.size.folded else [task]
    hold_out = [each for each in fold if each in tasks()]
    return contest.fit(
        folder(episode),
        method,
        files["source"],
        files["target"],
        lambda: contest.start(data_folder() / "tasks", hold_out, episode.shots),
    )
