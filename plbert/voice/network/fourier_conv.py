"""A frozen convolution that a CPU computes block by block in the Fourier domain, with a quarter of the multiplications.

This is the overlap-save method, written as three products of matrices: a transform of each block, a mixing of the
channels at each frequency, and the transform back. Each complex product is made of three real ones, after Gauss.
"""

import math
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_BLOCK = 32  # samples
_SHORTEST_KERNEL = 7  # a shorter one is faster as it is


class FourierConv1d(nn.Conv1d):
    """Keeps the length. On a GPU, in a traced graph, or while its weights learn, it is an ordinary convolution."""

    def __init__(self, channels: int, kernel: int, dilation: int = 1) -> None:
        super().__init__(channels, channels, kernel, padding=dilation * (kernel // 2), dilation=dilation)
        self._spectra = torch.zeros(0)
        self._spectra_of = (0, 0)  # which tensor they were made from, and how often it had been changed

    def forward(self, x: Tensor) -> Tensor:  # x: [1, channels, time]
        is_learning = self.weight.requires_grad and torch.is_grad_enabled()
        if x.device.type != "cpu" or torch.jit.is_tracing() or is_learning or self.kernel_size[0] < _SHORTEST_KERNEL:
            return super().forward(x)
        weights_now = (self.weight.data_ptr(), self.weight._version)
        if self._spectra_of != weights_now:
            of_kernel = _transforms(self.kernel_size[0])[1]
            self._spectra = torch.einsum("pk,oik->poi", of_kernel, self.weight.detach()).contiguous()
            self._spectra_of = weights_now
        return _Convolve.apply(x[0], self._spectra, self.bias, self.kernel_size[0], self.dilation[0])[None]


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, spectra: Tensor, bias: Tensor, kernel: int, dilation: int) -> Tensor:
        ctx.spectra = spectra
        ctx.kernel = kernel
        ctx.dilation = dilation
        of_block, _, back = _transforms(kernel)
        return _overlap_save(x, of_block, spectra, back, dilation) + bias[:, None]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None, None]:
        """The gradient is the same convolution, backwards in time and from outputs to inputs."""
        of_block, _, back = _transforms(ctx.kernel)
        of_input = _overlap_save(gradients[0], of_block.flip(1), ctx.spectra.mT, back.flip(1), ctx.dilation)
        return of_input, None, None, None, None


def _overlap_save(x: Tensor, of_block: Tensor, spectra: Tensor, back: Tensor, dilation: int) -> Tensor:
    channels, time = x.shape
    planes, hop = back.shape
    reach = (_BLOCK - hop) // 2 * dilation
    count = math.ceil(time / (hop * dilation))
    padded = F.pad(x, (reach, count * hop * dilation - time + reach))
    blocks = padded.view(channels, -1, dilation).unfold(1, _BLOCK, hop)  # [channels, count, dilation, block]
    transformed = (of_block @ blocks.reshape(-1, _BLOCK).T).view(planes, channels, -1)
    mixed = (spectra @ transformed).view(planes, -1)
    output = (mixed.T @ back).view(channels, count, dilation, hop)
    return output.transpose(2, 3).reshape(channels, -1)[:, :time]


@cache
def _transforms(kernel: int) -> tuple[Tensor, Tensor, Tensor]:
    """Of a block, [planes, block]; of a kernel, [planes, kernel]; and back to the outputs of a block, [planes, hop]."""
    frequencies = torch.arange(_BLOCK // 2 + 1, dtype=torch.float64)[:, None]
    angles = 2 * math.pi / _BLOCK * frequencies * torch.arange(_BLOCK)
    real = angles[[0, -1]].cos()  # the lowest and the highest frequency need one product each
    cos, sin = angles[1:-1].cos(), angles[1:-1].sin()
    of_block = torch.cat([real, cos - sin, cos, sin])
    of_kernel = torch.cat([real, cos, sin - cos, cos + sin])[:, :kernel]
    back = torch.cat([real / 2, cos - sin, -sin, cos])[:, : _BLOCK - kernel + 1] * 2 / _BLOCK
    return of_block.float(), of_kernel.float(), back.float()
