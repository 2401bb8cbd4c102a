"""What is measured in a clip, a hundred times a second: pitch, energy, and the cepstra that the aligner uses."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from plbert.speech.audio import SAMPLE_RATE, resample
from plbert.speech.reverberation import Reverberation, speech_gain

FRAMES_A_SECOND = 100
_HOP = SAMPLE_RATE // FRAMES_A_SECOND
_WINDOW, _FFT = 2 * _HOP, 512
_BANDS, _CEPSTRA = 26, 13
_LOWEST_BAND_HERTZ, _HIGHEST_BAND_HERTZ = 60, 7600
_FLOOR = 10 ** (-50 / 10)  # of a band's energy in loud speech; digital silence then looks like a quiet room
_SUBTRACTED = 4  # times the reverberation; any that is left makes a phone run on into the pause after it
_TRACKER_RATE = 16_000
_LOWEST_PITCH, _HIGHEST_PITCH = 50, 700
_VOICED_CONFIDENCE = 0.5
_SPEECH_LEVEL = 0.07  # the root mean square of a levelled clip's loud frames
_HIGHEST_PEAK = 0.99
_NEAR_PEAK, _MOST_NEAR_PEAK = 0.7, 0.08  # unclipped speech has under 0.04 of its samples so near its peak


class Features(NamedTuple):
    pitch: np.ndarray  # in Hz; 0 where it is not voiced
    energy: np.ndarray  # in decibels from the clip's speech level
    cepstra: np.ndarray  # [frames, 13]

    @classmethod
    def of(cls, samples: np.ndarray) -> "Features":
        samples = levelled(samples)
        power = np.square(_frames(samples)).mean(axis=1)
        energy = 10 * np.log10(power / _speech_power(power) + 1e-10)
        return cls(track_pitch(samples), energy.astype(np.float32), _cepstra(samples))


def cepstra_of(samples: np.ndarray) -> np.ndarray:
    return _cepstra(levelled(samples))


def levelled(samples: np.ndarray) -> np.ndarray:
    """The samples with their speech at one level, however much silence there is, and with no peak clipped."""
    samples = samples - samples.mean()
    gain = _SPEECH_LEVEL / np.sqrt(_speech_power(np.square(_frames(samples)).mean(axis=1)))
    return (samples * min(gain, _HIGHEST_PEAK / (np.abs(samples).max() + 1e-20))).astype(np.float32)


def is_clipped(samples: np.ndarray) -> bool:
    """Compression and resampling round a clipped peak off, so this counts the samples near it."""
    sizes = np.abs(samples)
    return bool((sizes > _NEAR_PEAK * np.quantile(sizes, 0.999)).mean() > _MOST_NEAR_PEAK)


def track_pitch(samples: np.ndarray) -> np.ndarray:
    """By SwiftF0, a small network whose weights come with its package."""
    track = _tracker().detect(
        resample(samples, SAMPLE_RATE, _TRACKER_RATE), _TRACKER_RATE, _LOWEST_PITCH, _HIGHEST_PITCH
    )
    times = (np.arange(len(samples) // _HOP) + 0.5) / FRAMES_A_SECOND
    confident = track.confidence >= _VOICED_CONFIDENCE
    if not confident.any():
        return np.zeros(len(times), np.float32)
    voiced = np.interp(times, track.timestamps, confident) >= 0.5
    return (np.interp(times, track.timestamps[confident], track.pitch_hz[confident]) * voiced).astype(np.float32)


def with_differences(cepstra: np.ndarray) -> np.ndarray:
    """The cepstra with their slope and curvature: [frames, 39]."""
    slope = _difference(cepstra)
    return np.hstack([cepstra, slope, _difference(slope)])


@cache
def _tracker() -> Any:
    from swift_f0 import SwiftF0  # it imports onnxruntime, which is slow

    return SwiftF0(threads=1, spin=False)


def _frames(samples: np.ndarray) -> np.ndarray:
    """A row for each frame: the samples around its middle, less their mean."""
    padded = np.pad(samples, (_HOP // 2, _WINDOW))
    rows = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][: len(samples) // _HOP]
    return rows - rows.mean(axis=1, keepdims=True)


def _is_speech(power: np.ndarray) -> np.ndarray:
    return power >= 0.1 * power.mean(where=power >= min(power.mean(), power.max()))


def _speech_power(power: np.ndarray) -> float:
    return float(power[_is_speech(power)].mean()) + 1e-30


def _cepstra(samples: np.ndarray) -> np.ndarray:
    spectrum = np.abs(np.fft.rfft(_frames(samples) * np.hamming(_WINDOW).astype(np.float32), _FFT)) ** 2
    bands = (spectrum @ _mel_bands()).T
    reverberation = Reverberation.of(bands, FRAMES_A_SECOND).power(bands, FRAMES_A_SECOND)
    energies = (bands * speech_gain(bands, reverberation, _SUBTRACTED)).T  # [frames, bands]
    level = energies[_is_speech(energies.sum(axis=1))].mean(axis=0, dtype=np.float64) + 1e-20
    logs = np.log(energies / np.sqrt(level * level.mean()) + _FLOOR * np.sqrt(level / level.mean()))
    cosines = np.cos(np.pi / _BANDS * (np.arange(_BANDS)[:, None] + 0.5) * np.arange(_CEPSTRA))
    return (logs @ cosines).astype(np.float32)


def _difference(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


@cache
def _mel_bands() -> np.ndarray:
    low, high = np.log1p(np.array([_LOWEST_BAND_HERTZ, _HIGHEST_BAND_HERTZ]) / 700)
    place = (np.log1p(np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700) - low) / (high - low) * (_BANDS + 1)
    return np.maximum(0, 1 - np.abs(place[:, None] - np.arange(1, _BANDS + 1))).astype(np.float32)
