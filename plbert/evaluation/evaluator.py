"""Scores a model on held-out text, beside the baselines: on all of it, and on each language of a mixture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from plbert.config import MAX_POSITIONS
from plbert.corpus.store import Corpus
from plbert.evaluation.bootstrap import interval
from plbert.evaluation.figures import Measures, means, measures, pooled
from plbert.evaluation.heldout import fixed_batches
from plbert.evaluation.lookup import lookup_guesses
from plbert.evaluation.scoring import Targets, frequency_guesses, model_guesses
from plbert.evaluation.verdict import Figures, judge, judge_together, total_loss
from plbert.maps.tokens import SEPARATOR, UNKNOWN
from plbert.model.pretraining import PLBert

_RANGES = (0, 64, 128, 256, 384, MAX_POSITIONS)
_FEWEST_PHONEMES = 2000  # of one language among many


class Evaluator:
    def __init__(self, corpora: Mapping[str, Corpus], phonemes: int) -> None:
        each = max(phonemes // len(corpora), min(phonemes, _FEWEST_PHONEMES))
        self._texts = {name: _HeldOut(corpus, each) for name, corpus in corpora.items()}

    def __call__(self, model: PLBert, dtype: torch.dtype, step: int, earlier: Sequence[Figures]) -> dict[str, Any]:
        """What `plbert eval --json` prints."""
        scores = {name: text.score(model, dtype) for name, text in self._texts.items()}
        figures = _Scores.pooled(list(scores.values())).figures(step)
        verdict = judge(figures, step, earlier)
        if len(scores) == 1:
            return figures | verdict._asdict()
        languages = {name: score.figures(step) for name, score in scores.items()}
        verdicts = {name: judge(of, step, history_of(name, earlier)) for name, of in languages.items()}
        languages = {name: of | verdicts[name]._asdict() for name, of in languages.items()}
        return figures | judge_together(verdict, verdicts)._asdict() | {"languages": languages}


def history_of(language: str, validations: Sequence[Figures]) -> list[Figures]:
    return [past["languages"][language] for past in validations if language in past.get("languages", ())]


@dataclass(frozen=True)
class _Scores:
    positions: np.ndarray
    model: Measures
    on_training_text: Measures
    baselines: Measures
    soundness: Measures  # of the data alone; they show whether the others mean anything

    @classmethod
    def pooled(cls, parts: Sequence["_Scores"]) -> "_Scores":
        kinds = ("model", "on_training_text", "baselines", "soundness")
        positions = np.concatenate([part.positions for part in parts])
        return cls(positions, *(pooled([getattr(part, kind) for part in parts]) for kind in kinds))

    def figures(self, step: int) -> dict[str, Any]:
        utterance, training_loss = np.cumsum(self.positions == 0) - 1, total_loss(means(self.on_training_text))
        return {
            "step": step,
            **means(self.model),
            "baselines": means(self.baselines),
            "intervals": {name: interval(*measure, utterance) for name, measure in self.model.items()},
            "by_position": self._breakdown(self.positions, 0),
            "by_length": self._breakdown(np.bincount(utterance)[utterance], 1),
            "training_loss": training_loss if np.isfinite(training_loss) else None,
            **means(self.soundness),
        }

    def _breakdown(self, values: np.ndarray, first: int) -> list[dict[str, Any]]:
        """The figures for each range of `values`, which count from `first`, that has any positions."""
        parts = []
        for low, high in pairwise(_RANGES):
            if (within := (values >= low + first) & (values < high + first)).any():
                bounds = {"from": low + first, "to": high + first - 1, "phonemes": int(within.sum())}
                parts.append(bounds | means(self.model, within) | {"baselines": means(self.baselines, within)})
        return parts


class _HeldOut:
    def __init__(self, corpus: Corpus, phonemes: int) -> None:
        self._corpus = corpus
        self._batches = fixed_batches(corpus, corpus.validation, phonemes)
        self._training_batches = fixed_batches(corpus, corpus.train, phonemes // 4)
        self._targets = Targets.of(self._batches)

    def score(self, model: PLBert, dtype: torch.dtype) -> _Scores:
        held_out = measures(self._targets, model_guesses(model, self._batches, dtype))
        seen = measures(Targets.of(self._training_batches), model_guesses(model, self._training_batches, dtype))
        return _Scores(self._targets.position, held_out, seen, *self._without_a_model)

    @cached_property
    def _without_a_model(self) -> tuple[Measures, Measures]:
        corpus, classes = self._corpus, self._targets.classes
        by_frequency = measures(self._targets, frequency_guesses(self._targets, corpus.maps, *corpus.frequencies()))
        looked_up = lookup_guesses(self._targets, corpus.train)
        words = self._targets.word_begins & (classes != SEPARATOR)
        baselines = {**by_frequency, "word_accuracy_lookup": (looked_up == classes, by_frequency["word_accuracy"][1])}
        found = words & (looked_up != UNKNOWN)
        return baselines, {
            "unknown_words": (classes == UNKNOWN, words),
            "lookup_precision": (looked_up == classes, found),
        }
