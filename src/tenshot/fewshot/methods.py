"""From a recipe to what runs it."""

from tenshot.fewshot.fast.learner import FastMethod
from tenshot.fewshot.learner import Method
from tenshot.fewshot.paper.learner import PaperMethod
from tenshot.fewshot.recipe import FastRecipe, PaperRecipe, Recipe
from tenshot.hardware import Hardware


def method_for(recipe: Recipe, hardware: Hardware, size: int | None) -> Method:
    """A `size` of None is each picture's own."""
    if isinstance(recipe, PaperRecipe):
        return PaperMethod(recipe, hardware, size)
    assert isinstance(recipe, FastRecipe)
    return FastMethod(recipe, hardware, size)
