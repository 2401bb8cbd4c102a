"""Regresses each hidden state onto a fixed code for its symbol, and unused dimensions onto zero."""

import numpy as np
import torch
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.batches.rare_symbols import inject_rare_symbols, injection_chances
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.objectives.base import Objective
from plbert.training.objectives.subspace import REMAINDER, Claim, Subspace


class SymbolCode(Objective):
    name = "symbol"

    def __init__(self, config: Config, mixture: Mixture, subspace: Subspace | None) -> None:
        super().__init__(config, mixture, subspace)
        assert self.subspace
        self.weight, count = config.losses.symbol, len(mixture.maps.symbols)
        self._chances = injection_chances(mixture.maps.symbols, mixture.frequencies(config.mix)[0])
        if count <= self.subspace.size:
            codes = np.eye(count, self.subspace.size)
        else:
            codes = np.random.default_rng(0).normal(size=(count, self.subspace.size))
        self._codes = torch.from_numpy(codes / np.linalg.norm(codes, axis=1, keepdims=True)).float()

    @classmethod
    def is_on(cls, config: Config) -> bool:
        return config.losses.symbol > 0

    @classmethod
    def claim(cls, config: Config) -> Claim | None:
        return REMAINDER

    def after_masking(self, masked: MaskedRows, random: np.random.Generator) -> MaskedRows:
        rate = self.config.masking.stray_rate
        return inject_rare_symbols(masked, rate, self._chances, random) if rate else masked

    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        return {"coded": masked.visible | masked.injected}

    def count(self, batch: Batch) -> int:
        return int(batch["coded"].count_nonzero())

    def summed_loss(self, states: Tensor, head: nn.Linear | None, batch: Batch) -> Tensor:
        assert self.subspace
        self._codes = self._codes.to(states.device)
        errors = self.subspace.squared_errors(states, self._codes[batch["inputs"].flatten()])
        return (errors * batch["coded"].flatten()).sum()
