"""Sentences become utterances as a TTS model feeds them: one or several sentences, with id 0 at both ends."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from plbert.batches.packing import Row
from plbert.config import MAX_SYMBOLS
from plbert.corpus.store import Block
from plbert.maps.tokens import SEPARATOR

NO_WORD = -1


@dataclass(frozen=True)
class Rows:
    """Packed utterances, as arrays of (rows, width)."""

    ids: np.ndarray
    utterances: np.ndarray  # numbered from 1; 0 is padding
    positions: np.ndarray
    words: np.ndarray  # numbered from 0; NO_WORD between them
    classes: np.ndarray
    vectors: np.ndarray  # (rows, width, dimensions): the teacher's for the word, else zeros


class Utterances:
    """Utterances made from runs of sentences, given as (block, first sentence, end). None spans two runs."""

    def __init__(
        self, runs: Iterable[tuple[Block, int, int]], space: int, join_rate: float, random: np.random.Generator
    ) -> None:
        ids, words, classes, vectors, lengths = [], [], [], [], []
        word_count = 0
        for block, first, end in runs:
            offsets, word_offsets = block.offsets[first : end + 1], block.word_offsets[first : end + 1]
            index = block.word_index[offsets[0] : offsets[-1]]
            first_word = np.repeat(word_offsets[:-1] - word_offsets[0] + word_count, np.diff(offsets))
            # A space follows each sentence, so that an utterance of several is one slice.
            ids.append(np.insert(block.ids[offsets[0] : offsets[-1]], offsets[1:] - offsets[0], space))
            words.append(np.insert(np.where(index < 0, NO_WORD, index + first_word), offsets[1:] - offsets[0], NO_WORD))
            classes.append(block.classes[word_offsets[0] : word_offsets[-1]].copy())  # the block may go
            taught = np.empty((len(block.classes), 0), np.int8) if block.vectors is None else block.vectors
            vectors.append(taught[word_offsets[0] : word_offsets[-1]].copy())
            lengths.append(np.diff(offsets))
            word_count += len(classes[-1])
        self._ids, self._words = np.concatenate(ids), np.concatenate(words)
        self._classes = np.concatenate([*classes, [SEPARATOR]])  # NO_WORD indexes the last
        self._vectors = np.concatenate([*vectors, np.zeros((1, vectors[0].shape[1]), np.int8)])
        joined = np.concatenate([_join(of_run, join_rate, random) for of_run in lengths])
        self._starts = np.cumsum(joined + 1) - joined - 1
        self.sizes = joined + 2

    def gather(self, width: int, packed: Sequence[Row]) -> Rows:
        chosen = np.array([utterance for row in packed for utterance in row])
        sizes = self.sizes[chosen]
        owner = np.repeat(np.arange(len(chosen)), sizes)
        positions = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
        inside = (positions > 0) & (positions < sizes[owner] - 1)
        at = self._starts[chosen][owner] + positions - 1
        words = np.where(inside, self._words[at], NO_WORD)
        numbers = np.cumsum((words != NO_WORD) & (np.diff(words, prepend=NO_WORD) != 0)) - 1
        filled = np.add.reduceat(sizes, np.cumsum([0, *map(len, packed[:-1])]))
        real = np.arange(width) < filled[:, None]

        def padded(values: np.ndarray, padding: int) -> np.ndarray:
            result = np.full(real.shape, padding, np.int64)
            result[real] = values
            return result

        return Rows(
            ids=padded(np.where(inside, self._ids[at], 0), 0),
            utterances=padded(owner + 1, 0),
            positions=padded(positions, 0),
            words=padded(np.where(words == NO_WORD, NO_WORD, numbers), NO_WORD),
            classes=padded(self._classes[words], SEPARATOR),
            vectors=self._vectors[padded(words, NO_WORD)],
        )


def _join(sentence_lengths: np.ndarray, join_rate: float, random: np.random.Generator) -> np.ndarray:
    """The utterances' lengths. A share go on with the next sentences, so that late positions are trained too."""
    count = len(sentence_lengths)
    # Wishes beyond the limit fill an utterance to the brim; without them the last positions would hardly ever occur.
    wishes = random.integers(MAX_SYMBOLS // 4, MAX_SYMBOLS * 3 // 2, count).clip(max=MAX_SYMBOLS)
    limits = np.where(random.random(count) < join_rate, wishes, 0)
    joined: list[int] = []
    limit = 0
    for length, wish in zip(sentence_lengths.tolist(), limits.tolist(), strict=True):
        if joined and joined[-1] + 1 + length <= limit:
            joined[-1] += 1 + length
        else:
            joined.append(length)
            limit = wish
    return np.array(joined)
