import torch
from torch.nn import functional as F

from tenshot.training.muon import Muon, orthogonalised


def test_singular_values_are_levelled_and_directions_kept():
    torch.manual_seed(0)
    left, right = torch.linalg.qr(torch.randn(8, 8)).Q, torch.linalg.qr(torch.randn(40, 8)).Q
    matrix = left * torch.logspace(0, -1.7, 8) @ right.T
    core = left.T @ orthogonalised(matrix[None])[0] @ right
    assert ((core.diagonal() > 0.6) & (core.diagonal() < 1.3)).all()
    torch.testing.assert_close(core, core.diagonal().diag(), atol=1e-4, rtol=0)


def test_it_recovers_known_kernels():
    torch.manual_seed(0)
    wanted = [0.1 * torch.randn(shape) for shape in [(6, 4, 3, 3), (6, 4, 3, 3), (5, 4, 2, 2)]]
    kernels = [torch.nn.Parameter(torch.zeros_like(each)) for each in wanted]
    optimiser, pictures = Muon(kernels, 0.01, torch.float32), torch.randn(4, 4, 12, 12)
    for _ in range(150):
        for kernel, truth in zip(kernels, wanted, strict=True):
            F.conv2d(pictures, kernel - truth).square().mean().backward()
        optimiser.step()
        for kernel in kernels:
            kernel.grad = None
    torch.testing.assert_close(kernels, wanted, atol=0.01, rtol=0)
