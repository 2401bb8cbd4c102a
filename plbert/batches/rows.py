"""Turns sentences into what a TTS model feeds its encoder: utterances of one or more sentences, with id 0 at both ends.

All sentences are laid end to end in flat arrays, with a space after each. An utterance is then one slice of those
arrays, and a batch is gathered from them by indexing, with no Python loop over symbols.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from plbert.batches.packing import Row
from plbert.config import MAX_SYMBOLS
from plbert.corpus.store import Block
from plbert.maps.tokens import SEPARATOR

NO_WORD = -1  # as an index it picks the last entry of a per-word array, which is kept for spaces and punctuation


@dataclass(frozen=True)
class Passage:
    """The sentences of a block from `first` up to `end`."""

    block: Block
    first: int
    end: int

    @classmethod
    def whole(cls, block: Block) -> "Passage":
        return cls(block, 0, len(block.offsets) - 1)


@dataclass(frozen=True)
class Rows:
    """Packed utterances, as arrays of (rows, width)."""

    ids: np.ndarray
    utterances: np.ndarray  # numbered from 1; 0 is padding
    positions: np.ndarray  # within the utterance
    words: np.ndarray  # numbered from 0; NO_WORD between them
    classes: np.ndarray

    def __getitem__(self, rows: slice) -> "Rows":
        return Rows(self.ids[rows], self.utterances[rows], self.positions[rows], self.words[rows], self.classes[rows])


class Utterances:
    """The utterances of some passages. None spans two passages, which may be of different texts or languages."""

    def __init__(self, passages: Iterable[Passage], space: int, join_rate: float, random: np.random.Generator) -> None:
        ids, words, classes, lengths = [], [], [], []
        word_count = 0
        for passage in passages:
            block, bounds = passage.block, slice(passage.first, passage.end + 1)
            offsets, word_offsets = block.offsets[bounds], block.word_offsets[bounds]
            of_symbols, of_words = slice(offsets[0], offsets[-1]), slice(word_offsets[0], word_offsets[-1])
            # A corpus numbers words within their sentence; here they are numbered through all passages.
            in_sentence = block.word_index[of_symbols]
            sentence_start = np.repeat(word_offsets[:-1] - word_offsets[0] + word_count, np.diff(offsets))
            numbered = np.where(in_sentence < 0, NO_WORD, in_sentence + sentence_start)
            sentence_ends = offsets[1:] - offsets[0]
            ids.append(np.insert(block.ids[of_symbols], sentence_ends, space))
            words.append(np.insert(numbered, sentence_ends, NO_WORD))
            # Copies, so that the whole block needn't stay in memory.
            classes.append(block.classes[of_words].copy())
            lengths.append(np.diff(offsets))
            word_count += len(classes[-1])
        self._ids, self._words = np.concatenate(ids), np.concatenate(words)
        self._classes = np.concatenate([*classes, [SEPARATOR]])
        joined = np.concatenate([_join(of_passage, join_rate, random) for of_passage in lengths])
        self._starts = np.cumsum(joined + 1) - joined - 1
        self.sizes = joined + 2  # with id 0 at both ends

    def gather(self, width: int, packed: Sequence[Row]) -> Rows:
        """`packed` lists the utterances of each row."""
        chosen = np.array([utterance for row in packed for utterance in row])
        sizes = self.sizes[chosen]
        # These have one entry for each symbol of the batch, padding aside.
        owner = np.repeat(np.arange(len(chosen)), sizes)
        positions = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
        inside = (positions > 0) & (positions < sizes[owner] - 1)  # not one of the two 0s
        at = self._starts[chosen][owner] + positions - 1
        words = np.where(inside, self._words[at], NO_WORD)
        word_in_batch = np.cumsum((words != NO_WORD) & (np.diff(words, prepend=NO_WORD) != 0)) - 1

        row_lengths = np.add.reduceat(sizes, np.cumsum([0, *map(len, packed[:-1])]))
        real = np.arange(width) < row_lengths[:, None]

        def padded(values: np.ndarray, padding: int) -> np.ndarray:
            result = np.full(real.shape, padding, np.int64)
            result[real] = values
            return result

        return Rows(
            ids=padded(np.where(inside, self._ids[at], 0), 0),
            utterances=padded(owner + 1, 0),
            positions=padded(positions, 0),
            words=padded(np.where(words == NO_WORD, NO_WORD, word_in_batch), NO_WORD),
            classes=padded(self._classes[words], SEPARATOR),
        )


def _join(sentence_lengths: np.ndarray, join_rate: float, random: np.random.Generator) -> np.ndarray:
    """The utterances' lengths.

    Most utterances are one sentence. A share of them get a random target length and take in the following sentences
    while those fit, so that the late positions are trained too.
    """
    count = len(sentence_lengths)
    # Drawing past the limit and clipping makes the longest target common; an even draw would seldom fill a row.
    targets = random.integers(MAX_SYMBOLS // 4, MAX_SYMBOLS * 3 // 2, count).clip(max=MAX_SYMBOLS)
    targets = np.where(random.random(count) < join_rate, targets, 0)
    joined: list[int] = []
    limit = 0
    for length, target in zip(sentence_lengths.tolist(), targets.tolist(), strict=True):
        if joined and joined[-1] + 1 + length <= limit:
            joined[-1] += 1 + length
        else:
            joined.append(length)
            limit = target
    return np.array(joined)
