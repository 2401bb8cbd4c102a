"""Which rows each step trains on.

A corpus's epochs, each with its own order of blocks, form one endless line of phonemes. A window of a fixed number of
steps takes its share from each corpus's line, and its sentences are packed into rows. So any step is found by division,
with no state to save, and each sentence is seen once an epoch.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from plbert.batches.masking import MaskedRows, mask_words
from plbert.batches.packing import Row, deal, pack
from plbert.batches.rows import Passage, Rows, Utterances
from plbert.config import Config
from plbert.core.errors import MismatchError
from plbert.corpus.mixture import Mixture

WINDOW_STEPS = 128
# One block is only a few articles, so a group of them is read side by side: the same stretch of each.
_GROUP_BLOCKS = 32
_EPOCH, _WINDOW, _STEP = range(3)


class RowChange(Protocol):
    def after_masking(self, masked: MaskedRows, random: np.random.Generator) -> MaskedRows: ...


class Sampler:
    def __init__(self, mixture: Mixture, config: Config) -> None:
        self._mixture = mixture
        self._maps = mixture.maps
        self._config = config
        self.shares = mixture.shares(config.mix)
        self._window = lru_cache(maxsize=1)(self._make_window)
        # A window reads a very small corpus many times over, and its one block each time.
        self._block = lru_cache(maxsize=1)(lambda name, index: mixture.corpora[name].train.block(index))

    def epochs(self, steps: int) -> dict[str, float]:
        phonemes = min(steps, self._config.batch.repeat_after or steps) * self._config.batch.phonemes
        return {name: phonemes * self.shares[name] / size for name, size in self._mixture.sizes.items()}

    def rows(self, step: int) -> Rows:
        """Steps count from 1."""
        repeat_after = self._config.batch.repeat_after
        window, place = divmod((step - 1) % repeat_after if repeat_after else step - 1, WINDOW_STEPS)
        utterances, batches = self._window(window)
        return utterances.gather(*batches[place])

    def masked(self, step: int, changes: Sequence[RowChange] = ()) -> tuple[MaskedRows, np.random.Generator]:
        """The step's masked rows, and its random generator for whatever else is drawn."""
        rows, maps, random = self.rows(step), self._maps, self._random(_STEP, step)
        if rows.ids.max() >= len(maps.symbols) or not 0 <= rows.classes.min() <= rows.classes.max() < len(maps.tokens):
            raise MismatchError([f"{self._mixture} holds an id that its maps lack."], "Build the corpus again.")
        masked = mask_words(rows, self._config.masking, maps.symbols, random)
        for change in changes:
            masked = change.after_masking(masked, random)
        return masked, random

    def _make_window(self, window: int) -> tuple[Utterances, list[tuple[int, list[Row]]]]:
        size = WINDOW_STEPS * self._config.batch.phonemes
        passages = (
            passage
            for name, share in self.shares.items()
            for passage in self._passages(name, round(window * size * share), round((window + 1) * size * share))
        )
        random = self._random(_WINDOW, window)
        utterances = Utterances(passages, self._maps.symbols.ids[" "], self._config.batch.join_rate, random)
        order = random.permutation(len(utterances.sizes))
        return utterances, deal(pack(order, utterances.sizes[order]), WINDOW_STEPS, random)

    def _passages(self, name: str, start: int, end: int) -> Iterator[Passage]:
        """The sentences that begin between two offsets in a corpus's shuffled stream of phonemes."""
        for index, within, group_size in self._stretches(name, start, end):
            block = self._block(name, index)
            first, last = np.searchsorted(block.offsets[:-1], within * block.offsets[-1] // group_size)
            if first < last:
                yield Passage(block, first, last)

    def _stretches(self, name: str, start: int, end: int) -> Iterator[tuple[int, np.ndarray, int]]:
        """Each block between two offsets in the stream, with those offsets within its group, and the group's size."""
        split = self._mixture.corpora[name].train
        total = int(split.block_sizes.sum())
        for epoch in range(start // total, (end - 1) // total + 1):
            order = self._random(_EPOCH, epoch).permutation(len(split.block_sizes))
            sizes = np.add.reduceat(split.block_sizes[order], np.arange(0, len(order), _GROUP_BLOCKS))
            begins = epoch * total + np.cumsum(sizes) - sizes
            for group in np.flatnonzero((begins < end) & (begins + sizes > start)):
                within = (np.array([start, end]) - begins[group]).clip(0, sizes[group])
                for index in order[group * _GROUP_BLOCKS :][:_GROUP_BLOCKS].tolist():
                    yield index, within, sizes[group]

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self._config.seed, purpose, number])
