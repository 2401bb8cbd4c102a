"""At each symbol, the class of the word that it belongs to.

The softmax covers the batch's own classes, and a sample that stands for all the others. So its cost doesn't grow with
the token map, and its denominator is still right on average.
"""

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.objectives.base import IGNORED, Objective, summed_cross_entropy
from plbert.training.objectives.subspace import Subspace


class WordPrediction(Objective):
    name = "word"

    def __init__(self, config: Config, mixture: Mixture, subspace: Subspace | None) -> None:
        super().__init__(config, mixture, subspace)
        self.outputs, self.weight = len(mixture.maps.tokens), config.losses.word

    def longest(self) -> dict[str, int]:
        # A word and its space take two symbols or more, and steps differ a little in size.
        return dict.fromkeys(
            ("candidates", "candidate_offsets"), self._candidates(self.config.batch.phonemes * 9 // 16)
        )

    def _candidates(self, in_batch: int) -> int:
        """The sampled softmax's size: at least twice the batch's own classes, rounded up so that few shapes occur."""
        unit = self.config.batch.word_candidates
        return min(self.outputs, -(-2 * in_batch // unit) * unit)

    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        rows, classes = masked.rows, self.outputs
        present = np.zeros(classes, bool)
        present[masked.step_classes] = True
        in_batch = np.flatnonzero(present)
        size = self._candidates(len(in_batch))
        others = random.choice(np.flatnonzero(~present), size - len(in_batch), replace=False, shuffle=False)
        offsets = np.zeros(size, np.float32)
        offsets[len(in_batch) :] = np.log(max(1, classes - len(in_batch)) / max(1, len(others)))
        return {
            "word_targets": np.where(rows.utterances > 0, (np.cumsum(present) - 1)[rows.classes], IGNORED),
            "candidates": np.concatenate([in_batch, others]),  # the targets are indices into these
            "candidate_offsets": offsets,  # the log of the number of classes that each stands for
        }

    def count(self, batch: Batch) -> int:
        return int((batch["word_targets"] != IGNORED).count_nonzero())

    def summed_loss(self, states: Tensor, head: nn.Linear, batch: Batch) -> Tensor:
        weight = head.weight.index_select(0, batch["candidates"])
        bias = head.bias.index_select(0, batch["candidates"]) + batch["candidate_offsets"]
        logits = F.linear(states, weight.to(states.dtype), bias.to(states.dtype))
        return summed_cross_entropy(logits, batch["word_targets"])
