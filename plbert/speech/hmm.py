"""A hidden Markov model of phones, learned from the recordings themselves, by Viterbi training from a flat start.

A phone has three states in a row, each one diagonal Gaussian over features that are whitened by the states' pooled
covariance. A silence may stand before and after each word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

STATES_A_PHONE = 3
SILENCE = 0  # a phone's number; a frame in it is scored by the best of its three states, which go by loudness
_PAUSE_PENALTY = 20.0  # in log-likelihood; without it the closure of a stop is taken for a pause
_SILENCE_HANDICAP = 9.0  # for each frame; without it a silence takes in the faint end of the word before it
_SHORTEST_SILENCE = 3  # frames
# In noise a pause sounds like a faint consonant. So a phone's state pays for each frame that it lasts beyond these.
_USUAL_FRAMES, _OVERTIME_PENALTY = 8, 16.0
_PRIOR_FRAMES = 30


class Example(NamedTuple):
    features: np.ndarray  # a row for each frame
    phones: np.ndarray  # their numbers, with SILENCE before and after each word


@dataclass(frozen=True)
class Model:
    whitening: np.ndarray
    means: np.ndarray  # a row for each state
    variances: np.ndarray

    @classmethod
    def fit(cls, examples: Sequence[Example], states: Sequence[np.ndarray], phones: int) -> "Model":
        """`states` has each frame's state. A state with few frames stays near the mean of all."""
        features, labels = np.concatenate([example.features for example in examples]), np.concatenate(states)
        if (silent := labels < STATES_A_PHONE).any():
            loudness = features[silent, 0]
            labels[silent] = np.digitize(loudness, np.interp([0.35, 0.7], [0, 1], np.percentile(loudness, [1, 99])))
        counts = np.bincount(labels, minlength=phones * STATES_A_PHONE)[:, None]

        def sums(values: np.ndarray) -> np.ndarray:
            return np.stack([np.bincount(labels, column, len(counts)) for column in values.T], axis=1)

        means = (sums(features) + features.mean(axis=0)) / (counts + 1)
        residuals = features - means.astype(np.float32)[labels]
        variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
        whitening = axes / np.sqrt(variances.clip(min=1e-6))
        residuals = residuals @ whitening.astype(np.float32)
        spread = (sums(np.square(residuals, out=residuals)) + _PRIOR_FRAMES) / (counts + _PRIOR_FRAMES)
        return cls(whitening, means @ whitening, spread.clip(min=0.3))

    def log_likelihoods(self, features: np.ndarray) -> np.ndarray:
        """A row for each state, and a column for each frame."""
        x, precision = (features @ self.whitening).T, 1 / self.variances
        constant = (np.square(self.means) * precision + np.log(self.variances)).sum(axis=1, keepdims=True)
        scores = (self.means * precision) @ x - (precision @ np.square(x) + constant) / 2
        scores[:STATES_A_PHONE] = scores[:STATES_A_PHONE].max(axis=0) - _SILENCE_HANDICAP
        return scores


class Path(NamedTuple):
    """For each frame."""

    places: np.ndarray  # its phone's index among the example's
    states: np.ndarray
    cost: np.ndarray  # how much likelier the best of all states is, in log-likelihood


def even_split(example: Example) -> np.ndarray:
    """Each frame's state for the flat start: the quiet frames are silence, and the phones share the others evenly."""
    loudness = example.features[:, 0]
    quiet, loud = np.percentile(loudness, [2, 90])
    speech = loudness > quiet + 0.15 * (loud - quiet)
    states = (example.phones[example.phones != SILENCE, None] * STATES_A_PHONE + np.arange(STATES_A_PHONE)).ravel()
    return np.where(speech, states[(speech.cumsum() - 1) * len(states) // max(1, speech.sum())], 0)


def best_path(model: Model, example: Example) -> Path:
    """Viterbi's algorithm, a state at a time: a state's best score at every frame is one running maximum."""
    scores = model.log_likelihoods(example.features)
    totals = np.pad(scores.cumsum(axis=1), ((0, 0), (1, 0)))
    # The best score of a path that has used up so many frames and ends with the phones so far.
    reached = np.full(totals.shape[1], -np.inf)
    reached[0] = 0
    ramp = _OVERTIME_PENALTY * np.arange(len(reached))  # the penalty for so many frames of overtime
    steps = []
    for place, phone in enumerate(example.phones.tolist()):
        is_pause = phone == SILENCE
        shortest = _SHORTEST_SILENCE if is_pause else 1
        for state in range(phone * STATES_A_PHONE, phone * STATES_A_PHONE + (1 if is_pause else STATES_A_PHONE)):
            entering, through = reached - totals[state], np.full(len(reached), -np.inf)
            best = np.maximum.accumulate(entering) if is_pause else _best_less_overtime(entering, ramp)
            through[shortest:] = best[:-shortest] + totals[state, shortest:]
            is_taken = through - _PAUSE_PENALTY > reached if is_pause else None
            reached = through if is_taken is None else np.maximum(through - _PAUSE_PENALTY, reached)
            steps.append((place, state, shortest, entering, is_taken))

    end = scores.shape[1]
    places, states = np.zeros((2, end), np.int64)
    penalty_by_length = np.maximum(0, ramp - _OVERTIME_PENALTY * _USUAL_FRAMES)
    for place, state, shortest, entering, is_taken in reversed(steps):
        if is_taken is None or is_taken[end]:
            penalties = penalty_by_length[end:0:-1] if is_taken is None else 0
            start = int((entering[: end - shortest + 1] - penalties).argmax())
            places[start:end], states[start:end], end = place, state, start
    return Path(places, states, scores.max(axis=0) - scores[states, np.arange(len(states))])


def _best_less_overtime(entering: np.ndarray, ramp: np.ndarray) -> np.ndarray:
    """For each frame, the best score of entering a phone's state then or earlier, less the penalty for its overtime."""
    best = np.maximum.accumulate(entering + ramp) - ramp  # as if every frame after the first were overtime
    free = 1
    while free < _USUAL_FRAMES:
        more = min(free, _USUAL_FRAMES - free)
        best[more:] = np.maximum(best[more:], best[:-more])
        free += more
    return best
