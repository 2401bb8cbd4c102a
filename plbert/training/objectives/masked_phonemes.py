"""The masked language model loss: predicts the phonemes of the words that were chosen for masking."""

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.model.encoder import cast
from plbert.training.objectives.base import IGNORED, Objective, summed_cross_entropy
from plbert.training.objectives.subspace import Subspace


class MaskedPhonemes(Objective):
    name = "phoneme"

    def __init__(self, config: Config, mixture: Mixture, subspace: Subspace | None) -> None:
        super().__init__(config, mixture, subspace)
        self.outputs, self.weight = len(mixture.maps.symbols), config.losses.phoneme

    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        return {"phoneme_targets": np.where(masked.chosen, masked.rows.ids, IGNORED)}

    def count(self, batch: Batch) -> int:
        return int((batch["phoneme_targets"] != IGNORED).count_nonzero())

    def summed_loss(self, states: Tensor, head: nn.Linear, batch: Batch) -> Tensor:
        return summed_cross_entropy(F.linear(states, *cast(head, states.dtype)), batch["phoneme_targets"])
