"""The translator that the `paper` recipe learns."""

from torch import Tensor

from tenshot.networks.limits import require_within
from tenshot.networks.resnet import ResnetGenerator
from tenshot.translators.contract import Context, Origin, Translator
from tenshot.translators.stored import SIZES


class ResnetTranslator(Translator):
    """MT-GAN's generator. Its batch norms hold the support set's statistics, so it is local."""

    architecture = "resnet"
    version = 1
    stride = ResnetGenerator.stride
    tileable = True

    def __init__(self, size: int | None, width: int, blocks: int) -> None:
        super().__init__(size=size, width=width, blocks=blocks)
        require_within(SIZES, *([] if size is None else [size]))
        self.size = size
        self.generator = ResnetGenerator(
            self.channels_in, self.channels_out, width, blocks, "mt-gan"
        )
        self.halo = self.generator.halo

    def forward(
        self, tile: Tensor, context: Context, origin: Origin = (0, 0), label: Tensor | None = None
    ) -> Tensor:
        return self.generator(tile)
