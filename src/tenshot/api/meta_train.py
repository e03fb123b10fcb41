"""`meta_train`: a start from which new translations are learned sooner."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tenshot.api.run import Run
from tenshot.api.start import Start
from tenshot.errors import TenshotError
from tenshot.fewshot.episodes import Episodes
from tenshot.fewshot.meta import MetaLearner
from tenshot.fewshot.methods import method_for
from tenshot.fewshot.recipe import RECIPES
from tenshot.hardware import Hardware
from tenshot.inference.preview import centres, translated_centres
from tenshot.media.examples import cached_reader, files_among, names_digest
from tenshot.media.picture import Picture, Pixels
from tenshot.media.sheet import contact_sheet
from tenshot.media.survey import survey
from tenshot.media.task_folders import find_tasks
from tenshot.media.values import Example, Location
from tenshot.networks.stored import SIZES
from tenshot.progress import Watcher
from tenshot.storage.card import Training
from tenshot.storage.model_file import describe
from tenshot.training.config import Config
from tenshot.training.team import Team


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
    run = Run(
        "meta-train",
        RECIPES,
        output,
        sizes=SIZES,
        size=size,
        recipe=recipe,
        time=time,
        steps=steps,
        seed=seed,
        config=config,
        resume=resume,
        overwrite=overwrite,
        device=device,
        precision=precision,
        started=started,
        team=Team.join(device),
    )
    if not 1 <= shots <= run.recipe.max_pictures:
        raise TenshotError(f"--shots is {shots}; give 1 to {run.recipe.max_pictures}.")
    families = find_tasks(Path(tasks), [hold_out] if isinstance(hold_out, str) else hold_out or ())
    domain_of = {
        picture: domain
        for family in families
        for pictures in family.values()
        for domain in [survey(pictures)]
        for picture in pictures
    }
    files = files_among(list(domain_of))
    method = method_for(run.recipe, run.hardware, run.size)
    assert method.reading_size
    read: Callable[[Example], Pixels] = cached_reader(
        lambda picture: (picture, domain_of[picture]), method.reading_size
    )
    episodes = Episodes(families, shots, run.recipe.query, read, run.recipe.looks)
    with run.hardware.exclusive():
        meta = MetaLearner(method, run.recipe, episodes, run.hardware, run.team, seed)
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
    return run.train(meta, counts, on_progress, result, lambda _: _sheet(meta, run.hardware))


def _sheet(meta: MetaLearner, hardware: Hardware) -> Picture:
    assert meta.latest is not None
    learner, episode = meta.latest
    translated = translated_centres(learner.translators()[0], episode.query[0], hardware)
    return contact_sheet(
        {
            "The last episode's query": centres(episode.query[0]),
            "Translated, after the inner loop": translated,
            "Its target examples": centres(episode.support[1]),
        }
    )
