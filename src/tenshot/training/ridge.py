"""Fitting a linear layer in closed form."""

import torch
from torch import Tensor

_RIDGE = 0.3


def ridge(features: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """The (outputs, inputs) weight and the bias, from (N, inputs) and (N, outputs)."""
    mean, deviation = features.mean(0), features.std(0)
    deviation += 0.1 * deviation.mean() + 1e-6  # so that nearly dead channels are not amplified
    features = (features - mean).div_(deviation)
    covariance = features.T @ features / len(features) + _RIDGE * torch.eye(len(mean))
    weight = torch.linalg.solve(covariance, features.T @ wanted / len(features)).T / deviation
    return weight, wanted.mean(0) - weight @ mean
