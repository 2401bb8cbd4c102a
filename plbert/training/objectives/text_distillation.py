"""Each symbol predicts a text model's vector for its word: in a reserved subspace, or else through a head."""

from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.batches.rows import Rows
from plbert.batches.unpunctuated import unpunctuate
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.distillation.store import SCALE, VectorStore
from plbert.model.encoder import cast
from plbert.training.objectives.base import Objective
from plbert.training.objectives.subspace import Claim, Subspace


class TextDistillation(Objective):
    name = "teacher"

    def __init__(self, config: Config, mixture: Mixture, subspace: Subspace | None) -> None:
        super().__init__(config, mixture, subspace)
        self._size = config.teacher.taught_dimensions
        self.outputs, self.weight = 0 if self.subspace else self._size, config.teacher.weight
        self._stores = {name: VectorStore(corpus, config.teacher) for name, corpus in mixture.corpora.items()}
        self.annotator = lambda corpus, block: self._stores[corpus].block(block)[:, : self._size]

    @classmethod
    def is_on(cls, config: Config) -> bool:
        return config.teacher.model is not None

    @classmethod
    def claim(cls, config: Config) -> Claim | None:
        return Claim(order=1, energy=0.4, size=config.teacher.taught_dimensions) if config.losses.symbol else None

    def before_masking(self, rows: Rows, random: np.random.Generator) -> Rows:
        share = self.config.teacher.unpunctuated
        return unpunctuate(rows, share, self.mixture.maps.symbols.ids[" "], random) if share else rows

    def held_out_annotations(self, corpus: str) -> dict[str, np.ndarray] | None:
        vectors = self._stores[corpus].held_out()
        return None if vectors is None else {self.name: vectors[:, : self._size]}

    @property
    def teachers(self) -> dict[str, str]:
        return {name: store.record.fingerprint for name, store in self._stores.items()}

    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        targets = {"teacher_targets": masked.rows.annotations[self.name]}
        return targets | ({"visible": masked.visible} if self.subspace else {})

    def count(self, batch: Batch) -> int:
        return int(
            batch["visible"].count_nonzero() if self.subspace else batch["teacher_targets"].any(-1).count_nonzero()
        )

    def summed_loss(self, states: Tensor, head: Any, batch: Batch) -> Tensor:
        """The squared error. Targets are whitened, so guessing their mean gives 1 at each position."""
        targets = batch["teacher_targets"].flatten(0, 1)
        if self.subspace:  # between words the target is zero
            errors = self.subspace.squared_errors(states, targets / (SCALE * self._size**0.5))
            return (errors * batch["visible"].flatten()).sum()
        errors = F.linear(states, *cast(head, states.dtype)).float() - targets / SCALE
        return (errors.square().mean(-1) * (targets != 0).any(-1)).sum()
