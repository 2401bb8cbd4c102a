"""Puts our encoder into a trained voice: as wide as the voice needs it, and bridged to the layers that follow."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from plbert.core.console import tell, warn
from plbert.core.errors import InputError
from plbert.corpus.manifest import only_language
from plbert.corpus.mixture import Mixture
from plbert.model.pretrained import Pretrained
from plbert.model.widening import widen, wider_shape
from plbert.original.albert import albert_name
from plbert.text.spelling import spelling_between
from plbert.voice.bridge import fit_bridge
from plbert.voice.checkpoint import TtsCheckpoint, settings_of
from plbert.voice.voice import Voice


def hand_off(voice: Voice, texts: Iterable[str] | None) -> Voice:
    """`texts` are phonemes to fit the bridge on; None asks for the plain swap."""
    encoder, checkpoint = voice.encoder, voice.checkpoint
    swapped = replace(voice, encoder=_widened(encoder, checkpoint))
    rows = len(checkpoint.parts.get("text_encoder", {}).get("embedding.weight", ()))
    if rows not in (0, len(encoder.symbols)):
        warn(
            f"the text encoder of {checkpoint.path.name} has {rows} symbols and ours {len(encoder.symbols)}."
            " Resize it too."
        )
    if texts is None or _holds(checkpoint, encoder):
        return swapped
    theirs = checkpoint.encoder(encoder.symbols)
    spelling = spelling_between(encoder.symbols, theirs.symbols, only_language(encoder.corpora.values()) or "")
    try:
        predictor = checkpoint.predictor()
    except InputError:
        tell(f"The duration predictor of {checkpoint.path.name} has another design, so the bridge is not tuned to it.")
        predictor = None
    fitted = fit_bridge(encoder, theirs, checkpoint.bert_encoder, texts, spelling, predictor)
    if not fitted:
        warn(
            "there is too little text to fit a bridge on, so the encoder is only swapped in, and the voice must learn "
            "its prosody again. Give --data or --tts-list."
        )
        return swapped
    (weight, bias), scores = fitted
    return replace(
        swapped,
        checkpoint=checkpoint.with_parts(bert_encoder={"weight": weight.contiguous(), "bias": bias}),
        bridge=scores,
    )


def _holds(checkpoint: TtsCheckpoint, pretrained: Pretrained) -> bool:
    """Whether this is the voice's own encoder, which needs no bridge."""
    theirs = checkpoint.parts["bert"]
    for name, tensor in pretrained.encoder.state_dict().items():
        saved = theirs.get(albert_name(name))
        if saved is None or saved.shape != tensor.shape or not saved.float().equal(tensor.cpu()):
            return False
    return True


def _widened(pretrained: Pretrained, checkpoint: TtsCheckpoint) -> Pretrained:
    shape, hidden = pretrained.encoder.shape, checkpoint.bert_encoder[0].shape[1]
    if hidden % shape.hidden:
        raise InputError(
            f"{checkpoint.path} has an encoder of hidden size {hidden}, and this one has {shape.hidden}. Only a "
            f"size that divides {hidden} can be widened to it. Train with --config small or --config base."
        )
    if pretrained.branch:  # its loader repeats the states, which is far quicker than a wide encoder
        return replace(pretrained, branch=pretrained.branch.widened(hidden))
    if hidden == shape.hidden:
        return pretrained
    tell(f"Widening the encoder from {shape.hidden} to {hidden}, which leaves its states as they are.")
    ffn = settings_of(checkpoint.parts["bert"]).get("intermediate_size", 0)
    return replace(pretrained, encoder=widen(pretrained.encoder, wider_shape(shape, hidden, ffn)))


def sample_phonemes(listed: Sequence[str], mixture: Mixture | None) -> Iterator[str]:
    """First what the voice will be fine-tuned on, and then the corpora's sentences in turn, held-out ones first."""
    chance = random.Random(0)
    yield from chance.sample(listed, len(listed))
    for split in ("validation", "train"):
        blocks = [[*getattr(corpus, split).utterances([0])] for corpus in (mixture.corpora.values() if mixture else ())]
        for rows in zip_longest(*(chance.sample(block, len(block)) for block in blocks)):
            yield from (row.phonemes for row in rows if row)
