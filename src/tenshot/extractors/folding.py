"""Copying timm's weights into a network that has no batch norms."""

from collections.abc import Iterable, Mapping

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

_EPSILON = 1e-5

Names = tuple[str, str | None]  # of a convolution, and of the batch norm after it


def load_folded(network: nn.Module, tensors: Mapping[str, Tensor], names: Iterable[Names]) -> None:
    """`names` are timm's, for each of the network's convolutions in turn."""
    convolutions = (layer for layer in network.modules() if isinstance(layer, nn.Conv2d))
    for layer, (name, norm) in zip(convolutions, names, strict=True):
        weight, bias = tensors[f"{name}.weight"], tensors.get(f"{name}.bias")
        if norm:
            mean, variance, gain, shift = (
                tensors[f"{norm}.{part}"]
                for part in ("running_mean", "running_var", "weight", "bias")
            )
            weight, bias = fuse_conv_bn_weights(weight, bias, mean, variance, _EPSILON, gain, shift)
        layer.load_state_dict({"weight": weight, "bias": bias})
