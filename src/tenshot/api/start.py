"""The meta-learned start that users hold."""

import logging
from dataclasses import dataclass
from pathlib import Path

from tenshot.errors import TenshotError
from tenshot.media.values import Location
from tenshot.networks.starts import PainterPlayers, Players, ResnetPlayers
from tenshot.outputs import check_outputs
from tenshot.storage.card import Card
from tenshot.storage.model_file import read_networks, write_model

log = logging.getLogger(__name__)

SHIPPED = Path(__file__).parents[1] / "start" / "fast.safetensors"


@dataclass
class Start:
    """What `meta_train` makes, and `learn` takes as its `init`."""

    card: Card
    players: Players

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        check_outputs([Path(path)], overwrite=overwrite)
        write_model(Path(path), self.card, self.players, None)


def starting_from(init: Start | Location | None, blank: Players) -> Players | None:
    """`blank` with the weights of a start, or with the generator of a learned model.

    With no `init`, the shipped start is used if it fits. The result None means random weights.
    """
    if init is None and isinstance(blank, PainterPlayers):
        return _shipped(blank)
    if init is None or init == "none":
        if isinstance(blank, ResnetPlayers):
            log.warning(
                "This run has no meta-learning: it trains MT-GAN's networks from random weights, "
                "on CycleGAN's objective. For MT-GAN as published, make a start with "
                "meta-train --recipe paper, and pass it as --init."
            )
        return None
    name = "The start" if isinstance(init, Start) else str(init)
    card, stored = (
        (init.card, init.players) if isinstance(init, Start) else read_networks(Path(init))[:2]
    )
    if not isinstance(stored, type(blank) | blank.translator):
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
    blank.generator.load_state_dict(stored.generator.state_dict())
    if isinstance(stored, Players) and stored.version == blank.version:
        blank.critic.load_state_dict(stored.critic.state_dict())
    return blank


def _shipped(blank: PainterPlayers) -> Players | None:
    stored = read_networks(SHIPPED)[1]
    if stored.blueprint() != blank.blueprint():
        log.info("The shipped start has other networks than these settings, so none is used.")
        return None
    blank.load_state_dict(stored.state_dict())
    return blank
