"""Whole-word masking."""

from dataclasses import dataclass

import numpy as np

from plbert.batches.rows import NO_WORD, Rows
from plbert.config import Masking
from plbert.maps import SymbolTable


@dataclass(frozen=True)
class MaskedRows:
    rows: Rows
    inputs: np.ndarray
    chosen: np.ndarray  # the phonemes to predict
    hidden: np.ndarray  # where the model doesn't see the text: most of those, and injected rare symbols
    step_classes: np.ndarray  # of all the step's rows, of which these may be a part

    def __getitem__(self, rows: slice) -> "MaskedRows":
        return MaskedRows(self.rows[rows], self.inputs[rows], self.chosen[rows], self.hidden[rows], self.step_classes)

    @property
    def visible(self) -> np.ndarray:
        return (self.rows.utterances > 0) & ~self.hidden

    @property
    def injected(self) -> np.ndarray:
        return self.hidden & ~self.chosen


def mask_words(rows: Rows, settings: Masking, table: SymbolTable, random: np.random.Generator) -> MaskedRows:
    """Each chosen word is masked, replaced by random phonemes, or kept. At least one word is masked."""
    draw, treatment = random.random((2, rows.words.max() + 1))
    first = draw.argmin()
    if not (draw < settings.word_rate)[treatment >= settings.random_share + settings.keep_share].any():
        draw[first], treatment[first] = 0, 1
    in_word = rows.words != NO_WORD
    chosen = in_word & (draw < settings.word_rate)[rows.words]
    replaced = chosen & (treatment < settings.random_share)[rows.words]
    masked = chosen & (treatment >= settings.random_share + settings.keep_share)[rows.words]
    inputs = np.where(masked, table.ids[table.mask], rows.ids)
    inputs[replaced] = random.choice(rows.ids[in_word], replaced.sum())
    return MaskedRows(rows, inputs, chosen, masked | replaced, rows.classes)
