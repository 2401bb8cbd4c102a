"""Each word's pitch, by autocorrelation as Boersma (1993) describes it, in semitones from its speaker's median."""

from collections.abc import Callable, Sequence

import numpy as np

from plbert.errors import InputError
from plbert.speech.alignments import Recording
from plbert.speech.audio import FRAMES_A_SECOND, frames, read_audio

_MIN_VOICED_FRAMES = 3
_SLACK_SECONDS = 0.1
_LOWEST_HERTZ, _HIGHEST_HERTZ, _PERIODS = 75, 600, 3  # a window holds this many periods of the lowest pitch
_VOICED, _AUDIBLE = 0.5, 0.03  # the least correlation, and the least share of the recording's peak
# Subharmonics correlate as well as the pitch does. So each octave down costs this much correlation, and each octave far
# below the recording's median costs more.
_OCTAVE_COST, _STRAYING_COST = 0.02, 0.15


def word_pitches(recordings: Sequence[Recording], update: Callable[[float, str], None]) -> list[np.ndarray]:
    """NaN for a word that is not voiced, or has no audio."""
    pitches = []
    for done, recording in enumerate(recordings):
        pitches.append(_semitones(recording) if recording.audio else np.full(len(recording.words), np.nan))
        update(done / len(recordings), recording.name)
    for speaker in {recording.speaker for recording in recordings}:
        own = [pitch for pitch, recording in zip(pitches, recordings, strict=True) if recording.speaker == speaker]
        if np.isfinite(together := np.concatenate(own)).any():
            median = np.nanmedian(together)
            for pitch in own:
                pitch -= median
    return pitches


def track_pitch(samples: np.ndarray, rate: int) -> np.ndarray:
    """Hz for each hundredth of a second; NaN where it is not voiced."""
    rows = frames(samples, rate, _PERIODS / _LOWEST_HERTZ)
    window, size = np.hanning(rows.shape[1]).astype(np.float32), 1 << (rows.shape[1] * 4 // 3).bit_length()

    def autocorrelation(values: np.ndarray) -> np.ndarray:
        found = np.fft.irfft(np.abs(np.fft.rfft(values, size)) ** 2)[..., : rate // _LOWEST_HERTZ + 2]
        return found / (found[..., :1] + 1e-20)

    correlation = autocorrelation(rows * window) / autocorrelation(window)
    lags = np.arange(rate // _HIGHEST_HERTZ, correlation.shape[1] - 1)
    before, at, after = (correlation[:, lags + step] for step in (-1, 0, 1))
    is_peak = (at > before) & (at >= after)
    shift = (after - before) / np.where(is_peak, 2 * (2 * at - before - after), np.inf)  # to the top of a parabola
    octaves, height = np.log2(rate / (lags + shift)), np.where(is_peak, at + shift * (after - before) / 4, -np.inf)
    is_audible = np.abs(rows * window).max(axis=1, initial=0) > _AUDIBLE * np.abs(samples).max(initial=0)
    voiced, merit = is_audible & (height.max(axis=1) > _VOICED), height + _OCTAVE_COST * octaves

    def best(merits: np.ndarray) -> np.ndarray:
        return octaves[np.arange(len(rows)), merits.argmax(axis=1)]

    usual = np.median(best(merit)[voiced]) if voiced.any() else 0
    return np.where(voiced, 2 ** best(merit - _STRAYING_COST * (usual - octaves - 0.6).clip(min=0)), np.nan)


def _semitones(recording: Recording) -> np.ndarray:
    assert recording.audio
    samples, rate = read_audio(recording.audio)
    if recording.words[-1].end > len(samples) / rate + _SLACK_SECONDS:
        raise InputError(
            f"{recording.audio} lasts {len(samples) / rate:.2f} s, but its alignment goes on to "
            f"{recording.words[-1].end:.2f} s. Was it trimmed after it was aligned?"
        )
    track = 12 * np.log2(track_pitch(samples, rate))
    words = (track[round(word.start * FRAMES_A_SECOND) : round(word.end * FRAMES_A_SECOND)] for word in recording.words)
    return np.array([np.nanmedian(own) if np.isfinite(own).sum() >= _MIN_VOICED_FRAMES else np.nan for own in words])
