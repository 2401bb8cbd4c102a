"""Layers that a style vector scales and shifts. `style` is always one half of a voice's style: [batch, 128]."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

LEAK = 0.2


def bidirectional_lstm(inputs: int, outputs: int) -> nn.LSTM:
    return nn.LSTM(inputs, outputs // 2, batch_first=True, bidirectional=True)


def same_length_conv(inputs: int, outputs: int, kernel: int) -> nn.Conv1d:
    return nn.Conv1d(inputs, outputs, kernel, padding=kernel // 2)


class AdaptiveInstanceNorm(nn.Module):
    """Normalises each channel over time, so a crop is not normalised quite as its whole utterance is."""

    def __init__(self, channels: int, style_size: int) -> None:
        super().__init__()
        self.fc = nn.Linear(style_size, 2 * channels)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:  # x: [batch, channels, time]
        scale, shift = self.fc(style)[..., None].chunk(2, dim=1)
        return torch.addcmul(shift, F.group_norm(x, self.fc.out_features // 2), 1 + scale)


class AdaptiveLayerNorm(nn.Module):
    def __init__(self, channels: int, style_size: int) -> None:
        super().__init__()
        self.fc = nn.Linear(style_size, 2 * channels)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:  # x: [batch, tokens, channels]
        scale, shift = self.fc(style)[:, None].chunk(2, dim=-1)
        return (1 + scale) * F.layer_norm(x, [self.fc.out_features // 2]) + shift


class StyledBlock(nn.Module):
    """A residual block of two convolutions, which may double the frame rate."""

    def __init__(self, inputs: int, outputs: int, style_size: int, doubles_rate: bool = False) -> None:
        super().__init__()
        self.norm1 = AdaptiveInstanceNorm(inputs, style_size)
        self.pool = nn.ConvTranspose1d(inputs, inputs, 3, 2, 1, 1, groups=inputs) if doubles_rate else None
        self.conv1 = same_length_conv(inputs, outputs, 3)
        self.norm2 = AdaptiveInstanceNorm(outputs, style_size)
        self.conv2 = same_length_conv(outputs, outputs, 3)
        self.conv1x1 = nn.Conv1d(inputs, outputs, 1, bias=False) if inputs != outputs else nn.Identity()

    def forward(self, x: Tensor, style: Tensor) -> Tensor:  # x: [batch, channels, frames]
        shortcut = self.conv1x1(x)
        x = F.leaky_relu(self.norm1(x, style), LEAK)
        if self.pool is not None:
            x = self.pool(x)
            shortcut = F.interpolate(shortcut, scale_factor=2.0)
        x = F.leaky_relu(self.norm2(self.conv1(x), style), LEAK)
        return (self.conv2(x) + shortcut) / math.sqrt(2)
