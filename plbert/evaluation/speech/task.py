"""Recordings with what there is to predict of each word, split into those to fit on and those to score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plbert.core.errors import InputError
from plbert.speech.clips import Skipped
from plbert.speech.split import chapters_in_order, shuffling_key
from plbert.speech.timed_words import TimedClip, word_pitches

LENGTH, PAUSE, PITCH = range(3)
PAUSE_SECONDS = 0.05
_MAX_FIT, _MAX_SCORED, _MIN_RECORDINGS = 1800, 1000, 10
SCORED_SHARE = 0.25


@dataclass(frozen=True)
class SpeechTask:
    """The first `fitted` recordings are to fit on, and the rest to score."""

    name: str
    recordings: list[TimedClip]
    fitted: int
    # For each recording, a row for each word: seconds, 1 if a pause follows, and semitones. NaN where unknown.
    targets: list[np.ndarray]
    skipped: Skipped


def speech_task(name: str, clips: Sequence[TimedClip], skipped: Skipped) -> SpeechTask:
    """A quarter of the chapters are scored. They begin with the clips that every other job holds out."""
    if len(clips) < _MIN_RECORDINGS:
        raise InputError(f"{name} has {len(clips)} aligned recording(s), and the probe needs {_MIN_RECORDINGS}.")
    by_name = {clip.name: clip for clip in clips}
    chapters = chapters_in_order(list(by_name))
    cut = max(1, round(SCORED_SHARE * len(chapters)))

    def sample(chapters: list[list[str]], most: int) -> list[TimedClip]:
        names = sorted((name for chapter in chapters for name in chapter), key=shuffling_key)
        return [by_name[name] for name in names[:most]]

    fit = sample(chapters[cut:], _MAX_FIT)
    chosen = fit + sample(chapters[:cut], _MAX_SCORED)
    targets = [_targets(clip, pitches) for clip, pitches in zip(chosen, word_pitches(chosen), strict=True)]
    return SpeechTask(name, chosen, len(fit), targets, skipped)


def _targets(recording: TimedClip, pitches: np.ndarray) -> np.ndarray:
    starts, ends, aligned = np.array([word[1:] for word in recording.words], np.float64).T
    targets = np.full((len(starts), 3), np.nan, np.float32)
    targets[:, LENGTH], targets[:, PITCH] = ends - starts, pitches
    targets[:-1, PAUSE] = (starts[1:] - ends[:-1]).round(4) >= PAUSE_SECONDS
    targets[aligned == 0] = np.nan
    targets[:-1, PAUSE][aligned[1:] == 0] = np.nan
    return targets
