"""Held-out losses of the objectives that the evaluator doesn't know: the symbol code's and the teacher's."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch

from plbert.batches.batch import Batch
from plbert.batches.rows import Passage
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.evaluation.evaluator import Weigher
from plbert.evaluation.heldout import masked_batches
from plbert.runs.results import ObjectiveLosses, Scores
from plbert.training.loader import Loader, batch_of
from plbert.training.model import PretrainingModel
from plbert.training.objectives.base import Objective

_EVALUATED = ("phoneme", "word")
_HELD_OUT_SENTENCES = 64
_SHARE_OF_VALIDATION = 0.08  # a teacher is slow, and its loss varies little


class ObjectiveMeter:
    def __init__(self, mixture: Mixture, config: Config, objectives: Sequence[Objective]) -> None:
        self._weights = {objective.name: objective.weight for objective in objectives}
        self._others = [objective for objective in objectives if objective.name not in _EVALUATED]
        phonemes = round(_SHARE_OF_VALIDATION * config.validation.phonemes / len(mixture.corpora))
        self._held_out: dict[str, list[Batch]] = {}
        for name, corpus in mixture.corpora.items():
            block, random = corpus.validation.block(0), np.random.default_rng(0)
            passage = Passage(block, 0, min(_HELD_OUT_SENTENCES, len(block.offsets) - 1))
            batches = masked_batches([passage], corpus.maps.symbols, phonemes, random)
            self._held_out[name] = [batch_of(masked, self._others, random) for masked in batches]
        first = Loader(mixture, config, objectives).batch(1)
        self._trained_on = [first.rows(0, max(1, 2048 // first["inputs"].shape[1]))]

    def weigher(self, model: PretrainingModel, dtype: torch.dtype) -> Weigher:
        held_out = {name: self._losses(model, batches, dtype) for name, batches in self._held_out.items()}
        trained_on = self._losses(model, self._trained_on, dtype)

        def weigh(name: str | None, scores: Scores) -> ObjectiveLosses | None:
            parts = [held_out[name]] if name else list(held_out.values())
            losses = {key: round(fmean(part[key] for part in parts), 6) for key in trained_on}
            evaluated = self._weighted({"phoneme": scores.phoneme_loss or 0, "word": scores.word_loss or 0})
            weighted = self._weighted(losses)
            on_training_text = self._weighted(trained_on)
            if scores.training_loss is None or not math.isfinite(scores.loss + weighted + on_training_text):
                return None
            on_training_text += evaluated * scores.training_loss / scores.loss
            total = round(evaluated + weighted, 6)
            return ObjectiveLosses(
                held_out=losses, weighted=total, weighted_on_training_text=round(on_training_text, 6)
            )

        return weigh

    def _weighted(self, losses: dict[str, float]) -> float:
        return sum(self._weights[name] * loss for name, loss in losses.items())

    @torch.no_grad()
    def _losses(self, model: PretrainingModel, batches: list[Batch], dtype: torch.dtype) -> dict[str, float]:
        device = model.word_head.weight.device
        sums = [model.forward(batch.to(device), dtype, self._others) for batch in batches if self._others]
        return {
            objective.name: sum(float(batch_sums[objective.name]) for batch_sums in sums)
            / max(1, sum(map(objective.count, batches)))
            for objective in self._others
        }
