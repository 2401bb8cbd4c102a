"""Which rows each step trains on.

The epochs, each with its own order of blocks, form one endless line of phonemes. It is cut into windows of a fixed
number of steps, and each window's sentences are packed into rows. So any step is found by division, with no state to
save, and each sentence is seen once an epoch.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import torch

from plbert.batches.masking import mask_words, to_batch
from plbert.batches.packing import Row, deal, pack
from plbert.batches.rows import Rows, Utterances
from plbert.config import Config
from plbert.errors import MismatchError
from plbert.maps import Maps
from plbert.model.pretraining import Batch

if TYPE_CHECKING:
    from plbert.corpus.store import Block, Split

WINDOW_STEPS = 128
_GROUP_BLOCKS = 32
_EPOCH, _WINDOW, _STEP = range(3)


class Sampler:
    def __init__(self, split: "Split", maps: Maps, config: Config) -> None:
        self._split, self._maps, self._config = split, maps, config
        self._total = int(split.block_sizes.sum())
        self._window = lru_cache(maxsize=1)(self._make_window)

    def epochs(self, steps: int) -> float:
        return steps * self._config.batch.phonemes / self._total

    def rows(self, step: int) -> Rows:
        """Steps count from 1."""
        window, place = divmod(step - 1, WINDOW_STEPS)
        utterances, batches = self._window(window)
        return utterances.gather(*batches[place])

    def batch(self, step: int) -> Batch:
        rows, maps, random = self.rows(step), self._maps, self._random(_STEP, step)
        if rows.ids.max() >= len(maps.symbols) or not 0 <= rows.classes.min() <= rows.classes.max() < len(maps.tokens):
            raise MismatchError([f"{self._split.folder} holds an id that its maps lack."], "Build the corpus again.")
        masked = mask_words(rows, self._config.masking, maps.symbols.ids[maps.symbols.mask], random)
        return to_batch(masked, len(maps.tokens), self._config.batch.word_candidates, random)

    def prefetched(self, steps: range, device: torch.device | None = None) -> Iterator[tuple[int, Batch]]:
        """Makes the next batch in a thread while the device works on this one."""

        def make(step: int) -> Batch:
            batch = self.batch(step)
            if device is None or device.type != "cuda":
                return batch
            with torch.cuda.device(device):  # or this thread would open a context on the first GPU
                return Batch(*(field.pin_memory() for field in batch))

        with ThreadPoolExecutor(1) as thread:
            upcoming = thread.submit(make, steps.start)
            for step in steps:
                current, upcoming = upcoming, thread.submit(make, step + 1)
                yield step, current.result()

    def _make_window(self, window: int) -> tuple[Utterances, list[tuple[int, list[Row]]]]:
        size = WINDOW_STEPS * self._config.batch.phonemes
        runs = list(self._runs(window * size, (window + 1) * size))
        random = self._random(_WINDOW, window)
        utterances = Utterances(runs, self._maps.symbols.ids[" "], self._config.batch.join_rate, random)
        order = random.permutation(len(utterances.sizes))
        return utterances, deal(pack(order, utterances.sizes[order]), WINDOW_STEPS, random)

    def _runs(self, start: int, end: int) -> Iterator[tuple["Block", int, int]]:
        """The sentences that begin between two places on the line."""
        for epoch in range(start // self._total, (end - 1) // self._total + 1):
            order = self._random(_EPOCH, epoch).permutation(len(self._split.block_sizes))
            sizes = np.add.reduceat(self._split.block_sizes[order], np.arange(0, len(order), _GROUP_BLOCKS))
            begins = epoch * self._total + np.cumsum(sizes) - sizes
            for group in np.flatnonzero((begins < end) & (begins + sizes > start)):
                within = (np.array([start, end]) - begins[group]).clip(0, sizes[group])
                for index in order[group * _GROUP_BLOCKS :][:_GROUP_BLOCKS].tolist():
                    block = self._split.block(index)
                    first, last = np.searchsorted(block.offsets[:-1], within * block.offsets[-1] // sizes[group])
                    if first < last:
                        yield block, first, last

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self._config.seed, purpose, number])
