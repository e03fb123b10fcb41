"""Style transfer by optimising the pixels (Gatys et al., 2016), from coarse to fine (2017).

It converges sooner as it begins in the painting's colours, and moves a pyramid of changes.
"""

from time import process_time

import torch
from torch import Tensor
from torch.nn import functional as F

from tenshot.data.resize import resize
from tenshot.extractors.features import VggFeatures
from tenshot.io.picture import size_at
from tenshot.networks.colour_map import ColourMap

STYLE = "relu1_1", "relu2_1", "relu3_1", "relu4_1", "relu5_1"
CONTENT = 3  # relu4_1
CONTENT_WEIGHT = 0.3  # where each of the five style layers has 1, and every term is relative
SHARES = {128: 0.05, 256: 0.15, 512: 0.35, 1024: 0.45}  # of the time, by short side


def gram(features: Tensor) -> Tensor:
    flat = features[0].flatten(1)
    return flat @ flat.T / flat.shape[1]


def relative_error(got: Tensor, wanted: Tensor) -> Tensor:
    return F.mse_loss(got, wanted) / wanted.square().mean()


def stylised(photo: Tensor, painting: Tensor, core_seconds: float) -> Tensor:
    vgg = VggFeatures(torch.float32, taps=STYLE)
    result = photo = ColourMap.fit([photo], [painting])(photo)
    for side, share in SHARES.items():
        content, style = (resize(x, size_at(*x.shape[2:], side)) for x in (photo, painting))
        result = resize(result, (content.shape[2], content.shape[3]), "bicubic")
        result = _optimised(vgg, result, content, style, process_time() + share * core_seconds)
    return result


def _optimised(
    vgg: VggFeatures, start: Tensor, photo: Tensor, painting: Tensor, deadline: float
) -> Tensor:
    grams, content = [gram(each) for each in vgg(painting)], vgg(photo)[CONTENT]
    size = start.shape[2:]
    changes = [torch.zeros(1, 3, size[0] >> n, size[1] >> n, requires_grad=True) for n in range(4)]
    optimiser = torch.optim.LBFGS(changes, max_iter=1, history_size=20, tolerance_change=0)

    def picture() -> Tensor:
        return start + sum(resize(each, size) / 2 ** (n / 2) for n, each in enumerate(changes))

    def loss() -> Tensor:
        optimiser.zero_grad()
        features = vgg(result := picture())
        total = CONTENT_WEIGHT * relative_error(features[CONTENT], content)
        total += sum(map(relative_error, map(gram, features), grams, strict=True))
        total += 10 * F.mse_loss(result, result.detach().clamp(-1, 1))
        total *= result.numel()  # L-BFGS ignores curvature under a fixed threshold
        total.backward()
        return total

    while process_time() < deadline:
        optimiser.step(loss)
    return picture().detach().clamp(-1, 1)
