"""The recipes of `learn` and `meta-train`, and what runs each."""

from tenshot.hardware import Hardware
from tenshot.methods.fast.method import FastMethod
from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.mtgan.learner import Method
from tenshot.methods.mtgan.recipe import PaperRecipe
from tenshot.methods.mtgan.trainer import PaperMethod

RECIPES: dict[str, FastRecipe | PaperRecipe] = {"fast": FastRecipe(), "paper": PaperRecipe()}


def method_for(recipe: FastRecipe | PaperRecipe, hardware: Hardware, size: int | None) -> Method:
    """A `size` of None is each picture's own."""
    if isinstance(recipe, PaperRecipe):
        return PaperMethod(recipe, hardware, size)
    return FastMethod(recipe, hardware, size)
