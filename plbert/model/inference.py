"""A trained encoder's states for many utterances."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from plbert.core.console import progress
from plbert.maps import SymbolTable
from plbert.model.devices import compute_dtype
from plbert.model.encoder import Encoder
from plbert.text.pipeline import Pipeline

if TYPE_CHECKING:
    from plbert.branch.branch import BranchedEncoder

_BATCH_ROWS, _WIDTH_STEP = 16, 16


class Reader(Protocol):
    """An encoder together with its text pipeline and symbol table."""

    model: "Encoder | BranchedEncoder"
    symbols: SymbolTable

    @property
    def pipeline(self) -> Pipeline: ...


def hidden_states(
    encoder: "Encoder | BranchedEncoder", utterances: Sequence[Sequence[int]], title: str
) -> list[Tensor]:
    """For each utterance a row for each id, on the CPU, in the precision that they were computed in."""
    return [states for _, states in sorted(each_utterance(encoder, utterances, title), key=lambda pair: pair[0])]


@torch.no_grad()
def each_utterance(
    encoder: "Encoder | BranchedEncoder", utterances: Sequence[Sequence[int]], title: str
) -> Iterator[tuple[int, Tensor]]:
    """Each utterance's index with its states, the shortest first."""
    device = next(encoder.parameters()).device
    order = sorted(range(len(utterances)), key=lambda index: len(utterances[index]))
    done, total = 0, sum(map(len, utterances))
    with progress(title) as update:
        for start in range(0, len(order), _BATCH_ROWS):
            batch = order[start : start + _BATCH_ROWS]
            lengths = [len(utterances[index]) for index in batch]
            ids = pad_sequence([torch.tensor(utterances[index]) for index in batch], batch_first=True)
            ids = F.pad(ids, (0, -ids.shape[1] % _WIDTH_STEP))  # few shapes
            real = torch.arange(ids.shape[1]) < torch.tensor(lengths)[:, None]
            states = encoder.features(ids.to(device), real.to(device), compute_dtype("auto", device)).cpu()
            yield from ((index, row[:length]) for index, row, length in zip(batch, states, lengths, strict=True))
            done += sum(lengths)
            update(done / total, f"{start + len(batch):,} sentences")
