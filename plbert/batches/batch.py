"""The tensors of one step, by name."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Batch:
    """`inputs`, `utterances` and `positions` feed the encoder, and the rest are the objectives'.

    A tensor is (rows, width, ...), or has one dimension and serves all rows.
    """

    tensors: dict[str, Tensor]
    of_rows: int | None = None  # those of the whole step, if this is one process's share

    @property
    def step_rows(self) -> int:
        return self.of_rows or len(self["inputs"])

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[name]

    def rows(self, start: int, stop: int) -> "Batch":
        return Batch({name: tensor[start:stop] if tensor.ndim > 1 else tensor for name, tensor in self.tensors.items()})

    def to(self, device: torch.device) -> "Batch":
        return self.map(lambda tensor: tensor.to(device, non_blocking=device.type == "cuda"))

    def map(self, change: Callable[[Tensor], Tensor]) -> "Batch":
        return Batch({name: change(tensor) for name, tensor in self.tensors.items()}, self.of_rows)


def own_rows(rows: int, rank: int, ranks: int) -> range:
    """A process's share of a step's rows. It may be empty."""
    return range(rows * rank // ranks, rows * (rank + 1) // ranks)
