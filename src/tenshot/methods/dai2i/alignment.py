"""Deciding whether new pictures must be framed like the known ones, and learning to frame them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.examples import CACHED_PIXELS
from tenshot.data.resize import central_square
from tenshot.extractors.dino import DinoTokens
from tenshot.extractors.mobilenet import Backbone
from tenshot.hardware import Hardware
from tenshot.io.picture import Pixels, to_pixels, to_tensor
from tenshot.methods.dai2i.batches import KNOWN, Domains
from tenshot.networks.aligner import GRID, Aligner, cut_out, letterboxed
from tenshot.training.ridge import ridge
from tenshot.translators.adapted import ADAPTED_SIZES, square_side
from tenshot.translators.stored import as_saved

log = logging.getLogger(__name__)

_KNOWN_PICTURES, _NEW_PICTURES = 32, 192  # the latter over all new domains
_FEWEST = 4
# The mean cosine between two pictures' tokens in one cell. Sets of faces have 0.3 to 0.6, and
# horses, landscapes and facades 0.1 to 0.2.
_ALIGNED = 0.24
_MISFRAMED = 0.08  # of a side: how far a set's typical frame must be from its central square


@dataclass(frozen=True)
class Alignment:
    aligner: Aligner
    size: int  # the short side at which a typical frame has as many pixels as the base takes


def find_alignment(domains: Domains, size: int, hardware: Hardware) -> Alignment | None:
    """None if the known pictures share no framing, or if the new ones have it already."""
    if domains.counts[KNOWN] < _FEWEST:
        return None
    dino = DinoTokens()
    hardware.place(dino)

    def tokens(squares: Sequence[Tensor]) -> Tensor:
        """Less the domain's mean, which leaves "eye" or "mouth" and removes "cat" or "pencil"."""
        found = hardware.run(dino, squares)
        return F.normalize(found - found.mean((0, 1)), dim=2)

    def sample(domain: int, count: int, size: int) -> list[Tensor]:
        return list(map(to_tensor, domains.sample(domain, count, size, np.random.default_rng(0))))

    known = tokens([central_square(each, 224) for each in sample(KNOWN, _KNOWN_PICTURES, size)])
    mean = known.mean(0)  # (cells, 384)
    agreement = mean.square().sum(1, keepdim=True)
    if (len(known) * agreement.mean() - 1) / (len(known) - 1) < _ALIGNED:
        return None

    aligner = Aligner(Backbone.pretrained())
    hardware.place(aligner)
    template = mean * agreement  # eyes and mouths count, and backgrounds do not
    directions = torch.linalg.svd(template, full_matrices=False).Vh[: Aligner.width].T
    aligner.template.copy_((template @ directions).T.unflatten(1, (GRID, GRID)))
    kinds = range(1, len(domains.counts))
    count = min(64, max(_FEWEST, _NEW_PICTURES // len(kinds)))
    samples = [sample(kind, count, 2 * size) for kind in kinds]
    squares = [list(map(letterboxed, each)) for each in samples]
    wanted = torch.cat([tokens(each) for each in squares]) @ directions
    cells = hardware.run(aligner.backbone.cells, (one for each in squares for one in each))
    weight, bias = ridge(cells.movedim(1, -1).flatten(0, 2), wanted.flatten(0, 1))
    aligner.describe.load_state_dict({"weight": weight[:, :, None, None], "bias": bias})
    aligner = as_saved(aligner)

    # For each domain: how far its frames are from the middle, and their sides, in short sides
    pairs = zip(cells.split(1), chain(*samples), strict=True)
    frames = torch.cat([_relative_frame(aligner, *pair, hardware) for pair in pairs]).split(
        list(map(len, samples))
    )
    central = torch.tensor([0.0, 0.0, 1.0])
    if all((each - central).abs().sum(1).median() < _MISFRAMED for each in frames):
        return None
    side = min(1.0, *(float(each[:, 2].median()) for each in frames))
    log.info("The new pictures are framed unlike the known ones, so each is cut to match first.")
    return Alignment(aligner, min(round(size / side), ADAPTED_SIZES[-1]))


def aligned(domains: Domains, alignment: Alignment, hardware: Hardware) -> Domains:
    """The same domains, with each new picture cut to its frame as the model will cut it."""

    @lru_cache(maxsize=CACHED_PIXELS // alignment.size**2)
    def read(domain: int, index: int, size: int) -> Pixels:
        if domain == KNOWN:
            return domains.read(domain, index, size)
        pixels = domains.read(domain, index, alignment.size)
        picture = to_tensor(pixels)
        square = cut_out(picture, hardware.run(alignment.aligner, [picture]), square_side(size))
        return to_pixels(square, pixels.dtype)

    return Domains(domains.counts, read)


def _relative_frame(aligner: Aligner, cells: Tensor, picture: Tensor, hardware: Hardware) -> Tensor:
    height, width = picture.shape[2:]
    frame = hardware.run(lambda x: aligner.frames(hardware.send(cells), x), [picture])
    frame -= torch.tensor([height / 2, width / 2, 0])
    return frame / min(height, width)
