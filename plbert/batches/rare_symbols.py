"""Puts rare symbols in the place of a few words, so that the encoder learns to keep each of them apart.

An encyclopedia has few question marks and semicolons, and a deep encoder learns to read what it seldom sees as
something common: a voice would get the state of a comma.
"""

from dataclasses import replace

import numpy as np

from plbert.batches.masking import MaskedRows
from plbert.batches.rows import NO_WORD
from plbert.maps.symbols import PUNCTUATION, SymbolTable

_RARE_SHARE = 0.001


def injection_chances(table: SymbolTable, counts: np.ndarray) -> np.ndarray:
    """Each id's chance of being injected. Every punctuation mark is as likely as a rare sound."""
    marks = np.isin(table.symbols, [*PUNCTUATION])
    sounds = ~marks & (counts > 0) & (counts < _RARE_SHARE * counts.sum())
    chances = marks / max(1, marks.sum()) + sounds / max(sounds.sum(), marks.sum(), 1)
    return chances / chances.sum()


def inject_rare_symbols(
    masked: MaskedRows, rate: float, chances: np.ndarray, random: np.random.Generator
) -> MaskedRows:
    words = masked.rows.words
    replaced = (words != NO_WORD) & ~masked.chosen & (random.random(words.max() + 1) < rate)[words]
    inputs = masked.inputs.copy()
    inputs[replaced] = random.choice(len(chances), replaced.sum(), p=chances)
    return replace(masked, inputs=inputs, hidden=masked.hidden | replaced)
