"""Fits and scores the probes: on the encoder, on the same architecture untrained, and by each word's majority."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.core.console import progress
from plbert.core.errors import InputError
from plbert.evaluation.bootstrap import interval
from plbert.evaluation.probes.features import Encoded, encode, token_states
from plbert.evaluation.probes.tasks import Sentence, Task
from plbert.model.inference import Reader
from plbert.model.initialize import untrained
from plbert.runs.results import ProbeResult

_PENALTIES = (1e-1, 1e-2, 1e-3, 1e-4)
Tokens = tuple[str, ...]


@dataclass(frozen=True)
class _Words:
    """The scored words of some sentences, as (sentence, token)."""

    sentences: Sequence[Sentence]
    places: list[tuple[int, int]]

    @property
    def labels(self) -> list[str]:
        return [self.sentences[row].labels[token] or "" for row, token in self.places]

    @property
    def written(self) -> list[str]:
        return [self.sentences[row].tokens[token] for row, token in self.places]


class Prober:
    """Tasks that share sentences, as prominence and boundaries do, share their states."""

    def __init__(self, reader: Reader) -> None:
        self._encoders = {"accuracy": reader.model, "untrained": untrained(reader.model)}
        self._table, self._pipeline = reader.symbols, reader.pipeline
        self._encoded: dict[Tokens, Encoded | None] = {}
        self._states: dict[str, dict[Tokens, Tensor]] = {name: {} for name in self._encoders}

    def __call__(self, task: Task) -> ProbeResult:
        fit, scored = self._words(task.fit), self._words(task.scored)
        if len(set(fit.labels)) < 2 or not scored.places:
            raise InputError(
                f"The {task.name} probe has too few speakable words, or only one class. Is the language right?"
            )
        classes = sorted({*fit.labels, *scored.labels})
        known, truth = (np.searchsorted(classes, words.labels) for words in (fit, scored))
        fit_weights, weights = (
            1 / np.bincount(labels)[labels] if task.balanced else np.ones(len(labels)) for labels in (known, truth)
        )
        guesses = {
            name: _classify(self._features(name, fit), known, fit_weights, self._features(name, scored))
            for name in self._encoders
        }
        fold = self._pipeline.spec.rules.fold
        guesses["majority"] = _majority([*map(fold, fit.written)], known, fit_weights, [*map(fold, scored.written)])
        rows = np.array([row for row, _ in scored.places])
        return ProbeResult(
            **{name: round(float(np.average(guess == truth, weights=weights)), 4) for name, guess in guesses.items()},
            intervals={name: interval(guess == truth, weights, rows) for name, guess in guesses.items()},
            balanced=task.balanced,
            fit_words=len(known),
            scored_words=len(truth),
            skipped_sentences=sum(not self._encoded[sentence.tokens] for sentence in task.fit + task.scored),
        )

    def _words(self, sentences: Sequence[Sentence]) -> _Words:
        places = []
        for row, (tokens, labels) in enumerate(sentences):
            if tokens not in self._encoded:
                self._encoded[tokens] = encode(tokens, self._pipeline, self._table)
            encoded = self._encoded[tokens]
            if encoded:
                places += [(row, token) for token, (a, b) in enumerate(encoded.spans) if b > a and labels[token]]
        return _Words(sentences, places)

    def _features(self, name: str, words: _Words) -> Tensor:
        states = self._states[name]
        new = {
            s.tokens: encoded
            for s in words.sentences
            if (encoded := self._encoded[s.tokens]) and s.tokens not in states
        }
        title = "reading the probe's text, untrained" if name == "untrained" else "reading the probe's text"
        states.update(zip(new, token_states(self._encoders[name], list(new.values()), title), strict=True))
        return torch.stack([states[words.sentences[row].tokens][token] for row, token in words.places])


def _classify(features: Tensor, labels: np.ndarray, weights: np.ndarray, unseen: Tensor) -> np.ndarray:
    """Logistic regression. Its penalty is chosen on the last fifth of the fitting words, never on the scored ones."""
    mean, deviation = features.mean(0), features.std(0) + 1e-5
    x, y, w = (features - mean) / deviation, torch.from_numpy(labels), torch.from_numpy(weights).float()
    head = torch.nn.utils.skip_init(torch.nn.Linear, x.shape[1], int(y.max()) + 1)
    for parameter in head.parameters():
        parameter.data.zero_()

    def fit(count: int, penalty: float) -> None:
        solver = torch.optim.LBFGS(head.parameters(), max_iter=60, history_size=10, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            solver.zero_grad()
            losses = F.cross_entropy(head(x[:count]), y[:count], reduction="none")
            total = losses @ w[:count] / w[:count].sum() + penalty * head.weight.square().sum()
            total.backward()
            return total

        solver.step(loss)

    def merit(penalty: float) -> float:
        update(_PENALTIES.index(penalty) / (len(_PENALTIES) + 1), f"{len(x):,} words")
        cut = len(x) * 4 // 5
        fit(cut, penalty)
        return float((head(x[cut:]).argmax(-1) == y[cut:]).float() @ w[cut:])

    with progress("fitting the probe") as update:
        fit(len(x), max(_PENALTIES, key=merit))
    return head((unseen - mean) / deviation).argmax(-1).numpy()


def _majority(words: list[str], labels: np.ndarray, weights: np.ndarray, unseen: list[str]) -> np.ndarray:
    """Each word's commonest label. A new word gets that of the words seen once, which are most like it."""
    vocabulary, index, counts = np.unique(words, return_inverse=True, return_counts=True)
    votes = np.zeros((len(vocabulary), labels.max() + 1))
    np.add.at(votes, (index, labels), weights)
    rare = votes[counts == counts.min()].sum(axis=0)
    best = dict(zip(vocabulary.tolist(), (votes + 1e-9 * rare / rare.sum()).argmax(axis=1), strict=True))
    return np.array([best.get(word, rare.argmax()) for word in unseen])
