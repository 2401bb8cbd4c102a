"""A `Voice`: a pipeline, its symbols, an encoder, a synthesiser and styles. Every format is written from one."""

from dataclasses import dataclass, field
from functools import cached_property

import torch

from plbert.model.pretrained import Pretrained
from plbert.model.weights import weights_sha256
from plbert.original.albert import albert_weights
from plbert.runs.folders import Adaptation
from plbert.runtime.styles import Styles
from plbert.voice.bridge import BridgeScores
from plbert.voice.checkpoint import Tensors, TtsCheckpoint


@dataclass(frozen=True)
class Voice:
    encoder: Pretrained  # with the symbols and the pipelines
    checkpoint: TtsCheckpoint  # the synthesiser, and the encoder that it was trained with
    styles: Styles = field(default_factory=dict)  # those that suit it, where they are known
    stock: str | None = None  # the name or the path of the voice that it all began from
    is_tuned: bool = False  # it has learned from recordings, so only its own styles suit it
    adaptations: tuple[Adaptation, ...] = ()
    bridge: BridgeScores | None = None

    @property
    def whole(self) -> TtsCheckpoint:
        """The checkpoint with our encoder in it."""
        return self.checkpoint.with_parts(bert=encoder_tensors(self.encoder))

    @cached_property
    def sha256(self) -> str:
        tensors = {f"{part}.{name}": tensor for part, own in self.whole.parts.items() for name, tensor in own.items()}
        return weights_sha256(tensors | {name: torch.tensor(vectors) for name, vectors in self.styles.items()})


def encoder_tensors(encoder: Pretrained) -> Tensors:
    """As a checkpoint's `bert` has them."""
    return albert_weights(encoder.encoder) | (encoder.branch.state if encoder.branch else {})
