"""Clips as the probe on real speech takes them: words with their times, from `Recordings` or from TextGrids."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from plbert.core.console import progress
from plbert.core.errors import InputError
from plbert.speech.audio import SAMPLE_RATE, Span
from plbert.speech.clips import with_samples
from plbert.speech.features import FRAMES_A_SECOND, levelled, track_pitch
from plbert.speech.recordings import Recordings

_MIN_VOICED_FRAMES = 3
_SLACK_SECONDS = 0.1


class TimedWord(NamedTuple):
    text: str
    start: float
    end: float
    aligned: bool  # the aligner knew the word, so its bounds can be trusted


@dataclass(frozen=True)
class TimedClip:
    name: str  # a relative path without a suffix
    speaker: str
    text: str | None  # as written, with punctuation
    words: list[TimedWord]
    seconds: float  # of the audio when it was aligned
    audio: Path | None
    span: Span | None = None
    semitones: np.ndarray | None = None  # of each word, if they are known already


def timed_clips(recordings: Recordings) -> list[TimedClip]:
    clips = []
    for clip in recordings.good:
        times = recordings.phones(clip).word_times.tolist()
        words = [TimedWord(word, start, end, True) for word, (start, end) in zip(clip.words, times, strict=True)]
        semitones = _semitones(recordings.features(clip).pitch, words)
        clips.append(
            TimedClip(clip.name, clip.speaker, clip.text, words, clip.seconds, clip.audio, clip.span, semitones)
        )
    return clips


def word_pitches(clips: Sequence[TimedClip]) -> list[np.ndarray]:
    """Each word's pitch in semitones from its speaker's median. NaN if it is not voiced, or has no audio."""
    pitches = {
        clip.name: np.full(len(clip.words), np.nan) if clip.semitones is None else clip.semitones for clip in clips
    }
    unmeasured = [_WithAudio(clip, clip.audio, clip.span) for clip in clips if clip.semitones is None and clip.audio]
    with progress("measuring pitch") as update:
        for done, ((clip, *_), samples) in enumerate(with_samples(unmeasured), start=1):
            if abs(len(samples) / SAMPLE_RATE - clip.seconds) > _SLACK_SECONDS:
                raise InputError(
                    f"{clip.audio} lasts {len(samples) / SAMPLE_RATE:.2f} s, but its alignment is of "
                    f"{clip.seconds:.2f} s. Was it trimmed or padded after it was aligned? Align it again."
                )
            pitches[clip.name] = _semitones(track_pitch(levelled(samples)), clip.words)
            update(done / len(unmeasured), clip.name)
    medians = {}
    for speaker in {clip.speaker for clip in clips}:
        together = np.concatenate([pitches[clip.name] for clip in clips if clip.speaker == speaker])
        medians[speaker] = np.nanmedian(together) if np.isfinite(together).any() else 0
    return [pitches[clip.name] - medians[clip.speaker] for clip in clips]


class _WithAudio(NamedTuple):
    clip: TimedClip
    audio: Path
    span: Span | None


def _semitones(pitch: np.ndarray, words: Sequence[TimedWord]) -> np.ndarray:
    medians = []
    for word in words:
        frames = pitch[round(word.start * FRAMES_A_SECOND) : round(word.end * FRAMES_A_SECOND)]
        voiced = frames[frames > 0]
        medians.append(12 * np.log2(np.median(voiced)) if len(voiced) >= _MIN_VOICED_FRAMES else np.nan)
    return np.array(medians)
