"""What an export target is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from plbert.config import MAX_POSITIONS
from plbert.errors import PlbertError
from plbert.exports.finetune import Finetune
from plbert.exports.handoff import HandOff
from plbert.formats.voice import Voice
from plbert.model.pretrained import Pretrained

# Ids and their attention mask to hidden states, followed by any text branch's word vectors.
Forward = Callable[[Tensor, Tensor], Tensor]

_TOLERANCE = 1e-3  # of the states' size: rounding stays far below it, and any wrong tensor far above


@dataclass(frozen=True)
class ExportJob:
    source: Pretrained
    out: Path
    sentences: Sequence[str] = ()  # real phonemes, for the check
    handoff: HandOff | None = None
    finetune: Finetune | None = None


class Target(ABC):
    takes_tts_checkpoint = False
    has_model_card = False

    def __init__(self, job: ExportJob) -> None:
        self.job, self.source = job, job.source

    @classmethod  # noqa: B027 (most targets take any encoder)
    def check_fits(cls, source: Pretrained, voice: Voice | None) -> None:
        """Refuses, before any work, what this target can't be made from."""

    @classmethod  # noqa: B027 (most do)
    def check_takes_branch(cls) -> None:
        """Refuses a text branch, if the target's files can't hold one."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Writes into a draft, which becomes `job.out` once it has been checked."""

    @abstractmethod
    def load_back(self, folder: Path) -> list[Forward]:
        """Each model in the folder, loaded as the program that it is meant for would load it."""

    @property
    def patched_checkpoint(self) -> Path | None:
        """Where the copy of the voice's checkpoint will be."""
        return None

    def instructions(self) -> list[str]:
        return []

    @torch.no_grad()
    def check(self, folder: Path) -> float:
        """The largest difference in fp32 from our own encoder, on random ids and on real sentences, with padding."""
        random, largest, models = torch.Generator().manual_seed(0), 0.0, self.load_back(folder)
        batches = [
            [torch.randint(len(self.source.symbols), (length,), generator=random) for length in lengths]
            for lengths in ([3], [40, 17, 5], [MAX_POSITIONS])
        ]
        sentences = [torch.tensor([0, *self.source.symbols.known(text).values(), 0]) for text in self.job.sentences]
        for rows in filter(None, [*batches, sentences]):
            ids, mask = (pad_sequence(each, batch_first=True) for each in (rows, [*map(torch.ones_like, rows)]))
            ours = self.source.model(ids, mask)
            ours = torch.cat([ours, branch.module(ids, mask)], dim=-1) if (branch := self.source.branch) else ours
            for model in models:
                difference = float((ours - model(ids, mask))[mask > 0].abs().max())
                if not difference <= _TOLERANCE * float(ours[mask > 0].abs().max()):
                    raise PlbertError(
                        f"Loaded back, the export's hidden states are off by {difference:.2g}. It was discarded."
                    )
                largest = max(largest, difference)
        return largest


def albert_forward(model: torch.nn.Module) -> Forward:
    model.eval()
    return lambda ids, mask: model(ids, attention_mask=mask).last_hidden_state
