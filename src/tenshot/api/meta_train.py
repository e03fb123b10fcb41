"""`meta_train`: a start from which new translations are learned sooner."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tenshot.api.run import Options, Run
from tenshot.api.start import Start
from tenshot.data.examples import cached_reader, files_among, names_digest
from tenshot.data.find_range import find_range
from tenshot.data.task_folders import find_tasks
from tenshot.data.values import Example, Location
from tenshot.errors import TenshotError
from tenshot.hardware import Hardware
from tenshot.inference.preview import centres, translated_centres
from tenshot.io.picture import Picture, Pixels
from tenshot.io.sheet import contact_sheet
from tenshot.methods.few_shot import RECIPES, method_for
from tenshot.methods.meta.episodes import Episodes
from tenshot.methods.meta.trainer import MetaTrainer
from tenshot.progress import Watcher
from tenshot.storage.card import Training
from tenshot.storage.model_file import describe
from tenshot.training.config import Config
from tenshot.training.process_group import ProcessGroup
from tenshot.translators.stored import SIZES


def meta_train(
    tasks: Location,
    output: Location | None = None,
    *,
    hold_out: str | Sequence[str] | None = None,
    shots: int = 10,
    size: int | None = None,
    recipe: str = "fast",
    time: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    config: Config = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    on_progress: Watcher | None = None,
    started: float | None = None,
) -> Start:
    """Meta-train on a folder of tasks, each with `trainA` and `trainB`, or on a folder of domains.

    `hold_out` names subfolders to leave out, and `shots` is the pictures a side in a support set.
    A step is one meta-batch. The other arguments are as in `learn`.
    """
    run = Run("meta-train", RECIPES, SIZES, Options.among(locals()), ProcessGroup.join(device))
    if not 1 <= shots <= run.recipe.max_pictures:
        raise TenshotError(f"--shots is {shots}; give 1 to {run.recipe.max_pictures}.")
    families = find_tasks(Path(tasks), [hold_out] if isinstance(hold_out, str) else hold_out or ())
    range_of = {
        picture: levels
        for family in families
        for pictures in family.values()
        for levels in [find_range(pictures)]
        for picture in pictures
    }
    files = files_among(list(range_of))
    method = method_for(run.recipe, run.hardware, run.size)
    assert method.reading_size
    read: Callable[[Example], Pixels] = cached_reader(
        lambda picture: (picture, range_of[picture]), method.reading_size
    )
    episodes = Episodes(families, shots, run.recipe.query, read, run.recipe.looks)
    with run.hardware.exclusive():
        meta = MetaTrainer(method, run.recipe, episodes, run.hardware, run.group, seed)
    run.check(files)

    domains = sum(map(len, families))
    run.prepare(
        {"pictures": names_digest(files), "--shots": shots},
        method.downloads,
        f"Meta-training on {len(files)} pictures of {domains} domains",
    )

    def result(training: Training) -> Start:
        return Start(describe(meta.start, None, training), meta.start)

    counts = {"all": len(files), "support": shots}
    return run.train(meta, counts, result, lambda _: _sheet(meta, run.hardware))


def _sheet(meta: MetaTrainer, hardware: Hardware) -> Picture:
    assert meta.latest is not None
    learner, episode = meta.latest
    translator = learner.translators()[0]
    translated = translated_centres(translator, episode.query[0], hardware)
    return contact_sheet(
        {
            "The last episode's query": centres(episode.query[0], translator),
            "Translated, after the inner loop": translated,
            "Its target examples": centres(episode.support[1], translator),
        }
    )
