"""Recordings with what there is to predict of each word, split into those to fit on and those to score."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from plbert.console import progress
from plbert.errors import InputError
from plbert.speech.alignments import Recording, read_alignments
from plbert.speech.clips import Skipped
from plbert.speech.pitch import word_pitches

LENGTH, PAUSE, PITCH = range(3)
PAUSE_SECONDS = 0.05
_MAX_FIT, _MAX_SCORED, _MIN_RECORDINGS = 1800, 1000, 10
SCORED_SHARE = 0.25
_MIN_CHAPTERS, _RUN = 8, 25


@dataclass(frozen=True)
class SpeechTask:
    """The first `fitted` recordings are to fit on, and the rest to score."""

    name: str
    recordings: list[Recording]
    fitted: int
    # For each recording, a row for each word: seconds, 1 if a pause follows, and semitones. NaN where unknown.
    targets: list[np.ndarray]
    skipped: Skipped


def speech_task(folder: Path, name: str | None = None) -> SpeechTask:
    recordings = read_alignments(folder, skipped := Skipped())
    if len(recordings) < _MIN_RECORDINGS:
        raise InputError(f"{folder} has {len(recordings)} aligned recording(s), and the probe needs {_MIN_RECORDINGS}.")
    chapters = _chapters(recordings)
    cut = max(1, round(SCORED_SHARE * len(chapters)))
    scored, fit = (
        sorted((each for chapter in part for each in chapter), key=lambda each: _shuffled(each.name))[:most]
        for part, most in ((chapters[:cut], _MAX_SCORED), (chapters[cut:], _MAX_FIT))
    )
    with progress("measuring pitch") as update:
        pitches = word_pitches([*fit, *scored], update)
    targets = [_targets(*pair) for pair in zip([*fit, *scored], pitches, strict=True)]
    return SpeechTask(name or folder.resolve().name, [*fit, *scored], len(fit), targets, skipped)


def _chapters(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Neighbours share their words and their manner, so they stay on one side. `LJ001-0006` is of chapter `LJ001`.

    Where names show too few chapters, runs of consecutive recordings stand in.
    """
    named: dict[str, list[Recording]] = {}
    for recording in recordings:
        named.setdefault(_within_speaker(recording, re.sub(r"[-_]?\d+$", "", recording.name)), []).append(recording)
    if len(named) < _MIN_CHAPTERS:
        size = min(_RUN, len(recordings) // _MIN_CHAPTERS)
        runs = ([*recordings[at : at + size]] for at in range(0, len(recordings), size))
        named = {_within_speaker(run[0], run[0].name): run for run in runs}
    return [named[name] for name in sorted(named, key=_shuffled)]


def _within_speaker(recording: Recording, name: str) -> str:
    return Path(recording.speaker, name).as_posix()


def _shuffled(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()


def _targets(recording: Recording, pitches: np.ndarray) -> np.ndarray:
    starts, ends, aligned = np.array([word[1:] for word in recording.words], np.float64).T
    targets = np.full((len(starts), 3), np.nan, np.float32)
    targets[:, LENGTH], targets[:, PITCH] = ends - starts, pitches
    targets[:-1, PAUSE] = (starts[1:] - ends[:-1]).round(4) >= PAUSE_SECONDS
    targets[aligned == 0] = np.nan
    targets[:-1, PAUSE][aligned[1:] == 0] = np.nan
    return targets
