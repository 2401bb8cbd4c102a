"""iSTFTNet with a harmonic source: from the decoder's features to samples. It is nearly all of a voice's cost.

Its Fourier transforms are convolutions, so that it runs on any device.
"""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.runtime.kokoro import (
    BINS,
    DILATIONS,
    FFT,
    HOP,
    KERNELS,
    LOWEST_VOICED_HERTZ,
    SAMPLE_RATE,
    SAMPLES_A_FEATURE,
    SINE_AMPLITUDE,
    UPSAMPLING,
    VOICED_NOISE,
    fourier_kernels,
)
from plbert.voice.network.fast_conv import FastConv1d
from plbert.voice.network.layers import AdaptiveInstanceNorm, same_length_conv

_HARMONICS = 9


class SnakeBlock(nn.Module):
    """Three residual pairs of convolutions, with the periodic activation x + sin²(αx) / α."""

    def __init__(self, channels: int, kernel: int, style_size: int) -> None:
        super().__init__()
        self.convs1 = nn.ModuleList(FastConv1d(channels, kernel, step) for step in DILATIONS)
        self.convs2 = nn.ModuleList(FastConv1d(channels, kernel) for _ in DILATIONS)
        self.adain1 = nn.ModuleList(AdaptiveInstanceNorm(channels, style_size) for _ in DILATIONS)
        self.adain2 = nn.ModuleList(AdaptiveInstanceNorm(channels, style_size) for _ in DILATIONS)
        self.alpha1 = nn.ParameterList(torch.ones(1, channels, 1) for _ in DILATIONS)
        self.alpha2 = nn.ParameterList(torch.ones(1, channels, 1) for _ in DILATIONS)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:  # x: [1, channels, time]
        for pair in range(len(DILATIONS)):
            inner = self.convs1[pair](_snake(x, self.adain1[pair], self.alpha1[pair], style))
            x = x + self.convs2[pair](_snake(inner, self.adain2[pair], self.alpha2[pair], style))
        return x


class HarmonicSource(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.l_linear = nn.Linear(_HARMONICS, 1)

    def forward(self, pitch: Tensor) -> Tensor:
        """From Hz, [batch, time], to a mix of harmonics where it is voiced and noise elsewhere: [batch, 1, samples]."""
        orders = torch.arange(1, _HARMONICS + 1, device=pitch.device)[:, None]
        turns = (pitch[:, None] * orders / SAMPLE_RATE % 1).cumsum(-1)  # [batch, harmonics, time]
        phase = turns * (2 * math.pi) * SAMPLES_A_FEATURE
        phase = F.interpolate(phase, scale_factor=float(SAMPLES_A_FEATURE), mode="linear")
        voiced = F.interpolate((pitch[:, None] > LOWEST_VOICED_HERTZ).float(), scale_factor=float(SAMPLES_A_FEATURE))
        noise = torch.randn_like(phase) * (voiced * VOICED_NOISE + (1 - voiced) * SINE_AMPLITUDE / 3)
        harmonics = phase.sin() * SINE_AMPLITUDE * voiced + noise  # [batch, harmonics, samples]
        return self.l_linear(harmonics.transpose(1, 2)).tanh().transpose(1, 2)


class Generator(nn.Module):
    fourier: Tensor

    def __init__(self, width: int, style_size: int) -> None:
        super().__init__()
        first, second = UPSAMPLING
        half, quarter = width // 2, width // 4
        self.m_source = HarmonicSource()
        self.noise_convs = nn.ModuleList(
            [nn.Conv1d(2 * BINS, half, 2 * second, second, second // 2), nn.Conv1d(2 * BINS, quarter, 1)]
        )
        self.noise_res = nn.ModuleList([SnakeBlock(half, 7, style_size), SnakeBlock(quarter, 11, style_size)])
        self.ups = nn.ModuleList(
            [
                nn.ConvTranspose1d(width, half, 2 * first, first, first // 2),
                nn.ConvTranspose1d(half, quarter, 2 * second, second, second // 2),
            ]
        )
        self.resblocks = nn.ModuleList(
            SnakeBlock(channels, kernel, style_size) for channels in (half, quarter) for kernel in KERNELS
        )
        self.conv_post = same_length_conv(quarter, 2 * BINS, 7)
        self.register_buffer("fourier", torch.from_numpy(fourier_kernels()), persistent=False)

    def forward(self, x: Tensor, pitch: Tensor, style: Tensor) -> Tensor:
        """From one utterance's features, [1, channels, time] at 80 a second, to samples: [1, 300 * time]."""
        source = self._spectrum(self.m_source(pitch))  # [batch, 2 * bins, 60 * time + 1]
        for stage, upsample in enumerate(self.ups):
            x = upsample(F.leaky_relu(x, 0.1))
            if stage == len(self.ups) - 1:
                x = F.pad(x, (1, 0), mode="reflect")
            x = x + self.noise_res[stage](self.noise_convs[stage](source), style)
            blocks = [self.resblocks[stage * len(KERNELS) + index] for index in range(len(KERNELS))]
            x = torch.stack([block(x, style) for block in blocks]).mean(0)
        log_magnitude, phase = self.conv_post(F.leaky_relu(x)).chunk(2, dim=1)
        return self._samples(log_magnitude.exp(), phase.sin())

    def _spectrum(self, samples: Tensor) -> Tensor:
        """Magnitudes, then phases."""
        padded = F.pad(samples, (FFT // 2, FFT // 2), mode="reflect")
        real, imaginary = F.conv1d(padded, self.fourier, stride=HOP).chunk(2, dim=1)
        imaginary = torch.where(imaginary == 0, 1e-20, imaginary)  # a negative real number has the phase +π
        return torch.cat([(real.square() + imaginary.square()).sqrt(), torch.atan2(imaginary, real)], dim=1)

    def _samples(self, magnitude: Tensor, phase: Tensor) -> Tensor:
        """The inverse transform, by overlap and add."""
        mirrored = torch.tensor([1.0, *[2.0] * (BINS - 2), 1.0], device=magnitude.device)[:, None] / FFT
        parts = torch.cat([magnitude * mirrored * phase.cos(), magnitude * mirrored * phase.sin()], dim=1)
        summed = F.conv_transpose1d(parts, self.fourier, stride=HOP, padding=FFT // 2)
        window = self.fourier[:1]
        overlap = F.conv_transpose1d(torch.ones_like(parts[:1, :1]), window.square(), stride=HOP, padding=FFT // 2)
        return (summed / overlap)[:, 0]


def _snake(x: Tensor, norm: Any, alpha: Tensor, style: Tensor) -> Tensor:
    """The norm and the activation in few passes. With z = 2αx, x + sin²(αx) / α is (z + 1 - cos z) / 2α."""
    scale, shift = norm.fc(style)[0].chunk(2)
    twice_alpha = 2 * alpha.flatten()
    z = F.group_norm(x, norm.fc.out_features // 2, (1 + scale) * twice_alpha, shift * twice_alpha)
    return (z - z.cos()).add_(1).mul_(1 / twice_alpha[:, None])
