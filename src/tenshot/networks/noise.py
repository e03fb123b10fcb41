"""The stored noise texture: white noise, and waves of several lengths and directions.

A small generator takes thousands of steps to make stripes or strokes out of white noise. Given
these waves, it only has to learn where to let each one through.
"""

import math

import torch
from torch import Tensor, nn

_SIDE = 256
_WAVELENGTHS = (7, 13, 24)
_DIRECTIONS = 4
_BANDWIDTH = 0.15  # relative to the frequency; a wave holds its phase for a period or two


class NoiseTexture(nn.Module):
    """Periodic, and indexed by absolute position, so that tiles and reruns agree."""

    side = _SIDE
    channels = 1 + len(_WAVELENGTHS) * _DIRECTIONS
    texture: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("texture", torch.zeros(_SIDE, _SIDE, self.channels, dtype=torch.int8))

    def draw(self) -> None:
        """Fill the texture. It is the same in every model, so weights carry over between them."""
        generator = torch.Generator().manual_seed(0)
        white = torch.randn(self.channels, _SIDE, _SIDE, generator=generator)
        filters = [
            _passband(wavelength, math.pi * (direction + index % 2 / 2) / _DIRECTIONS)
            for index, wavelength in enumerate(_WAVELENGTHS)
            for direction in range(_DIRECTIONS)
        ]
        waves = torch.fft.ifft2(torch.fft.fft2(white[1:]) * torch.stack(filters)).real
        waves = torch.tanh(1.5 * waves / waves.std((1, 2), keepdim=True))  # even in contrast
        planes = torch.cat([(white[:1] / 2).clamp(-1, 1), waves])
        self.texture.copy_((127 * planes).round().permute(1, 2, 0))

    def forward(self, origin: tuple[int, int], height: int, width: int) -> Tensor:
        """(1, channels, height, width), from -1 to 1."""
        rows = (torch.arange(height, device=self.texture.device) + origin[0]) % _SIDE
        columns = (torch.arange(width, device=self.texture.device) + origin[1]) % _SIDE
        window = self.texture.index_select(0, rows).index_select(1, columns)
        return window.float().div_(127)[None].permute(0, 3, 1, 2)


def _passband(wavelength: float, angle: float) -> Tensor:
    """A Gaussian around one frequency, in units of that frequency."""
    frequencies = torch.fft.fftfreq(_SIDE) * wavelength
    distance = (frequencies[:, None] - math.sin(angle)) ** 2 + (frequencies - math.cos(angle)) ** 2
    return torch.exp(-distance / (2 * _BANDWIDTH**2))
