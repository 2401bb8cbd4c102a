"""Scores a model on held-out text, beside the baselines: on all of it, and on each language of a mixture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch

from plbert.config import MAX_POSITIONS
from plbert.core.files import Paths
from plbert.corpus.store import Corpus
from plbert.evaluation.bootstrap import interval
from plbert.evaluation.heldout import fixed_batches
from plbert.evaluation.lookup import lookup_guesses
from plbert.evaluation.metrics import Measures, means, measures, pooled
from plbert.evaluation.read_back import SymbolReader, read_back
from plbert.evaluation.scoring import Targets, frequency_guesses, model_guesses
from plbert.evaluation.verdict import judge, judge_together
from plbert.maps import SymbolTable
from plbert.maps.tokens import SEPARATOR, UNKNOWN
from plbert.model.devices import compute_dtype, default_device
from plbert.model.heads import PLBert
from plbert.model.weights import read_model
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.history import History
from plbert.runs.locate import corpora_of
from plbert.runs.results import Baselines, Breakdown, Evaluation, Metrics, ObjectiveLosses, Scores
from plbert.runs.run import Run
from plbert.runs.verifier import readable_by

_RANGES = (0, 64, 128, 256, 384, MAX_POSITIONS)
_MIN_PHONEMES = 2000  # of one language among many
# From a corpus's name, or None for all, and its scores, to the losses of all the run's objectives.
Weigher = Callable[[str | None, Scores], ObjectiveLosses | None]


class Evaluator:
    def __init__(self, corpora: Mapping[str, Corpus], phonemes: int) -> None:
        phonemes_a_corpus = max(phonemes // len(corpora), min(phonemes, _MIN_PHONEMES))
        self._texts = {name: _HeldOut(corpus, phonemes_a_corpus) for name, corpus in corpora.items()}

    def __call__(
        self, model: PLBert, dtype: torch.dtype, step: int, history: History, weigh: Weigher = lambda *_: None
    ) -> Evaluation:
        def judged(part: _Measured, name: str | None, earlier: History) -> Evaluation:
            scores = part.scores(step)
            return judge(scores.model_copy(update={"objectives": weigh(name, scores)}), earlier)

        measured = {name: text.measure(model, dtype) for name, text in self._texts.items()}
        pooled = judged(_Measured.pooled(list(measured.values())), None, history)
        if len(measured) == 1:
            return pooled
        return judge_together(
            pooled,
            {name: judged(measurement, name, history.of_language(name)) for name, measurement in measured.items()},
        )


def evaluate_checkpoint(checkpoint: Checkpoint, data: Paths = None) -> Evaluation:
    """`data` may be some of the checkpoint's corpora, or any with its maps."""
    mixture, device = readable_by(checkpoint, corpora_of(checkpoint, data)), default_device()
    run = Run.around(checkpoint)
    history = checkpoint.state.history(run.steps() if run else ())
    saved = checkpoint.state.eval if checkpoint.state.eval and checkpoint.state.eval.step == checkpoint.step else None
    if set(mixture.fingerprints) != checkpoint.corpus_fingerprints:
        history, saved = History(), None  # the run's validations were measured on other text
    dtype = compute_dtype(checkpoint.config.hardware.precision, device)
    evaluator = Evaluator(mixture.corpora, checkpoint.config.validation.phonemes)

    def as_validated(name: str | None, _: Scores) -> ObjectiveLosses | None:
        """The teacher's loss needs the teacher, so it is taken from the run's validation of these weights."""
        return (saved.languages or {}).get(name or "", saved).objectives if saved else None

    return evaluator(read_model(checkpoint).to(device), dtype, checkpoint.step, history, as_validated)


@dataclass(frozen=True)
class _Measured:
    positions: np.ndarray
    model: Measures
    on_training_text: Measures
    baselines: Measures
    soundness: Measures  # of the data alone; they show whether the others mean anything
    table: SymbolTable
    read_back: np.ndarray  # for each symbol, how often it was read back rightly, and how often it occurred

    @classmethod
    def pooled(cls, parts: Sequence["_Measured"]) -> "_Measured":
        kinds = ("model", "on_training_text", "baselines", "soundness")
        positions = np.concatenate([part.positions for part in parts])
        measured = {kind: pooled([getattr(part, kind) for part in parts]) for kind in kinds}
        counts = np.sum([part.read_back for part in parts], axis=0)
        return cls(positions, **measured, table=parts[0].table, read_back=counts)

    def scores(self, step: int) -> Scores:
        utterance = np.cumsum(self.positions == 0) - 1
        training_loss = Metrics(**means(self.on_training_text)).loss
        soundness = means(self.soundness)
        return Scores(
            step=step,
            **means(self.model),
            baselines=Baselines(**means(self.baselines)),
            intervals={name: interval(*measure, utterance) for name, measure in self.model.items()},
            by_position=self._breakdown(self.positions, 0),
            by_length=self._breakdown(np.bincount(utterance)[utterance], 1),
            training_loss=training_loss if np.isfinite(training_loss) else None,
            unknown_words=soundness["unknown_words"],
            lookup_precision=soundness["lookup_precision"],
            read_back=read_back(self.table, *self.read_back),
        )

    def _breakdown(self, values: np.ndarray, first: int) -> list[Breakdown]:
        """The metrics for each range of `values`, which count from `first`, that has any positions."""
        return [
            Breakdown(
                first=low + first,
                last=high + first - 1,
                phonemes=int(within.sum()),
                **means(self.model, within),
                baselines=Baselines(**means(self.baselines, within)),
            )
            for low, high in pairwise(_RANGES)
            if (within := (values >= low + first) & (values < high + first)).any()
        ]


class _HeldOut:
    def __init__(self, corpus: Corpus, phonemes: int) -> None:
        self._corpus = corpus
        self._batches = fixed_batches(corpus, corpus.validation, phonemes)
        self._training_batches = fixed_batches(corpus, corpus.train, phonemes // 4)
        self._targets = Targets.of(self._batches)

    def measure(self, model: PLBert, dtype: torch.dtype) -> _Measured:
        table, training = self._corpus.maps.symbols, self._training_batches
        reader = SymbolReader(table, model.encoder.shape.hidden, model.word_head.weight.device)
        seen = measures(Targets.of(training), model_guesses(model, training, dtype, reader.learn))
        held_out = measures(self._targets, model_guesses(model, self._batches, dtype, reader.read))
        counts = np.stack([reader.right, reader.seen])
        return _Measured(self._targets.position, held_out, seen, *self._without_a_model, table, counts)

    @cached_property
    def _without_a_model(self) -> tuple[Measures, Measures]:
        corpus, classes = self._corpus, self._targets.classes
        by_frequency = measures(self._targets, frequency_guesses(self._targets, corpus.maps, *corpus.frequencies()))
        looked_up = lookup_guesses(self._targets, corpus.train)
        words = self._targets.word_begins & (classes != SEPARATOR)
        baselines = {**by_frequency, "word_accuracy_lookup": (looked_up == classes, by_frequency["word_accuracy"][1])}
        is_known = words & (looked_up != UNKNOWN)
        return baselines, {
            "unknown_words": (classes == UNKNOWN, words),
            "lookup_precision": (looked_up == classes, is_known),
        }
