"""A trained encoder in memory, whichever kind of folder it was read from."""

from dataclasses import dataclass, field
from pathlib import Path

from plbert.config import Shape
from plbert.corpus.manifest import CorpusIdentity
from plbert.corpus.mixture import Mixture
from plbert.maps import SymbolTable
from plbert.model.branched import Branch, BranchedEncoder
from plbert.model.encoder import Encoder, Pair
from plbert.model.weights import weights_sha256
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Export
from plbert.runs.locate import Folder


@dataclass(frozen=True)
class Pretrained:
    origin: Folder
    encoder: Encoder
    symbols: SymbolTable
    step: int = 0
    phoneme_head: Pair | None = None
    word_head: Pair | None = None
    word_classes: dict[str, int] = field(default_factory=dict)  # rows of `word_head`, where they are known
    planned_layers: int = 0  # an unfinished run may not have grown to them yet
    is_voice: bool = False  # it was read from a TTS model, whose other layers depend on it
    branch: Branch | None = None
    adopted: Mixture | None = None  # the corpora whose pipelines someone else's encoder was given

    @property
    def folder(self) -> Path:
        return self.origin.path

    @property
    def corpora(self) -> dict[str, CorpusIdentity]:
        """What it was trained on, where that is known."""
        if self.adopted:
            return self.adopted.identities
        if isinstance(self.origin, Export):
            return self.origin.record.corpora
        return self.origin.state.corpora if isinstance(self.origin, Checkpoint) else {}

    @property
    def model(self) -> Encoder | BranchedEncoder:
        """From ids and their attention mask to the states that a voice gets."""
        return BranchedEncoder(self.encoder, self.branch) if self.branch else self.encoder

    @property
    def full_shape(self) -> Shape:
        return self.encoder.shape.model_copy(update={"layers": max(self.planned_layers, self.encoder.shape.layers)})

    @property
    def sha256(self) -> str:
        return weights_sha256(self.encoder.state_dict())
