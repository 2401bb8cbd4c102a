"""Each state says which symbol it is of, by a fixed code, and says nothing that no objective asks for."""

import numpy as np
import torch
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.objectives.base import Objective
from plbert.training.objectives.layout import Slot


class SymbolCode(Objective):
    name = "symbol"

    def __init__(self, config: Config, mixture: Mixture) -> None:
        super().__init__(config, mixture)
        self.weight, self._slot, count = config.losses.symbol, Slot(config, self.name), len(mixture.maps.symbols)
        fits = count <= self._slot.size
        codes = (
            np.eye(count, self._slot.size) if fits else np.random.default_rng(0).normal(size=(count, self._slot.size))
        )
        self._codes = torch.from_numpy(codes / np.linalg.norm(codes, axis=1, keepdims=True)).float()

    @classmethod
    def is_on(cls, config: Config) -> bool:
        return config.losses.symbol > 0

    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        return {"coded": masked.visible | masked.strays}

    def count(self, batch: Batch) -> int:
        return int(batch["coded"].count_nonzero())

    def summed_loss(self, states: Tensor, head: nn.Linear | None, batch: Batch) -> Tensor:
        self._codes = self._codes.to(states.device)
        errors = self._slot.squared_errors(states, self._codes[batch["inputs"].flatten()])
        return (errors * batch["coded"].flatten()).sum()
