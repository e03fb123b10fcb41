"""Distances between sets of features, and between a picture and its translation."""

import torch
from torch import Tensor
from torch.nn import functional as F


def fid(a: Tensor, b: Tensor) -> float:
    """Fréchet distance between Gaussians fitted to features (N, D) and (M, D)."""
    a, b = a.double(), b.double()
    root_a, root_b = _covariance_root(a), _covariance_root(b)
    # With covariances A = PᵀP and B = QᵀQ, the trace of √(AB) is the sum of PQᵀ's singular values.
    # That is exact for fewer samples than features, where a matrix square root is unstable.
    shared = torch.linalg.svdvals(root_a @ root_b.T).sum()
    spread = root_a.square().sum() + root_b.square().sum() - 2 * shared
    return float((a.mean(0) - b.mean(0)).square().sum() + spread)


def kid(a: Tensor, b: Tensor) -> float:
    """1000 times the unbiased squared MMD under the cubic kernel, over all samples."""
    a, b = a.double(), b.double()
    across = _kernel_sum(a, b) / (len(a) * len(b))
    return 1000 * float(_kernel_mean_within(a) + _kernel_mean_within(b) - 2 * across)


def layout(tokens: Tensor, other: Tensor) -> Tensor:
    """Per picture, the correlation of the self-similarity matrices of unit (N, T, D) tokens."""
    a, b = ((each @ each.mT).flatten(1) for each in (tokens, other))
    return F.cosine_similarity(a - a.mean(1, keepdim=True), b - b.mean(1, keepdim=True))


def _covariance_root(features: Tensor) -> Tensor:
    centred = (features - features.mean(0)) / (len(features) - 1) ** 0.5
    return torch.linalg.qr(centred, mode="r").R  # at most D rows, however many samples


def _kernel(products: Tensor, dimensions: int) -> Tensor:
    return (products / dimensions + 1) ** 3


def _kernel_sum(a: Tensor, b: Tensor) -> Tensor:
    return torch.stack([_kernel(rows @ b.T, a.shape[1]).sum() for rows in a.split(1024)]).sum()


def _kernel_mean_within(a: Tensor) -> Tensor:
    diagonal = _kernel(a.square().sum(1), a.shape[1]).sum()
    return (_kernel_sum(a, a) - diagonal) / (len(a) * (len(a) - 1))
