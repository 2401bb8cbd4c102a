"""Reserved subspaces of the hidden state.

A linear head can decode a feature however weak it is, but a voice's predictor, which learns from a few hours of speech,
can't. So the symbol and the teacher's features have no heads. Each is regressed onto its own directions of the state.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from plbert.core.errors import InputError

_MIN_REMAINING_SHARE = 0.25


class Claim(NamedTuple):
    """What an objective asks of the hidden state."""

    order: int  # subspaces are laid out in this order, on which saved runs depend
    energy: float  # its share of a state's squared length, relative to the others'
    size: int | None = None  # None takes the dimensions that the others leave


@dataclass(frozen=True)
class Subspace:
    start: int
    size: int
    length: float  # of a target in it, so that a dimension of the state has a mean square of 1

    def squared_errors(self, states: Tensor, targets: Tensor) -> Tensor:
        """Each state's squared distance from its target within the subspace. `targets` have a norm of about 1."""
        directions = _basis(states.shape[1], states.device, states.dtype)[self.start : self.start + self.size]
        return ((states @ directions.T).float() / self.length - targets).square().sum(-1)


def lay_out(claims: Mapping[str, Claim], hidden: int) -> dict[str, Subspace]:
    taken = sum(claim.size or 0 for claim in claims.values())
    if hidden - taken < _MIN_REMAINING_SHARE * hidden:
        raise InputError(
            f"The teacher takes {taken} of a state's {hidden} dimensions, which leaves too few for the symbol. "
            "Lower voice.dimensions."
        )
    # The remaining dimensions get their energy even in a run that has no objective for them.
    energy = sum(claim.energy for claim in claims.values() if claim.size) + REMAINDER.energy
    subspaces, start = {}, 0
    for name, claim in sorted(claims.items(), key=lambda item: item[1].order):
        subspaces[name] = Subspace(start, claim.size or hidden - taken, math.sqrt(hidden * claim.energy / energy))
        start += subspaces[name].size
    return subspaces


REMAINDER = Claim(order=99, energy=2)


@cache
def _basis(size: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """An orthonormal DCT basis, highest frequency first. Each of its directions uses all dimensions of the state."""
    places = torch.arange(size, dtype=torch.float64) + 0.5
    return (torch.cos(math.pi / size * places.flip(0)[:, None] * places) * math.sqrt(2 / size)).to(device, dtype)
