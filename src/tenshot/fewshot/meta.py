"""Meta-training: MT-GAN's Algorithm 1."""

import torch
from torch import Tensor

from tenshot.errors import TenshotError
from tenshot.fewshot.episodes import Episode, Episodes
from tenshot.fewshot.learner import Learner, Method
from tenshot.fewshot.paper.learner import PaperLearner
from tenshot.fewshot.paper.second_order import second_order
from tenshot.fewshot.recipe import PaperRecipe, Recipe
from tenshot.hardware import Hardware
from tenshot.networks.starts import Players
from tenshot.training.checkpoint import State
from tenshot.training.optimisers import assign, descend, published_adam
from tenshot.training.replay import Gradients
from tenshot.training.seeding import seeded
from tenshot.training.team import Team


class MetaLearner:
    """A trainer for `tenshot.training.loop`, whose step is one meta-batch."""

    def __init__(
        self,
        method: Method,
        recipe: Recipe,
        episodes: Episodes,
        hardware: Hardware,
        team: Team,
        seed: int,
    ) -> None:
        differentiated = recipe.meta_gradient == "second-order"
        if differentiated and isinstance(recipe, PaperRecipe) and recipe.history:
            raise TenshotError(
                "Second order cannot differentiate through a history of fakes; "
                'set history = 0 or meta_gradient = "first-order".'
            )
        self.method, self.recipe, self.episodes = method, recipe, episodes
        self.team, self.seed = team, seed
        self.tasks = team.share(recipe.meta_batch, "meta_batch")
        with seeded(seed):
            self.start = method.blank()  # G and D
        hardware.place(self.start)
        self.optimiser = (
            torch.optim.SGD(self.start.parameters(), recipe.reptile_rate)
            if recipe.meta_gradient == "reptile"
            else published_adam(self.start.parameters(), recipe.meta_learning_rate)
        )
        self.state: State = {"start": self.start, "optimiser": self.optimiser}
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
        gradients, report = self.team.total((means[: len(weights)], losses))
        assign(weights, gradients)
        # Reptile's step falls to nothing, or the start would be mostly its last tasks.
        descend([self.optimiser], 1 - fraction if self.recipe.meta_gradient == "reptile" else 1)
        return report


def meta_gradient(learner: Learner, start: Players, episode: Episode, recipe: Recipe) -> Gradients:
    """Run the inner loop from `start`. Returns the gradients for G's weights and then D's."""
    updates = 1 + recipe.inner_steps  # Eq. 1-2, and then Eq. 7-8
    if recipe.meta_gradient == "second-order":
        assert isinstance(learner, PaperLearner)
        return second_order(learner, episode.query, updates)

    for step in range(updates):
        report = learner.step(step, step / updates)
    tuned = learner.primal
    if recipe.meta_gradient == "reptile":  # Nichol, Achiam and Schulman (2018): no query is used
        pairs = zip(start.parameters(), tuned.parameters(), strict=True)
        return [(before - after).detach() for before, after in pairs], report

    # First order: the query's gradient at the fine-tuned weights stands for that at the start.
    batches = []
    for losses in learner.query_losses(episode.query):
        batches.append(
            losses.gradients(list(tuned.generator.parameters()), list(tuned.critic.parameters()))
        )
        report = losses.report()
    return [torch.stack(each).mean(0) for each in zip(*batches, strict=True)], report
