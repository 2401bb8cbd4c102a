"""Spectra at Kokoro's rate of 80 a second, and what in a recording is the room and the microphone, not the voice."""

from dataclasses import dataclass
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.speech.reverberation import Reverberation, speech_gain
from plbert.voice.network.generator import SAMPLE_RATE

HOP = 300
SPECTRA_A_SECOND = SAMPLE_RATE // HOP
_FFT, _WINDOW = 2048, 1200
BANDS, _TOP_HERTZ = 56, 11_500
_ENVELOPE_TERMS = 28  # of a cosine series over the bands; the later terms hold the harmonics of the pitch
_FLOOR = 3e-3  # about 55 dB under a band of levelled speech
_QUIETEST_SHARE = 0.05
_SUBTRACTED = 2  # times the interference, since it varies by chance
_LEAST_SIGNAL_TO_FLOOR = 4.0  # in a band's loudest frames; a band with less is outside the microphone's range


def power_spectrum(samples: Tensor) -> Tensor:
    """From [samples] to [bins, frames]."""
    window = torch.hann_window(_WINDOW, device=samples.device)
    spectrum = torch.stft(samples, _FFT, HOP, _WINDOW, window, return_complex=True)
    return torch.view_as_real(spectrum).square().sum(-1)[:, : len(samples) // HOP]


def band_power(power: Tensor) -> Tensor:
    """From [bins, frames] to [BANDS, frames]."""
    return _mel_filters(BANDS, _TOP_HERTZ, SAMPLE_RATE).to(power.device) @ power


def kokoro_energy(power: Tensor) -> Tensor:
    """The energy that Kokoro predicts for each frame. Its recipe applies filters for 16 kHz to audio at 24 kHz."""
    return (_mel_filters(80, 8000, 16_000) @ power + 1e-5).norm(dim=0).log()


def log_bands(bands: Tensor, floor: Tensor | float = 0) -> Tensor:
    return (bands + floor + _FLOOR).log()


def cepstra(log_power: Tensor) -> Tensor:
    """From [..., BANDS, frames] to the terms of the spectral envelope: [..., terms, frames]."""
    return _cosines().to(log_power.device) @ log_power


def envelope(log_power: Tensor) -> Tensor:
    return _cosines().to(log_power.device).T @ cepstra(log_power)


@dataclass(frozen=True)
class Channel:
    """What a recording adds to the voice, and what it leaves out."""

    noise: Tensor  # [BANDS]: the power of the quietest frames
    reverberation: Reverberation
    signal_to_noise: float  # in decibels
    heard_bands: Tensor  # [BANDS]: whether the recording has speech in each

    @classmethod
    def of(cls, bands: Tensor) -> "Channel":
        loudness = bands.sum(0)
        quiet = loudness <= loudness.quantile(_QUIETEST_SHARE)
        loud = loudness >= loudness.median()
        noise = bands[:, quiet].mean(1)
        signal_to_noise = 10 * (loudness[loud].mean() / loudness[quiet].mean().clamp(min=1e-6)).log10()
        heard_bands = bands.quantile(0.97, dim=1) > _LEAST_SIGNAL_TO_FLOOR * (noise + _FLOOR)
        return cls(noise, Reverberation.of(bands.numpy(), SPECTRA_A_SECOND), float(signal_to_noise), heard_bands)

    def interference(self, bands: Tensor) -> Tensor:
        """The noise and the reverberation in each frame: [BANDS, frames]."""
        return self.noise[:, None] + torch.from_numpy(self.reverberation.power(bands.numpy(), SPECTRA_A_SECOND))


def without_interference(power: Tensor, interference: Tensor) -> Tensor:
    """From [bins, frames] and [BANDS, frames] to the power of the voice alone: [bins, frames]."""
    gain = torch.from_numpy(speech_gain(band_power(power).numpy(), interference.numpy(), _SUBTRACTED))
    filters = _mel_filters(BANDS, _TOP_HERTZ, SAMPLE_RATE)
    return power * (F.normalize(filters, p=1, dim=0).T @ gain)


@cache
def _mel_filters(bands: int, top_hertz: float, rate: int) -> Tensor:
    """Triangles on HTK's mel scale: [bands, bins]."""
    corners = 700 * torch.linspace(0, torch.tensor(top_hertz / 700).log1p(), bands + 2).expm1()[:, None]
    hertz = torch.linspace(0, rate / 2, _FFT // 2 + 1)
    rising = (hertz - corners[:-2]) / (corners[1:-1] - corners[:-2])
    falling = (corners[2:] - hertz) / (corners[2:] - corners[1:-1])
    return torch.minimum(rising, falling).clamp(min=0)


@cache
def _cosines() -> Tensor:
    angles = torch.pi / BANDS * (torch.arange(BANDS) + 0.5) * torch.arange(_ENVELOPE_TERMS)[:, None]
    return F.normalize(angles.cos(), dim=1)
