"""The batch of each step: the sampler's rows with every objective's targets."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import torch

from plbert.batches.batch import Batch, own_rows
from plbert.batches.masking import MaskedRows
from plbert.batches.sampler import Sampler
from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.distributed.devices import Devices
from plbert.training.objectives.base import Objective

_AHEAD = 64  # steps; they must outlast the packing of a window, even on a fast GPU
_REFILL = 16  # steps at a time; a thread that woke at each step would take Python's lock just as that begins


class Loader:
    def __init__(self, mixture: Mixture, config: Config, objectives: Sequence[Objective]) -> None:
        self._objectives = objectives
        self.sampler = Sampler(mixture, config)

    def batch(self, step: int, rank: int = 0, ranks: int = 1) -> Batch:
        """One process's rows; or, if it has none, a row that counts for nothing.

        All processes pack and mask the whole step, so that it is the same for any number of them. That is cheap.
        The targets are not, least of all a teacher's.
        """
        whole, random = self.sampler.masked(step, self._objectives)
        rank_rows = own_rows(len(whole.inputs), rank, ranks)
        masked = whole[rank_rows.start : max(rank_rows.stop, rank_rows.start + 1)]
        return batch_of(masked, self._objectives, random, len(whole.inputs))

    def prefetched(self, steps: range, devices: Devices | None = None) -> Iterator[tuple[int, Batch]]:
        """Makes the next batches in a thread while the device works on this one."""

        def make(step: int) -> Batch:
            batch = self.batch(step, devices.rank, devices.count) if devices else self.batch(step)
            if devices is None or devices.device.type != "cuda":
                return batch
            with torch.cuda.device(devices.device):  # or this thread would open a context on the first GPU
                return batch.map(torch.Tensor.pin_memory)

        thread, waiting = ThreadPoolExecutor(1), iter(steps)
        upcoming = deque(thread.submit(make, step) for step in islice(waiting, _AHEAD))
        spent: list[Batch] = []
        try:
            for step in steps:
                if len(upcoming) < _AHEAD:
                    # Freeing a tensor gives up that lock too, so the thread frees them.
                    thread.submit(spent.clear)
                    upcoming.extend(thread.submit(make, later) for later in islice(waiting, _REFILL))
                spent.append(batch := upcoming.popleft().result())
                yield step, batch
        finally:
            thread.shutdown(cancel_futures=True)


def batch_of(
    masked: MaskedRows, objectives: Sequence[Objective], random: np.random.Generator, step_rows: int | None = None
) -> Batch:
    arrays = {"inputs": masked.inputs, "utterances": masked.rows.utterances, "positions": masked.rows.positions}
    for objective in objectives:
        arrays |= objective.targets(masked, random)
    return Batch({name: torch.from_numpy(array) for name, array in arrays.items()}, step_rows)
