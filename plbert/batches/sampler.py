"""Which rows each step trains on.

A corpus's epochs, each with its own order of blocks, form one endless line of phonemes. A window of a fixed number of
steps takes its share from each corpus's line, and its sentences are packed into rows. So any step is found by division,
with no state to save, and each sentence is seen once an epoch.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch

from plbert.batches.masking import mask_words, to_batch
from plbert.batches.packing import Row, deal, pack
from plbert.batches.rows import Rows, Utterances
from plbert.batches.teacher import TeacherVectors
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Block
from plbert.errors import MismatchError
from plbert.model.pretraining import Batch

WINDOW_STEPS = 128
# One block is only a few articles, so a group of them is read side by side: the same stretch of each.
_GROUP_BLOCKS = 32
_EPOCH, _WINDOW, _STEP = range(3)


class Sampler:
    def __init__(self, mixture: Mixture, config: Config) -> None:
        self._mixture, self._maps, self._config = mixture, mixture.maps, config
        self.shares = mixture.shares(config.mix)
        taught = mixture.corpora.items() if config.teacher.model else ()
        self.teachers = {name: TeacherVectors(corpus, config.teacher) for name, corpus in taught}
        self._window = lru_cache(maxsize=1)(self._make_window)

    def epochs(self, steps: int) -> dict[str, float]:
        phonemes = steps * self._config.batch.phonemes
        return {name: phonemes * self.shares[name] / size for name, size in self._mixture.sizes.items()}

    def rows(self, step: int) -> Rows:
        """Steps count from 1."""
        window, place = divmod(step - 1, WINDOW_STEPS)
        utterances, batches = self._window(window)
        return utterances.gather(*batches[place])

    def batch(self, step: int) -> Batch:
        rows, maps, random = self.rows(step), self._maps, self._random(_STEP, step)
        if rows.ids.max() >= len(maps.symbols) or not 0 <= rows.classes.min() <= rows.classes.max() < len(maps.tokens):
            raise MismatchError([f"{self._mixture} holds an id that its maps lack."], "Build the corpus again.")
        masked = mask_words(rows, self._config.masking, maps.symbols, random)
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
        runs = (
            run
            for name, share in self.shares.items()
            for run in self._runs(name, round(window * size * share), round((window + 1) * size * share))
        )
        random = self._random(_WINDOW, window)
        utterances = Utterances(runs, self._maps.symbols.ids[" "], self._config.batch.join_rate, random)
        order = random.permutation(len(utterances.sizes))
        return utterances, deal(pack(order, utterances.sizes[order]), WINDOW_STEPS, random)

    def _runs(self, name: str, start: int, end: int) -> Iterator[tuple[Block, int, int]]:
        """The sentences that begin between two places on a corpus's line."""
        split, teacher = self._mixture.corpora[name].train, self.teachers.get(name)
        total = int(split.block_sizes.sum())
        for epoch in range(start // total, (end - 1) // total + 1):
            order = self._random(_EPOCH, epoch).permutation(len(split.block_sizes))
            sizes = np.add.reduceat(split.block_sizes[order], np.arange(0, len(order), _GROUP_BLOCKS))
            begins = epoch * total + np.cumsum(sizes) - sizes
            for group in np.flatnonzero((begins < end) & (begins + sizes > start)):
                within = (np.array([start, end]) - begins[group]).clip(0, sizes[group])
                for index in order[group * _GROUP_BLOCKS :][:_GROUP_BLOCKS].tolist():
                    block = split.block(index)
                    first, last = np.searchsorted(block.offsets[:-1], within * block.offsets[-1] // sizes[group])
                    if first < last:
                        yield replace(block, vectors=teacher.block(index)) if teacher else block, first, last

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self._config.seed, purpose, number])
