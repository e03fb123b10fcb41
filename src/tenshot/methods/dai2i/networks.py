"""Each recipe's extractor, discriminator and classifier, and adapter and reconstructor."""

import torch

from tenshot.extractors.downloads import DINOV2, MOBILENET, VGG16, VGG19, Weights
from tenshot.extractors.features import VggFeatures
from tenshot.methods.dai2i.alignment import Alignment
from tenshot.methods.dai2i.recipe import FastRecipe, PaperRecipe
from tenshot.networks.discriminators.dai2i import DiscriminatorClassifier, OnFeatures, OnPixels
from tenshot.translators.adapted import Adapted
from tenshot.translators.contract import Translator
from tenshot.translators.stargan import StarGan

_PAPER_LAYERS = ("relu3_1", "relu4_1", "relu5_1")


def downloads_of(recipe: FastRecipe | PaperRecipe) -> list[Weights]:
    """Φ comes first."""
    extractor = VGG19 if isinstance(recipe, PaperRecipe) and recipe.extractor == "vgg19" else VGG16
    return [extractor, *([DINOV2, MOBILENET] if recipe.framing else [])]


def networks_for(
    recipe: FastRecipe | PaperRecipe,
    base: Translator,
    size: int,
    edits: int,
    alignment: Alignment | None,
    dtype: torch.dtype,
) -> tuple[Adapted, DiscriminatorClassifier, VggFeatures]:
    heads: DiscriminatorClassifier
    if isinstance(recipe, FastRecipe):
        vgg, heads = VggFeatures(dtype), OnFeatures(edits, recipe.critic_width)
        network, widths = "unet", list(recipe.widths)
    else:
        vgg = VggFeatures(dtype, downloads_of(recipe)[0], _PAPER_LAYERS)
        read = base.read if isinstance(base, StarGan) and base.critic is not None else None
        read = read if recipe.classifier == "pretrained" else None
        heads = OnPixels(edits, recipe.critic_width, read, base.exclusive)
        network, widths = "resnet", [recipe.width] * recipe.blocks
    choices = recipe.style, recipe.styled_adapter, recipe.through_base, recipe.difference
    adapted = Adapted(base, size, network, widths, *choices, alignment.size if alignment else None)
    adapted.framer = alignment.aligner if alignment else None
    return adapted, heads, vgg
