"""Whole-word masking, and the choice of the word classes that a step scores."""

from dataclasses import dataclass

import numpy as np
import torch

from plbert.batches.rows import NO_WORD, Rows
from plbert.config import Masking
from plbert.maps import SymbolTable
from plbert.model.pretraining import IGNORED, Batch


@dataclass(frozen=True)
class MaskedRows:
    rows: Rows
    inputs: np.ndarray
    chosen: np.ndarray  # the phonemes to predict
    hidden: np.ndarray  # those of them that the model can't see


def mask_words(rows: Rows, settings: Masking, table: SymbolTable, random: np.random.Generator) -> MaskedRows:
    """Each chosen word is masked, replaced by random phonemes, or kept. At least one word is masked."""
    draw, fate = random.random((2, rows.words.max() + 1))
    first = draw.argmin()
    if not (draw < settings.word_rate)[fate >= settings.random_share + settings.keep_share].any():
        draw[first], fate[first] = 0, 1
    in_word = rows.words != NO_WORD
    chosen = in_word & (draw < settings.word_rate)[rows.words]
    replaced = chosen & (fate < settings.random_share)[rows.words]
    masked = chosen & (fate >= settings.random_share + settings.keep_share)[rows.words]
    if settings.punctuation_rate:
        is_mark = ~in_word & (rows.ids != 0) & (rows.ids != table.ids[" "])
        marks = is_mark & (random.random(is_mark.shape) < settings.punctuation_rate)
        chosen, masked = chosen | marks, masked | marks
    inputs = np.where(masked, table.ids[table.mask], rows.ids)
    inputs[replaced] = random.choice(rows.ids[in_word], replaced.sum())
    return MaskedRows(rows, inputs, chosen, masked | replaced)


def to_batch(masked: MaskedRows, classes: int, candidates: int, random: np.random.Generator) -> Batch:
    """The word softmax covers the batch's own classes, and a sample that stands for all the others.

    So its cost doesn't grow with the token map, and its denominator is still right on average.
    """
    rows = masked.rows
    present = np.zeros(classes, bool)
    present[rows.classes] = True
    own = np.flatnonzero(present)
    size = min(classes, -(-2 * len(own) // candidates) * candidates)
    others = random.choice(np.flatnonzero(~present), size - len(own), replace=False, shuffle=False)
    offsets = np.zeros(size, np.float32)
    offsets[len(own) :] = np.log(max(1, classes - len(own)) / max(1, len(others)))
    fields = (
        masked.inputs,
        rows.utterances,
        rows.positions,
        np.where(masked.chosen, rows.ids, IGNORED),
        np.where(rows.utterances > 0, (np.cumsum(present) - 1)[rows.classes], IGNORED),
        rows.vectors,
        np.concatenate([own, others]),
        offsets,
    )
    return Batch(*map(torch.from_numpy, fields))
