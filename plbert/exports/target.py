"""What an export target is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from plbert.config import MAX_POSITIONS
from plbert.core.errors import PlbertError
from plbert.corpus.store import Corpus
from plbert.exports.finetune import Finetune
from plbert.exports.training_data import TrainingData
from plbert.model.pretrained import Pretrained
from plbert.text.pipeline import Pipeline
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.voice import Voice

# Ids and their attention mask to hidden states, followed by any text branch's word vectors.
Forward = Callable[[Tensor, Tensor], Tensor]

_TOLERANCE = 1e-3  # of the states' size: rounding stays far below it, and any wrong tensor far above


@dataclass(frozen=True)
class ExportJob:
    pretrained: Pretrained
    out: Path
    sentences: Sequence[str] = ()  # real phonemes, for the check
    voice: Voice | None = None  # that the encoder is in
    finetune: Finetune | None = None
    training_data: TrainingData = field(default_factory=TrainingData)
    small: bool = True  # a runtime's graph stores the voice in 8 bits
    words: Corpus | None = None  # whose words a runtime without a G2P is given
    pipeline: Pipeline | None = None  # which reads them


class Target(ABC):
    name: str  # as `--to` takes it
    takes_tts_checkpoint = False
    is_for_a_runtime = False
    is_shared = False  # so it has a model card, and its record names no private file

    def __init__(self, job: ExportJob) -> None:
        self.job = job
        self.pretrained = job.pretrained

    @classmethod
    def reads(cls, pretrained: Pretrained) -> bool:
        """Whether the target's pretrained voice reads the encoder's ids as the same sounds."""
        return True

    @classmethod  # noqa: B027 (most targets take no voice)
    def check_fits(cls, checkpoint: TtsCheckpoint | None) -> None:
        """Refuses, before any work, what this target can't be made from."""

    @classmethod  # noqa: B027 (most do)
    def check_takes_branch(cls) -> None:
        """Refuses a text branch, if the target's files can't hold one."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Writes into a draft, which becomes `job.out` once it has been checked."""

    @property
    def patched_checkpoint(self) -> Path | None:
        """Where the copy of the voice's checkpoint will be."""
        return None

    def instructions(self) -> list[str]:
        return []

    def usage(self) -> str:
        """A section for the model card."""
        return ""

    @abstractmethod
    def check(self, folder: Path) -> float:
        """Loads the draft back, and refuses it unless it agrees with ours. Returns how far it is off."""


class EncoderTarget(Target):
    """A target whose files give the encoder's hidden states."""

    @abstractmethod
    def load_back(self, folder: Path) -> list[Forward]:
        """Each model in the folder, loaded as the program that it is meant for would load it."""

    @torch.no_grad()
    def check(self, folder: Path) -> float:
        """The largest difference in fp32 from our own encoder, on random ids and on real sentences, with padding."""
        random, largest, models = torch.Generator().manual_seed(0), 0.0, self.load_back(folder)
        batches = [
            [torch.randint(len(self.pretrained.symbols), (length,), generator=random) for length in lengths]
            for lengths in ([3], [40, 17, 5], [MAX_POSITIONS])
        ]
        sentences = [torch.tensor(self.pretrained.symbols.bounded_ids(text)) for text in self.job.sentences]
        for rows in filter(None, [*batches, sentences]):
            ids = pad_sequence(rows, batch_first=True)
            mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
            ours = self.pretrained.model(ids, mask)
            if self.pretrained.branch:
                ours = torch.cat([ours, self.pretrained.branch.module(ids, mask)], dim=-1)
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
