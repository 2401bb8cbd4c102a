"""Cuts a long recording, at its longest pauses, into windows that Whisper can hear whole."""

from pathlib import Path

import numpy as np

from plbert.speech.audio import SAMPLE_RATE, Span, read_blocks
from plbert.speech.features import FRAMES_A_SECOND

_SHORTEST, _LONGEST = 21 * FRAMES_A_SECOND, 29 * FRAMES_A_SECOND
_PAUSE_FRAMES = (10, 30, 60)  # the quietest place is quiet over each of these
_SILENT_DECIBELS, _MARGIN = 45, 30


def windows_of(audio: Path) -> list[Span]:
    """Memory holds a hundred numbers for each second."""
    hop = SAMPLE_RATE // FRAMES_A_SECOND
    power = np.concatenate(
        [np.square(block[: len(block) // hop * hop]).reshape(-1, hop).mean(axis=1) for block in read_blocks(audio)]
    )
    if not power.any():
        return []
    is_sound = power > np.quantile(power, 0.99) * 10 ** (-_SILENT_DECIBELS / 10)
    spans, start = [], 0
    while is_sound[start:].any():
        start = max(start, start + int(is_sound[start:].argmax()) - _MARGIN)
        end = len(power)
        if end - start > _LONGEST:
            end = start + _SHORTEST + _quietest(power[start + _SHORTEST : start + _LONGEST])
        spans.append((start / FRAMES_A_SECOND, end / FRAMES_A_SECOND))
        start = end
    return spans


def _quietest(power: np.ndarray) -> int:
    longest = max(_PAUSE_FRAMES)
    levels = [np.log(np.convolve(power, np.ones(frames) / frames, "same") + 1e-12) for frames in _PAUSE_FRAMES]
    return longest + int(np.sum(levels, axis=0)[longest:-longest].argmin())
