"""The contract that every translator keeps."""

from abc import abstractmethod
from collections.abc import Callable

from torch import Tensor
from torch.nn import functional as F

from tenshot.networks.stored import Stored
from tenshot.networks.view import View

Context = tuple[Tensor, ...]
Origin = tuple[int, int]
Send = Callable[[Tensor], Tensor]  # to the device

WHOLE = 2**30  # the halo of a network whose norms see the whole picture


class Translator(Stored):
    """Maps RGB from -1 to 1, shaped (N, 3, H, W), to the same.

    `context` sees the whole picture once. `forward` is local and differentiable, so a picture can
    be translated in tiles.
    """

    exclusive: bool = False  # whether its labels are classes, of which a picture has one
    needs_every_label: bool = False  # whether it cannot leave a label as it is
    stride: int  # a tile's origin, height and width are multiples of this
    halo: int  # no output pixel depends on an input pixel further away than this
    tileable: bool
    whole_pixels: int = 2**20  # a larger picture is tiled, if it can be

    @abstractmethod
    def context(self, picture: Tensor) -> Context:
        """Everything that depends on the whole picture, which is at the working scale."""

    def survey(self, picture: View, send: Send) -> Context:
        """`context`, for a picture that is translated in tiles and may be too large to hold."""
        return ()

    def drifted(self, context: Context, drift: Origin) -> Context:
        """The context of a video's frame, whose corner has moved to `drift` in the scene."""
        return context

    @abstractmethod
    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        """Translate the tile whose top left corner is at `origin` (row, column) in the picture."""

    def padded(self, picture: Tensor) -> Tensor:
        """Extend the bottom and the right to multiples of the stride."""
        below, right = (
            (side + self.stride - 1) // self.stride * self.stride - side
            for side in picture.shape[2:]
        )
        return F.pad(picture, (0, right, 0, below), mode="replicate")

    def whole(self, picture: Tensor, label: Tensor | None = None) -> Tensor:
        """Translate a picture of any height and width in one piece."""
        result = self(self.padded(picture), self.context(picture), (0, 0), label)
        return result[:, :, : picture.shape[2], : picture.shape[3]]
