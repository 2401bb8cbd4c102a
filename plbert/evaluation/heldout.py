"""The held-out text with its fixed masks: the same for every run on a corpus, whatever its seed or settings."""

from collections.abc import Iterable

import numpy as np

from plbert.batches.masking import MaskedRows, mask_words
from plbert.batches.packing import pack
from plbert.batches.rows import Passage, Utterances
from plbert.config import Masking
from plbert.corpus.store import Corpus, Split
from plbert.maps import SymbolTable

_PAPER_MASKING = Masking(word_rate=0.15, random_share=0.1, keep_share=0.1)
_JOIN_RATE = 0.1
_BATCH_PHONEMES = 2048
_MAX_BLOCKS = 16


def fixed_batches(corpus: Corpus, split: Split, phonemes: int) -> list[MaskedRows]:
    """About `phonemes` phonemes from all over the split."""
    random = np.random.default_rng(0)
    blocks = [split.block(int(index)) for index in random.permutation(len(split.block_sizes))[:_MAX_BLOCKS]]
    return masked_batches(map(Passage.whole, blocks), corpus.maps.symbols, phonemes, random)


def masked_batches(
    passages: Iterable[Passage], symbols: SymbolTable, phonemes: int, random: np.random.Generator
) -> list[MaskedRows]:
    utterances = Utterances(passages, symbols.ids[" "], _JOIN_RATE, random)
    order = random.permutation(len(utterances.sizes))
    order = order[: 1 + np.searchsorted(np.cumsum(utterances.sizes[order]), phonemes)]
    batches = []
    for width, rows in sorted(pack(order, utterances.sizes[order]).items()):
        for start in range(0, len(rows), _BATCH_PHONEMES // width):
            gathered = utterances.gather(width, rows[start : start + _BATCH_PHONEMES // width])
            batches.append(mask_words(gathered, _PAPER_MASKING, symbols, random))
    return batches
