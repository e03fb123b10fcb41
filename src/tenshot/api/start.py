"""The meta-learned start that users hold."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from tenshot.api.model import model_file
from tenshot.data.values import Location
from tenshot.errors import TenshotError
from tenshot.outputs import check_outputs
from tenshot.storage.card import Card
from tenshot.storage.model_file import read_networks, write_model
from tenshot.translators.starts import Gan, PainterGan
from tenshot.translators.stored import Stored

log = logging.getLogger(__name__)

SHIPPED = Path(__file__).parents[1] / "start" / "fast.safetensors"


@dataclass
class Start:
    """What `meta_train` makes, and `learn` takes as its `init`."""

    card: Card
    gan: Gan

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        check_outputs([Path(path)], overwrite=overwrite)
        write_model(Path(path), self.card, self.gan, None)


class Init(NamedTuple):
    """A start, or a learned model, that was given as `init`."""

    name: str
    card: Card
    network: Stored


def opened_init(init: Start | Location | None) -> Init | Literal["none"] | None:
    if init is None or init == "none":
        return None if init is None else "none"
    if isinstance(init, Start):
        return Init("The start", init.card, init.gan)
    return Init(str(init), *read_networks(model_file(init))[:2])


def starting_from(init: Init | Literal["none"] | None, blank: Gan) -> Gan | None:
    """`blank` with the weights of a start, or with the generator of a learned model.

    With no `init`, the shipped start is used if it fits. The result None means random weights.
    """
    shipped = blank.architecture == PainterGan.architecture
    if init is None and shipped:
        stored = read_networks(SHIPPED)[1]
        if stored.specification() == blank.specification():
            blank.take(stored)
            return blank
        log.info("The shipped start has other networks than these settings, so none is used.")
    if init is None or init == "none":
        if not shipped:
            log.warning(
                "This run has no meta-learning: it trains MT-GAN's networks from random weights, "
                "on CycleGAN's objective. For MT-GAN as published, make a start with "
                "meta-train --recipe paper, and pass it as --init."
            )
        return None
    name, card, stored = init
    if not blank.can_take(stored):
        if (made := card.training) is None:
            raise TenshotError(f"{name} was made for other networks, elsewhere; use --init none.")
        remedy = "use" if made.command == "train" else f"pass --recipe {made.recipe}, or use"
        raise TenshotError(
            f"{name} was made for other networks, by {made.command} --recipe {made.recipe}; "
            f"{remedy} --init none."
        )
    theirs, ours = stored.settings(), blank.settings()
    if differing := [key for key in ours if theirs.get(key, ours[key]) != ours[key]]:
        needed = " and ".join(f"{key} = {theirs[key]}" for key in differing)
        raise TenshotError(
            f"{name} was made for other networks; set {needed} with --config, or use --init none."
        )
    blank.take(stored)
    return blank
