"""Whether each input symbol can still be told from its state. A voice's predictors never see the symbols themselves."""

import numpy as np
import torch
from torch import Tensor

from plbert.batches.masking import MaskedRows
from plbert.maps.symbols import PUNCTUATION, SymbolTable
from plbert.runs.results import ReadBack

_STRESS = "ˈˌ"
_MIN_FITTED, _MIN_SCORED = 5, 20
_SHRINKAGE = 1e-3


class SymbolReader:
    """Linear discriminant analysis, which needs only sums. It is fitted on one text and scored on another."""

    def __init__(self, table: SymbolTable, hidden: int, device: torch.device) -> None:
        self._table = table
        self._counts = torch.zeros(len(table), device=device)
        self._sums = torch.zeros(len(table), hidden, device=device)
        self._products = torch.zeros(hidden, hidden, device=device)
        self._classifier: tuple[Tensor, Tensor] | None = None
        self.right, self.seen = np.zeros((2, len(table)), np.int64)

    def learn(self, batch: MaskedRows, states: Tensor) -> None:
        ids, states = _visible(batch, states)
        self._counts += torch.bincount(ids, minlength=len(self._counts))
        self._sums.index_add_(0, ids, states)
        self._products += states.T @ states

    def read(self, batch: MaskedRows, states: Tensor) -> None:
        self._classifier = self._classifier or self._solve()
        ids, states = (part.cpu() for part in _visible(batch, states))
        guesses = torch.nn.functional.linear(states, *self._classifier).argmax(-1)
        known = (self._counts.cpu() >= _MIN_FITTED)[ids]
        self.seen += np.bincount(ids[known], minlength=len(self.seen))
        self.right += np.bincount(ids[known & (guesses == ids)], minlength=len(self.seen))

    def _solve(self) -> tuple[Tensor, Tensor]:
        counts, sums, products = (
            part.cpu().double().nan_to_num() for part in (self._counts, self._sums, self._products)
        )
        means = sums / counts.clamp(min=1)[:, None]
        within = (products - means.T @ sums) / counts.sum().clamp(min=1)
        floor = _SHRINKAGE * products.diagonal().mean() / counts.sum().clamp(min=1) + 1e-9
        weight = torch.linalg.solve(within + floor * torch.eye(len(within)), means.T).T
        return weight.float(), ((counts / counts.sum()).log() - (weight * means).sum(1) / 2).float()


def read_back(table: SymbolTable, right: np.ndarray, seen: np.ndarray) -> dict[str, ReadBack]:
    """The linear probe's accuracy for the sounds together, for stress, and for each common punctuation mark."""
    groups: dict[str, list[int]] = {"sounds": [], "stress": []}
    for index, symbol in enumerate(table.symbols):
        if index and symbol != " ":
            name = symbol if symbol in [*PUNCTUATION] else "stress" if symbol in [*_STRESS] else "sounds"
            groups.setdefault(name, []).append(index)
    return {
        name: ReadBack(share=round(right[ids].sum() / count, 4), count=count)
        for name, ids in groups.items()
        if (count := int(seen[ids].sum())) >= _MIN_SCORED
    }


def _visible(batch: MaskedRows, states: Tensor) -> tuple[Tensor, Tensor]:
    shown = torch.from_numpy(batch.visible).to(states.device)
    return torch.from_numpy(batch.rows.ids).to(states.device)[shown], states[shown].float()
