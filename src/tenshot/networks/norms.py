"""Normalisation under which a translated picture never depends on the others in its batch."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_EPSILON = 1e-5


class _Affine(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))


class InstanceNorm(_Affine):
    def forward(self, features: Tensor, rows: int | None = None) -> Tensor:
        if features.device.type != "cpu" or torch.compiler.is_exporting():
            return F.instance_norm(features, weight=self.weight, bias=self.bias)
        # On a CPU, batch norm alone has a quick kernel for channels last: three times as quick.
        affine = self.weight, self.bias
        return torch.cat(
            [F.batch_norm(one, None, None, *affine, True) for one in features.split(1)]
        )


class BatchNorm(_Affine):
    """Trains on the batch's statistics, and translates on those that `calibrate` stored."""

    mean: Tensor
    variance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    def forward(self, features: Tensor, rows: int | None = None) -> Tensor:
        """With `rows`, the statistics are those of that many first pictures."""
        if rows is None:
            mean, variance = (None, None) if self.training else (self.mean, self.variance)
            return F.batch_norm(features, mean, variance, self.weight, self.bias, self.training)
        variance, mean = self.statistics(features[:rows])
        gain = self.weight * (variance + _EPSILON).rsqrt()
        shift = self.bias - gain * mean
        return (features * gain[:, None, None] + shift[:, None, None]).to(features.dtype)

    def statistics(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return torch.var_mean(features.to(self.weight.dtype), (0, 2, 3), correction=0)


@torch.no_grad()
def calibrate(network: nn.Module, pictures: Tensor) -> None:
    """Leave the network translating with the statistics that these pictures have in it."""

    def store(norm: BatchNorm, arguments: tuple[Tensor, ...]) -> None:
        norm.variance, norm.mean = norm.statistics(arguments[0])

    norms = [each for each in network.modules() if isinstance(each, BatchNorm)]
    hooks = [norm.register_forward_pre_hook(store) for norm in norms]
    network.eval()(pictures)
    for hook in hooks:
        hook.remove()
