"""Each recipe's translator and discriminator."""

from torch import nn

from tenshot.data.labels import LabelledPictures
from tenshot.extractors.downloads import VGG16, Weights
from tenshot.extractors.features import VggFeatures
from tenshot.hardware import Hardware
from tenshot.methods.stargan.recipe import FastRecipe, PaperRecipe
from tenshot.networks.discriminators.stargan import EditorDiscriminator, downsamplings_at
from tenshot.translators.editor import Editor
from tenshot.translators.stargan import StarGan


def downloads_of(recipe: FastRecipe | PaperRecipe) -> list[Weights]:
    return [VGG16] if isinstance(recipe, FastRecipe) else []


def networks_for(
    recipe: FastRecipe | PaperRecipe, data: LabelledPictures, size: int, hardware: Hardware
) -> tuple[Editor | StarGan, nn.Module]:
    if isinstance(recipe, PaperRecipe):
        widths = recipe.width, recipe.blocks, recipe.critic_width, downsamplings_at(size)
        stargan = StarGan(size, data.labels, data.exclusive, *widths)
        assert stargan.critic is not None
        return stargan, stargan.critic
    hardware.place(vgg := VggFeatures(hardware.dtype))
    editor = Editor(size, data.labels, data.exclusive, recipe.widths)
    return editor, EditorDiscriminator(len(data.labels), data.exclusive, recipe.critic_width, vgg)
