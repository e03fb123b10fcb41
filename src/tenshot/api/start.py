"""The meta-learned start that users hold."""

from dataclasses import dataclass
from pathlib import Path

from tenshot.errors import TenshotError
from tenshot.media.values import Location
from tenshot.networks.starts import Players
from tenshot.outputs import check_outputs
from tenshot.storage.card import Card
from tenshot.storage.model_file import read_networks, write_model


@dataclass
class Start:
    """What `meta_train` makes, and `learn` takes as its `init`."""

    card: Card
    players: Players

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        check_outputs([Path(path)], overwrite=overwrite)
        write_model(Path(path), self.card, self.players, None)


def starting_from(init: Start | Location, blank: Players) -> Players:
    """`blank` with the weights of a start, or with the generator of a learned model."""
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
    if isinstance(stored, Players):
        blank.critic.load_state_dict(stored.critic.state_dict())
    return blank
