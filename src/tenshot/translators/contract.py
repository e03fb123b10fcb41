"""The contract that every translator keeps."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from torch import Tensor
from torch.nn import functional as F

from tenshot.data.box import Box, part
from tenshot.data.channels import GREY_OR_RGB
from tenshot.data.view import View
from tenshot.translators.stored import Stored
from tenshot.translators.upsampling import Guided, Residual, Upsampling

Origin = tuple[int, int]  # a row and a column

WHOLE = 2**30  # the halo of a network whose norms see the whole picture


@dataclass(frozen=True, kw_only=True)
class Context:
    """What depends on the whole picture. A translator that needs more adds fields in a subclass."""

    drift: Origin = (0, 0)  # where the corner of a video's frame has moved to in the scene
    strength: float = 1  # for a translator that `applies_strength`


class Translator[Own: Context = Any](Stored):
    """Maps (N, `channels_in`, H, W) to (N, `channels_out`, H, W), with values from -1 to 1.

    `context` sees the whole picture once. `forward` is local and differentiable, so a picture can
    be translated in tiles.
    """

    exclusive: bool = False  # whether its labels are classes, of which a picture has one
    needs_every_label: bool = False  # whether it cannot leave a label as it is
    stride: int  # a tile's origin, height and width are multiples of this
    halo: int  # no output pixel depends on an input pixel further away than this
    tileable: bool
    whole_pixels: int = 2**20  # a larger picture is tiled, if it can be
    smoothed: bool = True  # whether its change is smoothed from one frame of a video to the next
    draws_strokes: bool = False  # whether it draws from noise, which `Context.drift` moves
    unstable_share: float = 0  # of its result's values, which rounding can move by a few levels
    applies_strength: bool = False  # if not, its result is blended with the input

    @property
    def upsampling(self) -> Upsampling:
        """How its result gets from the working scale to the picture's full size."""
        return Guided() if self.size and self.channels_out in GREY_OR_RGB else Residual()

    @property
    def has_colour_stage(self) -> bool:
        return type(self).colours is not Translator.colours

    def only_maps_colours(self) -> bool:
        return False

    def context(self, picture: Tensor | View) -> Own:
        """Of a picture at the working scale. One that is to be tiled comes as a `View`."""
        return Context()  # type: ignore[return-value]

    def colours(self, pictures: Tensor, context: Own) -> Tensor:
        """The pointwise part of `forward`, which computes in float32 also under autocast.

        With a `size`, it is applied to the full-size pixels, and only the rest is resized.
        """
        return pictures

    @abstractmethod
    def forward(
        self, tile: Tensor, context: Own, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        """Translate the tile whose top left corner is at `origin` in the picture."""

    def inside(
        self, box: Box, tile: Tensor, context: Own, origin: Origin, label: Tensor | None
    ) -> Tensor:
        """That part of `forward`'s result, which a translator may have a quicker way to."""
        return part(self(tile, context, origin, label), box)

    def padded(self, picture: Tensor) -> Tensor:
        return padded_to(picture, self.stride)

    def whole(
        self, picture: Tensor, label: Tensor | None = None, context: Own | None = None
    ) -> Tensor:
        """Translate a picture of any height and width in one piece."""
        result = self(self.padded(picture), context or self.context(picture), (0, 0), label)
        return result[:, :, : picture.shape[2], : picture.shape[3]]


def padded_to(picture: Tensor, stride: int) -> Tensor:
    """Extend the bottom and the right to multiples of the stride."""
    below, right = ((side + stride - 1) // stride * stride - side for side in picture.shape[2:])
    return F.pad(picture, (0, right, 0, below), mode="replicate")
