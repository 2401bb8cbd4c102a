"""What an objective must provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.objectives.subspace import Claim, Subspace

IGNORED = -100


class Objective(ABC):
    name: str  # its loss is logged as `<name>_loss`, and its head is saved as `<name>_head`
    outputs: int = 0  # of its linear head, if it has one
    weight: float = 1

    def __init__(self, config: Config, mixture: Mixture, subspace: Subspace | None) -> None:
        self.config, self.mixture, self.subspace = config, mixture, subspace

    @classmethod
    def is_on(cls, config: Config) -> bool:
        return True

    @classmethod
    def claim(cls, config: Config) -> Claim | None:
        """The part of the hidden state that it is regressed onto, if it has no head. That becomes its `subspace`."""
        return None

    def after_masking(self, masked: MaskedRows, random: np.random.Generator) -> MaskedRows:
        return masked

    @property
    def teachers(self) -> dict[str, str]:
        """Fingerprints of the models that its targets come from. A resume is refused if they change."""
        return {}

    def constants(self) -> nn.Module | None:
        """A module of fixed tensors, such as PCA axes, that is saved with the weights but not trained."""
        return None

    def fit_constants(self, constants: nn.Module, earlier: Mapping[str, Tensor]) -> None:  # noqa: B027
        """Fills them in for a new run. `earlier` are those of the run that it starts from, with the same teacher."""

    def longest(self) -> dict[str, int]:
        """The greatest length of each batch tensor that is shared by all rows, such as the sampled word classes."""
        return {}

    @abstractmethod
    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        """Its part of the batch, for one process's rows. This runs on the host.

        All randomness must come from `random`, and every process must draw the same from it.
        """

    @abstractmethod
    def count(self, batch: Batch) -> int:
        """The number of targets, by which the step divides the summed loss."""

    @abstractmethod
    def summed_loss(self, states: Tensor, head: Any, batch: Batch) -> Tensor:
        """`states` is (rows * width, hidden). This runs on the device, and must never wait for it."""


def summed_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return F.cross_entropy(logits.float(), targets.flatten(), ignore_index=IGNORED, reduction="sum")
