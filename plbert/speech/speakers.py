"""Tells speakers apart by evidence, since a folder's name or a list's column often means something else.

Two groups of clips are compared by how their voiced phones differ from each other. A microphone or a room moves all
phones alike, so it is taken out, and one person on two days stays one speaker.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from plbert.speech.features import FRAMES_A_SECOND
from plbert.speech.recordings import Recording, Recordings
from plbert.speech.scripts import Phone

# One speaker's groups have measured up to 0.09, through another filter and in noise, and two speakers' over 0.3.
_MOST_CONTRAST = 0.17
_MOST_SHIFT = 0.08  # of all phones alike; other words alone change the contrast, but not this
_MOST_SEMITONES = 8
_LEAST_TOKENS, _LEAST_UNITS = 5, 4
_LEAST_CLIPS, _LEAST_SHARE = 4, 0.03  # of a speaker who is found without a label
_MOST_LABELS = 40  # with more, they are a data set's real speakers
_CLEAN_FLOOR, _NOISIER = -25, 8  # decibels; noise changes phones as another voice does, so noisy clips are no evidence
_ROUNDS, _PITCH_WEIGHT = 8, 4


@dataclass(frozen=True)
class _Prints:
    """A row for each clip. The cepstra are scaled by their spread within a phone."""

    counts: np.ndarray  # [clips, units]: its voiced phones
    sums: np.ndarray  # [clips, units, cepstra]: of their middle frames
    semitones: np.ndarray  # [clips]: its median pitch
    floors: np.ndarray  # [clips]: its quiet frames' energy, in decibels from its speech
    seconds: np.ndarray

    @classmethod
    def of(cls, clips: Sequence[Recording], recordings: Recordings) -> Self:
        units = {unit: number for number, unit in enumerate(recordings.aligner.units)}
        size = recordings.features(clips[0]).cepstra.shape[1] - 1
        counts, sums = np.zeros((len(clips), len(units))), np.zeros((len(clips), len(units), size), np.float32)
        squares, semitones, floors = np.zeros(size), [], []
        for row, clip in enumerate(clips):
            features, phones = recordings.features(clip), recordings.phones(clip)
            middles = (phones.times.mean(axis=1) * FRAMES_A_SECOND).astype(int)
            numbers = np.array([units.get(Phone(label, 0).unit, -1) for label in phones.labels.tolist()])
            counted = (numbers >= 0) & (features.pitch[middles] > 0)
            cepstra = features.cepstra[middles[counted], 1:]
            np.add.at(counts[row], numbers[counted], 1)
            np.add.at(sums[row], numbers[counted], cepstra)
            squares += np.square(cepstra).sum(axis=0)
            semitones.append(12 * np.log2(np.median(features.pitch[features.pitch > 0])))
            floors.append(np.quantile(features.energy, 0.1))
        between = (np.square(sums.sum(axis=0)) / counts.sum(axis=0).clip(min=1)[:, None]).sum(axis=0)
        sums /= np.sqrt((squares - between) / max(1, counts.sum()) + 1e-9)
        return cls(counts, sums, np.array(semitones), np.array(floors), np.array([clip.seconds for clip in clips]))

    def means(self, rows: np.ndarray) -> np.ndarray:
        return self.sums[rows].sum(axis=0) / self.counts[rows].sum(axis=0).clip(min=1)[:, None]

    def difference(self, first: np.ndarray, second: np.ndarray) -> float:
        """Over 1, the two groups of rows are two people. What chance adds to small groups is taken away."""
        counts = np.stack([self.counts[rows].sum(axis=0) for rows in (first, second)])
        shared = counts.min(axis=0) >= _LEAST_TOKENS
        by_pitch = abs(np.median(self.semitones[first]) - np.median(self.semitones[second])) / _MOST_SEMITONES
        if shared.sum() < _LEAST_UNITS:
            return float(by_pitch)
        gaps, chance = (self.means(first) - self.means(second))[shared], (1 / counts[:, shared]).sum(axis=0)
        shift = np.average(gaps, axis=0, weights=1 / chance)
        contrast = np.average(np.square(gaps - shift).mean(axis=1) - chance, weights=1 / chance)
        return float(max(by_pitch, min(contrast / _MOST_CONTRAST, np.square(shift).mean() / _MOST_SHIFT)))

    def splits(self, rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Likely ways in which the rows are two speakers', begun from their pitch and from their timbre."""
        residuals = self.sums[rows] - self.counts[rows, :, None] * self.means(rows)
        timbre = residuals.sum(axis=1) / (self.counts[rows].sum(axis=1, keepdims=True) + _LEAST_TOKENS)
        axes = np.linalg.svd(timbre - timbre.mean(axis=0), full_matrices=False)[0][:, :2]
        found = []
        for values in (self.semitones[rows], *axes.T):
            is_second = values > np.quantile(values, [0.02, 0.98]).mean()
            for _ in range(_ROUNDS):
                if min(is_second.sum(), (~is_second).sum()) >= _LEAST_CLIPS:
                    is_second = self._fit(rows, rows[is_second]) > self._fit(rows, rows[~is_second])
            if min(is_second.sum(), (~is_second).sum()) >= max(_LEAST_CLIPS, _LEAST_SHARE * len(rows)):
                found.append((rows[~is_second], rows[is_second]))
        return found

    def _fit(self, rows: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Each row's log-likelihood under the group, but for a constant. No row counts as evidence for itself."""
        is_member = np.isin(rows, group)[:, None]
        counts = self.counts[group].sum(axis=0) - is_member * self.counts[rows] + _LEAST_TOKENS
        sums = self.sums[group].sum(axis=0) - is_member[..., None] * self.sums[rows] + _LEAST_TOKENS * self.means(rows)
        means = sums / counts[..., None]
        timbre = ((self.sums[rows] - self.counts[rows, :, None] * means / 2) * means).sum(axis=(1, 2))
        return timbre - np.square(self.semitones[rows] - np.median(self.semitones[group])) / _PITCH_WEIGHT


def find_speakers(recordings: Recordings) -> tuple[dict[str, str], list[str]]:
    """Returns the speaker that each label stands for, and the names of the clips that are a guest's.

    Labels whose voices are the same take the name of the one with the most speech. Within a speaker's clips, those of
    any other voice with less speech are a guest's.
    """
    clips = [clip for clip in recordings.good if len(recordings.phones(clip).times)]
    labels = np.array([clip.speaker for clip in clips])
    if not clips or len(set(labels)) > _MOST_LABELS:
        return {}, []
    prints = _Prints.of(clips, recordings)
    speaker_of = _merged_labels(prints, labels)
    speakers, guests = np.array([speaker_of[label] for label in labels]), []
    for speaker in sorted(set(speakers)):
        rows = np.flatnonzero(speakers == speaker)
        floors = prints.floors[rows]
        rows = rows[floors <= max(_CLEAN_FLOOR, np.quantile(floors, 0.1) + _NOISIER)]
        while len(rows) >= 2 * _LEAST_CLIPS:
            split = max(prints.splits(rows), key=lambda pair: prints.difference(*pair), default=None)
            if not split or prints.difference(*split) <= 1:
                break
            others, rows = sorted(split, key=lambda part: prints.seconds[part].sum())
            guests += [clips[row].name for row in others]
    return speaker_of, guests


def _merged_labels(prints: _Prints, labels: np.ndarray) -> dict[str, str]:
    seconds: Counter[str] = Counter()
    for label, length in zip(labels.tolist(), prints.seconds.round().astype(int).tolist(), strict=True):
        seconds[label] += length
    groups = {label: [label] for label, _ in seconds.most_common()}
    while len(groups) > 1:
        rows = {name: np.flatnonzero(np.isin(labels, members)) for name, members in groups.items()}
        gap, larger, smaller = min((prints.difference(rows[a], rows[b]), a, b) for a, b in combinations(groups, 2))
        if gap > 1:
            break
        groups[larger] += groups.pop(smaller)
    is_one = len(groups) == 1
    return {label: "" if is_one else name for name, members in groups.items() for label in members}
