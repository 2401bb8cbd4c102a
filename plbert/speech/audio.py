"""Reads a recording, and computes the features that the aligner listens to."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from plbert.errors import InputError

FRAMES_A_SECOND = 100
_WINDOW_SECONDS, _BANDS, _CEPSTRA = 0.02, 26, 13
_LOWEST_HERTZ, _HIGHEST_HERTZ = 60, 7600
_FLOOR = 10 ** (-50 / 10)  # of a band's energy in loud speech; digital silence then looks like a quiet room


def read_audio(path: Path) -> tuple[np.ndarray, int]:
    """The samples of all channels as one, and their rate."""
    try:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.SoundFileError as error:
        raise InputError(f"Can't read {path}: it is damaged, or not WAV, FLAC, MP3 or Ogg.") from error
    return np.nan_to_num(samples.mean(axis=1)), rate


def frames(samples: np.ndarray, rate: int, seconds: float) -> np.ndarray:
    """A row for each hundredth of a second: the samples around its middle, less their mean."""
    size, count = round(seconds * rate), len(samples) * FRAMES_A_SECOND // rate
    middles = ((np.arange(count) + 0.5) * rate / FRAMES_A_SECOND).astype(int)
    rows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (size // 2, size)), size)[middles]
    return rows - rows.mean(axis=1, keepdims=True)


def cepstra(samples: np.ndarray, rate: int) -> np.ndarray:
    """MFCCs with two orders of differences. The bands are set in Hz, so any rate will do without resampling."""
    rows = frames(samples, rate, _WINDOW_SECONDS)
    size = 1 << rows.shape[1].bit_length()
    spectrum = np.abs(np.fft.rfft(rows * np.hamming(rows.shape[1]).astype(np.float32), size)) ** 2
    energies = spectrum @ _mel_bands(rate, size)
    loudness = energies.sum(axis=1)
    is_loud = loudness >= 0.1 * loudness.mean(where=loudness >= loudness.mean())  # however much silence there is
    level = energies[is_loud].mean(axis=0) + 1e-20
    logs = np.log(energies / np.sqrt(level * level.mean()) + _FLOOR * np.sqrt(level / level.mean()))
    static = logs @ np.cos(np.pi / _BANDS * (np.arange(_BANDS)[:, None] + 0.5) * np.arange(_CEPSTRA))
    slope = _difference(static)
    return np.hstack([static, slope, _difference(slope)]).astype(np.float32)


def _difference(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


@cache
def _mel_bands(rate: int, size: int) -> np.ndarray:
    low, high = np.log1p(np.array([_LOWEST_HERTZ, min(_HIGHEST_HERTZ, rate / 2)]) / 700)
    place = (np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700) - low) / (high - low) * (_BANDS + 1)
    return np.maximum(0, 1 - np.abs(place[:, None] - np.arange(1, _BANDS + 1))).astype(np.float32)
