"""Puts our encoder into a trained voice: as wide as the voice needs it, and bridged to the layers that follow."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from torch import Tensor

from plbert.console import say, warn
from plbert.corpus.manifest import only_language
from plbert.corpus.mixture import Mixture
from plbert.errors import InputError
from plbert.exports.bridge import Kept, fit_bridge
from plbert.formats.albert import albert_weights
from plbert.formats.durations import DurationPredictor
from plbert.formats.voice import WRAPPER, Voice, settings_of
from plbert.model.encoder import Pair
from plbert.model.pretrained import Pretrained
from plbert.model.widening import widen, wider_shape
from plbert.speech.tts_list import read_list
from plbert.text.spelling import spelling_between


@dataclass(frozen=True)
class HandOff:
    voice: Voice
    source: Pretrained  # widened, where it had to be
    bridge: Pair | None = None
    kept: Kept | None = None

    @property
    def parts(self) -> dict[str, Any]:
        """The voice's, with ours in place. Keys are wrapped as the voice's are, or its loader would take none."""

        def wrapped(name: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
            prefix = WRAPPER * any(key.startswith(WRAPPER) for key in self.voice.parts[name])
            return {prefix + key: tensor for key, tensor in tensors.items()}

        parts = self.voice.parts | {"bert": wrapped("bert", albert_weights(self.source.encoder))}
        if self.bridge:
            weight, bias = self.bridge
            parts["bert_encoder"] = wrapped("bert_encoder", {"weight": weight.contiguous(), "bias": bias})
        return parts


def hand_off(source: Pretrained, voice: Voice, texts: Iterable[str] | None) -> HandOff:
    """`texts` are phonemes to fit the bridge on; None asks for the plain swap."""
    wide = _widened(source, voice)
    if (rows := len(voice.part("text_encoder").get("embedding.weight", ()))) not in (0, len(source.symbols)):
        warn(f"the text encoder of {voice.path.name} has {rows} symbols and ours {len(source.symbols)}: resize it too.")
    if texts is None:
        return HandOff(voice, wide)
    theirs = voice.encoder(source.symbols)
    if theirs.sha256 == source.sha256:  # the voice's own encoder needs no bridge
        return HandOff(voice, wide)
    spelling = spelling_between(source.symbols, theirs.symbols, only_language(source.corpora.values()) or "")
    predictor = DurationPredictor.of(voice.part("predictor"))
    if not (fitted := fit_bridge(source, theirs, voice.projection, texts, spelling, predictor)):
        warn(
            "there is too little text to fit a bridge on, so the encoder is only swapped in, and the voice must learn "
            "its prosody again. Give --data or --tts-list."
        )
        return HandOff(voice, wide)
    return HandOff(voice, wide, *fitted)


def _widened(source: Pretrained, voice: Voice) -> Pretrained:
    shape, hidden = source.encoder.shape, voice.projection[0].shape[1]
    if hidden % shape.hidden:
        raise InputError(
            f"{voice.path} was built on an encoder of hidden size {hidden}, and this one has {shape.hidden}. Only a "
            f"size that divides {hidden} can be widened to it. Train with --config small or --config base."
        )
    if source.branch:  # its loader repeats the states, which is far quicker than a wide encoder
        return replace(source, branch=replace(source.branch, width=hidden))
    if hidden == shape.hidden:
        return source
    say(f"Widening the encoder from {shape.hidden} to {hidden}, which leaves its states as they are.")
    ffn = settings_of(voice.part("bert")).get("intermediate_size", 0)
    return replace(source, encoder=widen(source.encoder, wider_shape(shape, hidden, ffn)))


def sample_phonemes(tts_list: Path | None, mixture: Mixture | None) -> Iterator[str]:
    """First what the voice will be fine-tuned on, and then the corpora's sentences in turn, held-out ones first."""
    chance = random.Random(0)
    listed = [row.text for row in read_list(tts_list)] if tts_list else []
    yield from chance.sample(listed, len(listed))
    for split in ("validation", "train"):
        blocks = [[*getattr(corpus, split).utterances([0])] for corpus in (mixture.corpora.values() if mixture else ())]
        for rows in zip_longest(*(chance.sample(block, len(block)) for block in blocks)):
            yield from (row.phonemes for row in rows if row)
