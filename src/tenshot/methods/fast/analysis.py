"""What is worked out before the first step: regions and scope, the colour map, and evidence."""

from dataclasses import dataclass

from tenshot.methods.chance import colour_numbers, colour_share
from tenshot.methods.fast.evidence import Evidence, where_to_smooth
from tenshot.methods.fast.recipe import FastRecipe
from tenshot.methods.fast.regions import Domain, Extractors, shared_regions, without_regions
from tenshot.methods.fast.scope import Scope
from tenshot.methods.mtgan.learner import Sides
from tenshot.networks.colour_map import ColourMap
from tenshot.networks.flat_areas import Smooth


@dataclass(frozen=True)
class Analysis:
    """Of one direction."""

    source: Domain
    target: Domain
    scope: Scope
    colour_map: ColourMap
    evidence: Evidence
    smooth: Smooth


def analyse(
    support: Sides,
    recipe: FastRecipe,
    extractors: Extractors,
    size: int | None,
    seed: int,
    *,
    both: bool,
) -> list[Analysis]:
    """From source to target and, with `both`, back."""
    (source, target), scope = (
        shared_regions(support, recipe, extractors, seed)
        if size
        else without_regions(support, recipe)
    )

    def one_way(source: Domain, target: Domain) -> Analysis:
        numbers = (colour_numbers(each.colour_samples()) for each in (source, target))
        share = 0 if scope.objects else colour_share(*numbers)
        colour_map = ColourMap.fit(source.colour_samples(), target.colour_samples(), share=share)
        extractors.hardware.place(colour_map)
        evidence = Evidence((source, target), colour_map, size, extractors)
        smooth: Smooth = "none" if scope.objects else where_to_smooth(source, target)
        return Analysis(source, target, scope, colour_map, evidence, smooth)

    return [one_way(source, target), *([one_way(target, source)] if both else [])]
