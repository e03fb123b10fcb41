"""Meta-training: MT-GAN's Algorithm 1."""

import torch
from torch import Tensor

from tenshot.hardware import Hardware
from tenshot.methods.meta.episodes import Episode, Episodes
from tenshot.methods.meta.second_order import second_order
from tenshot.methods.mtgan.learner import Learner, Method
from tenshot.methods.mtgan.recipe import Recipe
from tenshot.methods.mtgan.trainer import PaperTrainer
from tenshot.training.checkpoint import State
from tenshot.training.cuda_graph import Gradients
from tenshot.training.optimisers import Adam, Sgd
from tenshot.training.process_group import ProcessGroup
from tenshot.training.seeding import seeded
from tenshot.training.settings import Settings
from tenshot.training.update import Updater
from tenshot.translators.starts import Gan


class MetaTrainer:
    """A trainer for `tenshot.training.loop`, whose step is one meta-batch."""

    def __init__(
        self,
        method: Method,
        recipe: Recipe,
        episodes: Episodes,
        hardware: Hardware,
        group: ProcessGroup,
        seed: int,
    ) -> None:
        self.method, self.recipe, self.episodes = method, recipe, episodes
        self.group, self.seed = group, seed
        self.tasks = group.share(recipe.meta_batch, "meta_batch")
        with seeded(seed):
            self.start = method.blank()  # G and D
        hardware.place(self.start)
        weights = self.start.parameters()
        if recipe.meta_gradient == "reptile":
            # Its step falls to nothing, or the start would be mostly its last tasks.
            optimiser = Sgd(weights, recipe.reptile_rate)
            self.update = Updater(self.start, {"sgd": optimiser}, "linear")
        else:  # CycleGAN's betas, whatever the inner loop's are
            adam = Adam(weights, recipe.meta_learning_rate, Settings.betas)
            self.update = Updater(self.start, {"adam": adam})
        self.state: State = {"start": self.start, **self.update.state}
        self.latest: tuple[Learner, Episode] | None = None  # for the contact sheet

    def step(self, index: int, fraction: float) -> dict[str, Tensor]:
        """Eq. 10-11, on the mean over the meta-batch. Adam makes that the same as the sum."""
        weights = list(self.start.parameters())
        sums: list[Tensor] = []
        for task in self.tasks:
            episode, self.latest = self.episodes.draw(self.seed, index, task), None
            with seeded(episode.seed):
                learner = self.method.learner(
                    episode.support, self.start, episode.seed, both=False, inner=True
                )
            gradients, report = meta_gradient(learner, self.start, episode, self.recipe)
            parts = [*gradients, *report.values()]
            sums = list(map(torch.add, sums, parts, strict=True)) if sums else parts
            self.latest = learner, episode
            del learner  # so that it is freed before the next is built
        means = [each / self.recipe.meta_batch for each in sums]
        losses = dict(zip(report, means[len(weights) :], strict=True))
        gradients, report = self.group.total((means[: len(weights)], losses))
        self.update(weights, gradients, index, fraction)
        return report


def meta_gradient(learner: Learner, start: Gan, episode: Episode, recipe: Recipe) -> Gradients:
    """Run the inner loop from `start`. Returns the gradients for G's weights and then D's."""
    updates = 1 + recipe.inner_steps  # Eq. 1-2, and then Eq. 7-8
    if recipe.meta_gradient == "second-order":
        assert isinstance(learner, PaperTrainer)
        return second_order(learner, episode.query, updates)

    for step in range(updates):
        report = learner.step(step, step / updates)
    tuned = learner.primal
    if recipe.meta_gradient == "reptile":  # Nichol, Achiam and Schulman (2018): no query is used
        pairs = zip(start.parameters(), tuned.parameters(), strict=True)
        return [(before - after).detach() for before, after in pairs], report

    # First order: the query's gradient at the fine-tuned weights stands for that at the start.
    batches, weights = [], [list(each.parameters()) for each in (tuned.generator, tuned.critic)]
    for losses in learner.query_losses(episode.query):
        batches.append(losses.gradients(weights[0], weights[1]))
        report = losses.report()
    return [torch.stack(each).mean(0) for each in zip(*batches, strict=True)], report
