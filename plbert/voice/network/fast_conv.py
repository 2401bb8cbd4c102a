"""A frozen convolution that a CPU computes block by block, with the transforms of `runtime/fast_convolution.py`.

It is three products of matrices: a transform of each block, a mixing of the channels, and the transform back.
"""

import math
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.runtime.fast_convolution import transforms


class FastConv1d(nn.Conv1d):
    """Keeps the length. On a GPU, or while its weights learn, it is an ordinary convolution."""

    def __init__(self, channels: int, kernel: int, dilation: int = 1) -> None:
        super().__init__(channels, channels, kernel, padding=dilation * (kernel // 2), dilation=dilation)
        self._kernels = torch.zeros(0)
        self._kernels_of = (0, 0)  # which tensor they were made from, and how often it had been changed

    def forward(self, x: Tensor) -> Tensor:  # x: [1, channels, time]
        is_learning = self.weight.requires_grad and torch.is_grad_enabled()
        if x.device.type != "cpu" or is_learning:
            return super().forward(x)
        weights_now = (self.weight.data_ptr(), self.weight._version)
        if self._kernels_of != weights_now:
            of_kernel = _transforms(self.kernel_size[0])[1]
            self._kernels = torch.einsum("pk,oik->poi", of_kernel, self.weight.detach()).contiguous()
            self._kernels_of = weights_now
        return _Convolve.apply(x[0], self._kernels, self.bias, self.kernel_size[0], self.dilation[0])[None]


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, kernels: Tensor, bias: Tensor, kernel: int, dilation: int) -> Tensor:
        ctx.kernels = kernels
        ctx.kernel = kernel
        ctx.dilation = dilation
        of_block, _, back = _transforms(kernel)
        return _overlap_save(x, of_block, kernels, back, dilation) + bias[:, None]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None, None]:
        """The gradient is the same convolution, backwards in time and from outputs to inputs."""
        of_block, _, back = _transforms(ctx.kernel)
        of_input = _overlap_save(gradients[0], of_block.flip(1), ctx.kernels.mT, back.flip(1), ctx.dilation)
        return of_input, None, None, None, None


def _overlap_save(x: Tensor, of_block: Tensor, kernels: Tensor, back: Tensor, dilation: int) -> Tensor:
    channels, time = x.shape
    (planes, block), hop = of_block.shape, back.shape[1]
    reach = (block - hop) // 2 * dilation
    count = math.ceil(time / (hop * dilation))
    padded = F.pad(x, (reach, count * hop * dilation - time + reach))
    blocks = padded.view(channels, -1, dilation).unfold(1, block, hop)  # [channels, count, dilation, block]
    transformed = (of_block @ blocks.reshape(-1, block).T).view(planes, channels, -1)
    mixed = (kernels @ transformed).view(planes, -1)
    output = (mixed.T @ back).view(channels, count, dilation, hop)
    return output.transpose(2, 3).reshape(channels, -1)[:, :time]


@cache
def _transforms(kernel: int) -> tuple[Tensor, ...]:
    return tuple(map(torch.from_numpy, transforms(kernel)))
