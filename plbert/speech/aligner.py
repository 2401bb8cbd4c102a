"""Forced alignment of recordings to our own phonemes, with no pretrained model, and a verdict on each transcript.

A transcript is judged against a decoy: its own words, begun in the middle. A right text fits the audio far better than
its decoy does, and a wrong one no better. That holds however many of the other transcripts are wrong.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from plbert.core.files import atomic_write
from plbert.speech import hmm
from plbert.speech.features import FRAMES_A_SECOND, with_differences
from plbert.speech.scripts import Script

_FIRST_ROUNDS, _SIFTINGS, _ROUNDS_A_SIFTING = 7, 2, 2
_TRUSTED_SCORE = 0.8  # a model that has learned from a wrong text lets it fit a little, so such clips stay out
_FOLDS, _LEAST_TRUSTED_SHARE = 5, 0.25
_UNSEEN = 1  # the phone number of a sound that the model has not learned; its states are the mean of all speech
# A text is in doubt if its cost is over this share of its decoy's: in the whole clip, or in any one stretch.
_DOUBTFUL_CLIP, _DOUBTFUL_STRETCH, _STRETCH_FRAMES = 0.7, 1.25, 100
TOO_SHORT = 99.0  # the score of a clip that is too short to hold its text


class Alignment(NamedTuple):
    times: np.ndarray  # [phones, 2]: each one's start and end, in seconds
    cost: float  # the sum over all frames
    score: float  # over 1, the text is in doubt
    doubted: list[int]  # the words that fit worst


class Sample(NamedTuple):
    script: Script
    cepstra: np.ndarray


@dataclass(frozen=True)
class Aligner:
    model: hmm.Model
    units: list[str]

    @classmethod
    def learn(cls, samples: Sequence[Sample], parallel: Parallel, on_round: Callable[[float], None]) -> "Aligner":
        """From a flat start. Wrong transcripts blur the model, so it is then trained on without them."""
        units = sorted({phone.unit for sample in samples for word in sample.script.phones for phone in word})
        examples = [_example(sample, units) for sample in samples]
        states = dict(enumerate(map(hmm.even_split, examples)))  # each frame's, for the clips that are learned from

        def fitted(states: Mapping[int, np.ndarray]) -> hmm.Model:
            return hmm.Model.fit([examples[index] for index in states], list(states.values()), len(units) + 2)

        def realigned(model: hmm.Model, chosen: Sequence[int]) -> dict[int, np.ndarray]:
            paths = parallel(delayed(hmm.best_path)(model, examples[index]) for index in chosen)
            return {index: path.states for index, path in zip(chosen, paths, strict=True)}

        for done in range(_FIRST_ROUNDS):
            states = realigned(fitted(states), range(len(examples)))
            on_round(0.5 * (done + 1) / _FIRST_ROUNDS)
        for done in range(_SIFTINGS):
            # A model of a few minutes learns wrong texts by heart, so each clip is judged by one that hasn't seen it.
            folds = [{index: states[index] for index in states if index % _FOLDS != fold} for fold in range(_FOLDS)]
            judges = [cls(fitted(fold or states), units) for fold in folds]
            alignments = parallel(delayed(judges[index % _FOLDS].align)(clip) for index, clip in enumerate(samples))
            scores = np.array([alignment.score for alignment in alignments])
            trusted = np.flatnonzero(scores <= max(_TRUSTED_SCORE, np.quantile(scores, _LEAST_TRUSTED_SHARE))).tolist()
            for _ in range(_ROUNDS_A_SIFTING):
                states = realigned(fitted(states), trusted)
            on_round(0.5 + 0.5 * (done + 1) / _SIFTINGS)
        return cls(fitted(states), units)

    def align(self, sample: Sample) -> Alignment:
        example = _example(sample, self.units)
        if not fits_in(sample):
            return Alignment(np.zeros((0, 2)), np.inf, TOO_SHORT, list(range(len(sample.script.words))))
        path = hmm.best_path(self.model, example)
        decoy = hmm.best_path(self.model, example._replace(phones=_decoy(example.phones)))
        edges = np.searchsorted(path.places, np.arange(len(example.phones) + 1))  # the frame where each phone starts
        sounds = np.flatnonzero(example.phones != hmm.SILENCE)
        times = np.column_stack([edges[sounds], edges[sounds + 1]]) / FRAMES_A_SECOND

        # Speech that the text lacks is pushed into a pause, so only frames that sound like silence are left out.
        speech = (path.states >= hmm.STATES_A_PHONE) | (path.cost > 0)
        cost = path.cost[speech]
        decoy_cost = max(decoy.cost[speech].mean(), 1e-6)
        stretches = np.convolve(cost, np.full(_STRETCH_FRAMES, 1 / _STRETCH_FRAMES), "valid")
        clip_score = cost.mean() / decoy_cost / _DOUBTFUL_CLIP
        stretch_score = stretches.max() / decoy_cost / _DOUBTFUL_STRETCH

        word_of_frame = np.maximum(0, (example.phones[:-1] == hmm.SILENCE).cumsum() - 1)
        word_of_frame = np.append(word_of_frame, word_of_frame[-1])[path.places[speech]]
        if clip_score < stretch_score and clip_score <= 1:
            word_of_frame = word_of_frame[stretches.argmax() :][:_STRETCH_FRAMES]
        score = float(max(clip_score, stretch_score))
        return Alignment(times, float(path.cost.sum()), score, np.unique(word_of_frame).tolist())

    def save(self, path: Path) -> None:
        with atomic_write(path) as draft, draft.open("wb") as file:
            np.savez(file, units=self.units, **vars(self.model))

    @classmethod
    def load(cls, path: Path) -> "Aligner":
        with np.load(path) as saved:
            return cls(hmm.Model(saved["whitening"], saved["means"], saved["variances"]), saved["units"].tolist())


def fits_in(sample: Sample) -> bool:
    """Whether the audio has enough frames for the text."""
    return len(sample.cepstra) > hmm.STATES_A_PHONE * sum(map(len, sample.script.phones))


def _example(sample: Sample, units: Sequence[str]) -> hmm.Example:
    numbers = {unit: number for number, unit in enumerate(units, start=_UNSEEN + 1)}
    phones = [hmm.SILENCE]
    for word in sample.script.phones:
        phones += [numbers.get(phone.unit, _UNSEEN) for phone in word]
        phones.append(hmm.SILENCE)
    return hmm.Example(with_differences(sample.cepstra), np.array(phones))


def _decoy(phones: np.ndarray) -> np.ndarray:
    """The same phones and optional pauses, begun in the middle."""
    inner = phones[1:]
    return np.concatenate([[hmm.SILENCE], np.roll(inner, len(inner) // 2), [hmm.SILENCE]])
