"""The model with its objectives. DDP and FSDP need the heads and losses inside one forward pass."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.model.heads import PLBert
from plbert.training.objectives import objectives_of
from plbert.training.objectives.base import Objective


class PretrainingModel(PLBert):
    def __init__(self, config: Config, mixture: Mixture, objectives: Sequence[Objective] | None = None) -> None:
        objectives = objectives or objectives_of(config, mixture)
        heads = {objective.name: objective.outputs for objective in objectives if objective.outputs}
        super().__init__(config.model, len(mixture.maps.symbols), heads)
        constants = {objective.name: objective.constants() for objective in objectives}
        self.constants = nn.ModuleDict({name: module for name, module in constants.items() if module})
        self.objectives = objectives

    def forward(
        self, batch: Batch, dtype: torch.dtype = torch.float32, only: Sequence[Objective] = ()
    ) -> dict[str, Tensor]:
        """Each objective's loss, summed: the caller divides by the whole step's counts."""
        states = self.encoder(batch["inputs"], batch["utterances"], batch["positions"], dtype).flatten(0, 1)
        return {
            objective.name: objective.summed_loss(states, self._part_of(objective.name), batch)
            for objective in only or self.objectives
        }

    @torch.no_grad()
    def check_loss(self, batch: Batch) -> float:
        """The loss that a checkpoint records, and that its weights must give again when they are loaded."""
        losses = self(batch.to(self.word_head.weight.device))
        return float(sum(losses.values())) / batch["inputs"].numel()

    def _part_of(self, objective: str) -> nn.Module | None:
        return getattr(self, f"{objective}_head", None) or getattr(self.constants, objective, None)
