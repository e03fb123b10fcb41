"""The choices that make up restoring without pairs. Every field is a key for `--config`."""

from pydantic.dataclasses import dataclass

from tenshot.methods.paired.recipe import SupervisedRecipe
from tenshot.training.settings import STRICT, Crop, Share, Widths


@dataclass(frozen=True, config=STRICT)
class FaithfulRecipe(SupervisedRecipe):
    """Its network is smaller, since finding the fault takes several hundred steps."""

    widths: Widths = (24, 48, 64, 64)
    crop: Crop = 48
    clean: Share = 0.15  # of the crops, which get no fault
    first_guess: Share = 0.25  # of fine overlays, which stay as at first so that no part is lost
