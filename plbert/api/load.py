"""`load`: a trained encoder with its own text pipeline, for use from Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch

from plbert.config import MAX_SYMBOLS
from plbert.core.errors import InputError
from plbert.core.files import PathLike
from plbert.model.pretrained import Pretrained
from plbert.text.passages import phonemize_texts
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec, pick_spec
from plbert.voice.encoders import fetch_encoder, open_encoder


@dataclass(frozen=True)
class Encoding:
    """`ids` and `hidden_states` have one row for each symbol of `phonemes`, and one more at each end for id 0."""

    phonemes: str
    words: list[dict[str, str | int]]
    ids: torch.Tensor
    hidden_states: torch.Tensor
    word_vectors: torch.Tensor | None = None  # a text branch's, in rows like those; a fine-tune learns to add them


class TextEncoder:
    def __init__(self, source: Pretrained, lang: str | None, g2p: str | None, lexicon: PathLike | None = None) -> None:
        self.model, self.symbols, self._branch = source.model, source.symbols, source.branch
        self._folder, self._specs = source.folder, source.specs
        self._lang, self._g2p, self._lexicon = lang, g2p, lexicon

    @cached_property
    def pipeline(self) -> Pipeline:
        if self._specs:
            spec = pick_spec(self._specs, self._lang, self._folder)
            return Pipeline.restore(spec.with_lexicon(self._lexicon, self.symbols, self._g2p), self._g2p)
        if not self._lang:
            raise InputError(
                f"{self._folder} doesn't say what language it reads. Load it with lang='en-us' or the like."
            )
        spec = TextSpec.create(self._lang, self._g2p or "espeak", long_phones=self.symbols.has_long_phones)
        return Pipeline(spec.spelled_for(self.symbols).with_lexicon(self._lexicon, self.symbols, self._g2p))

    def phonemize(self, text: str | Sequence[str]) -> Any:
        """As `plbert.phonemize`, with this encoder's pipeline and ids. The encoder itself doesn't run."""
        return phonemize_texts(text, self.pipeline, self.symbols)

    def encode(self, text: str) -> Encoding:
        spoken = self.pipeline.line(text)
        return replace(self.encode_phonemes(spoken.phonemes), words=spoken.as_json()["words"])

    @torch.no_grad()
    def encode_phonemes(self, phonemes: str) -> Encoding:
        ids = torch.tensor([0, *self.symbols.encode(phonemes), 0], device=next(self.model.parameters()).device)
        if len(ids) - 2 > MAX_SYMBOLS:
            raise InputError(f"That is {len(ids) - 2} symbols, and the encoder takes {MAX_SYMBOLS}. Split the text.")
        batch = ids[None], torch.ones_like(ids)[None]
        return Encoding(
            phonemes, [], ids, self.model(*batch)[0], self._branch.module(*batch)[0] if self._branch else None
        )


def load(
    path: PathLike, lang: str | None = None, g2p: str | None = None, lexicon: PathLike | None = None
) -> TextEncoder:
    """Opens a run, a checkpoint, an export, an original `PLBERT_dir`, an ALBERT folder or a TTS checkpoint.

    `lang` is for a model of several languages, or a folder that plbert did not write.
    `g2p` allows the `module:function` that a corpus was made with. `lexicon` adds words to the voice's own.
    """
    return TextEncoder(open_encoder(fetch_encoder(str(path))), lang, g2p, lexicon)
