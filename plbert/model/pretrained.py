"""A trained encoder in memory, whichever kind of folder it was read from."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from plbert.config import Shape
from plbert.core.errors import MismatchError
from plbert.core.files import PathLike
from plbert.corpus.manifest import CorpusIdentity
from plbert.corpus.mixture import Mixture
from plbert.maps import SymbolTable
from plbert.maps.symbols import is_placeholder
from plbert.model.encoder import Encoder, Pair
from plbert.model.weights import weights_sha256
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Export
from plbert.runs.locate import Folder
from plbert.text.spec import TextSpec, load_specs, pick_spec

if TYPE_CHECKING:
    from plbert.branch.branch import Branch, BranchedEncoder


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
    voice_file: Path | None = None  # the checkpoint of that TTS model
    branch: "Branch | None" = None
    own_specs: dict[str, TextSpec] | None = None  # pipelines in place of those in its folder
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
    def model(self) -> "Encoder | BranchedEncoder":
        """From ids and their attention mask to the states that a voice gets."""
        return self.branch.around(self.encoder) if self.branch else self.encoder

    @property
    def full_shape(self) -> Shape:
        return self.encoder.shape.model_copy(update={"layers": max(self.planned_layers, self.encoder.shape.layers)})

    @property
    def sha256(self) -> str:
        return weights_sha256(self.encoder.state_dict())

    @property
    def specs(self) -> dict[str, TextSpec]:
        """Its pipelines, by name."""
        return self.own_specs or load_specs(self.folder)

    def text_spec(self, lang: str | None) -> TextSpec:
        return pick_spec(self.specs, lang, self.folder)

    def with_lexicon(self, file: PathLike | None, lang: str | None, g2p: str | None) -> Self:
        if not file:
            return self
        old = self.text_spec(lang)
        new = old.with_lexicon(file, self.symbols, g2p)
        return replace(self, own_specs={name: new if spec == old else spec for name, spec in self.specs.items()})

    def reading(self, mixture: Mixture) -> Self:
        """Checks that the corpora use its symbols. An encoder from elsewhere adopts their table and pipelines."""
        table, is_foreign = mixture.maps.symbols, not self.corpora
        used = {index for corpus in mixture.corpora.values() for index in corpus.frequencies()[0].nonzero()[0].tolist()}
        for index in sorted(used):
            symbol = table.symbols[index]
            held = "".join(self.symbols.symbols[index : index + 1])
            is_free = is_placeholder(held) or self.symbols.is_stock
            is_new_sound = is_foreign and is_free and symbol not in self.symbols.ids
            if len(table) != len(self.symbols) or not (symbol == held or is_new_sound):
                raise MismatchError(
                    [f"{mixture} writes {symbol!r} as id {index} of {len(table)}, where this encoder has {held!r}."],
                    "Build the corpus with the encoder's symbols: --voice for a voice's, or --maps-from for a run's.",
                )
        specs = {name: corpus.text for name, corpus in mixture.originals.items()}
        return replace(self, symbols=table, own_specs=specs, adopted=mixture) if is_foreign else self
