"""The encoder with its heads and their losses: masked phonemes, each phoneme's word, and a teacher's vector for it."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.config import Config, Shape
from plbert.maps import Maps
from plbert.model.encoder import Encoder, cast

IGNORED = -100
TEACHER_SCALE = 32  # whitened vectors are kept as 8-bit multiples of its inverse


class Batch(NamedTuple):
    """Rows of packed utterances, and the word classes that compete in this step's softmax."""

    inputs: Tensor
    utterances: Tensor  # the number of the utterance at each place; 0 is padding
    positions: Tensor
    phoneme_targets: Tensor  # IGNORED except in the chosen words
    word_targets: Tensor  # indices into `candidates`; IGNORED in padding
    teacher_targets: Tensor  # one vector a place; zeros where there is no target
    candidates: Tensor
    candidate_offsets: Tensor  # log of the number of classes that each candidate stands for

    def rows(self, start: int, stop: int) -> "Batch":
        """An empty range gives one row without targets, since every process must take part in every pass."""
        if stop > start:
            return Batch(*[field[start:stop] for field in self[:-2]] + [self.candidates, self.candidate_offsets])
        ignored = torch.full_like(self.inputs[:1], IGNORED)
        zeros = torch.zeros_like(self.teacher_targets[:1])
        return self.rows(0, 1)._replace(phoneme_targets=ignored, word_targets=ignored, teacher_targets=zeros)

    def counts(self) -> tuple[int, ...]:
        """The targets of each loss."""
        present = self.phoneme_targets != IGNORED, self.word_targets != IGNORED, self.teacher_targets.any(-1)
        return tuple(int(places.count_nonzero()) for places in present)

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(field.to(device, non_blocking=device.type == "cuda") for field in self))


class PLBert(nn.Module):
    def __init__(self, shape: Shape, symbols: int, classes: int, teacher_size: int = 0) -> None:
        super().__init__()
        self.encoder = Encoder(shape, symbols)
        self.phoneme_head = nn.Linear(shape.hidden, symbols)
        self.word_head = nn.Linear(shape.hidden, classes)
        self.teacher_head = nn.Linear(shape.hidden, teacher_size) if teacher_size else None

    @classmethod
    def for_maps(cls, config: Config, maps: Maps) -> "PLBert":
        return cls(config.model, len(maps.symbols), len(maps.tokens), config.teacher.head_size)

    def forward(self, batch: Batch, dtype: torch.dtype = torch.float32) -> Tensor:
        """The phoneme, word and teacher losses, each summed: the caller divides by the whole step's counts."""
        hidden = self.encoder(batch.inputs, batch.utterances, batch.positions, dtype).flatten(0, 1)
        phonemes = F.linear(hidden, *cast(self.phoneme_head, dtype))
        weight = self.word_head.weight.index_select(0, batch.candidates)
        bias = self.word_head.bias.index_select(0, batch.candidates) + batch.candidate_offsets
        words = F.linear(hidden, weight.to(dtype), bias.to(dtype))
        losses = _summed_loss(phonemes, batch.phoneme_targets), _summed_loss(words, batch.word_targets)
        return torch.stack([*losses, self._teacher_loss(hidden, batch.teacher_targets.flatten(0, 1))])

    def _teacher_loss(self, hidden: Tensor, targets: Tensor) -> Tensor:
        """The squared error. Targets are whitened, so guessing their mean gives 1 a place."""
        if self.teacher_head is None:
            return hidden.new_zeros((), dtype=torch.float32)
        errors = F.linear(hidden, *cast(self.teacher_head, hidden.dtype)).float() - targets / TEACHER_SCALE
        return (errors.square().mean(-1) * (targets != 0).any(-1)).sum()


def _summed_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return F.cross_entropy(logits.float(), targets.flatten(), ignore_index=IGNORED, reduction="sum")
