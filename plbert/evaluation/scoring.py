"""What was predicted at each held-out phoneme, by the model or by frequency alone, with the paper's exact losses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F

from plbert.batches.masking import MaskedRows
from plbert.maps import Maps
from plbert.maps.symbols import PUNCTUATION
from plbert.maps.tokens import UNKNOWN
from plbert.model.encoder import cast
from plbert.model.heads import PLBert

TOP = 5


@dataclass(frozen=True)
class Targets:
    """One entry for each real position of the batches."""

    ids: np.ndarray
    classes: np.ndarray
    chosen: np.ndarray
    hidden: np.ndarray
    position: np.ndarray
    word_begins: np.ndarray

    @classmethod
    def of(cls, batches: Sequence[MaskedRows]) -> "Targets":
        def joined(fields: Iterable[np.ndarray]) -> np.ndarray:
            return np.concatenate([f[batch.rows.utterances > 0] for f, batch in zip(fields, batches, strict=True)])

        position, words = joined(b.rows.positions for b in batches), joined(b.rows.words for b in batches)
        return cls(
            ids=joined(b.rows.ids for b in batches),
            classes=joined(b.rows.classes for b in batches),
            chosen=joined(b.chosen for b in batches),
            hidden=joined(b.hidden for b in batches),
            position=position,
            word_begins=np.diff(words, prepend=-2) != 0,  # also where a run of separators begins
        )


@dataclass(frozen=True)
class Guesses:
    phoneme_loss: np.ndarray
    phoneme: np.ndarray
    word_loss: np.ndarray
    words: np.ndarray  # the TOP likeliest classes, best first


@torch.no_grad()
def model_guesses(
    model: PLBert,
    batches: Sequence[MaskedRows],
    dtype: torch.dtype,
    observe: Callable[[MaskedRows, torch.Tensor], None] = lambda *_: None,
) -> Guesses:
    """`observe` is shown each batch's hidden states."""
    device = model.word_head.weight.device
    phoneme_head, word_head = cast(model.phoneme_head, dtype), cast(model.word_head, dtype)
    parts = []
    for batch in batches:
        rows = batch.rows
        fields = batch.inputs, rows.utterances, rows.positions, rows.ids, rows.classes
        inputs, utterances, positions, ids, classes = (torch.from_numpy(field).to(device) for field in fields)
        observe(batch, states := model.encoder(inputs, utterances, positions, dtype))
        for hidden, real, row_ids, row_classes in zip(states, utterances > 0, ids, classes, strict=True):
            # A row at a time keeps the full softmax small.
            phonemes, words = F.linear(hidden, *phoneme_head).float(), F.linear(hidden, *word_head).float()
            results = (
                F.cross_entropy(phonemes, row_ids, reduction="none"),
                phonemes.argmax(-1),
                F.cross_entropy(words, row_classes, reduction="none"),
                words.topk(min(TOP, words.shape[-1])).indices,
            )
            parts.append([result[real].cpu().numpy() for result in results])
    return Guesses(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def frequency_guesses(targets: Targets, maps: Maps, symbols: np.ndarray, classes: np.ndarray) -> Guesses:
    """The frequency baseline. It knows that a masked position is never a space, and a scored word never unknown."""
    sounds = np.where([symbol in f"{PUNCTUATION} " for symbol in maps.symbols.symbols], 0, symbols)
    likeliest = np.argsort(-classes[UNKNOWN + 1 :], kind="stable")[:TOP] + UNKNOWN + 1
    return Guesses(
        _surprise(sounds)[targets.ids],
        np.full(len(targets.ids), sounds.argmax()),
        _surprise(classes)[targets.classes],
        np.broadcast_to(likeliest, (len(targets.ids), len(likeliest))),
    )


def _surprise(counts: np.ndarray) -> np.ndarray:
    return -np.log((counts + 0.5) / (counts + 0.5).sum())
