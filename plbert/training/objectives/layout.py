"""Where in a state each thing belongs.

A head can read a fact however faintly the state says it, and whatever else the state says. A voice's predictor learns
from a few hours of speech, and can't. So the symbol and the teachers' features have no heads: each has directions of
its own in the state, and must fill them and nothing else.
"""

import math
from functools import cache

import torch
from torch import Tensor

from plbert.config import Config
from plbert.errors import InputError

_MIN_SYMBOL_SHARE = 0.25
# Each part's share of a state's squared length. They are scaled so that a dimension has a mean square of 1.
_ENERGY = {"voice": 1, "teacher": 0.4, "symbol": 2}


class Slot:
    def __init__(self, config: Config, name: str) -> None:
        hidden, sizes = config.model.hidden, _sizes(config)
        start = sum([*sizes.values()][: [*sizes].index(name)])
        self.size, self._span = sizes[name], slice(start, start + sizes[name])
        self._length = math.sqrt(hidden * _ENERGY[name] / sum(_ENERGY[each] for each in sizes if sizes[each]))

    def squared_errors(self, states: Tensor, targets: Tensor) -> Tensor:
        """One for each state. `targets` have a length of about 1."""
        directions = _frame(states.shape[1], states.device, states.dtype)[self._span]
        return ((states @ directions.T).float() / self._length - targets).square().sum(-1)


def _sizes(config: Config) -> dict[str, int]:
    voice, text = config.voice, config.teacher
    sizes = {
        "voice": (voice.dimensions or 0) if voice.model else 0,
        "teacher": text.taught_dimensions if text.model and config.losses.symbol else 0,
    }
    if (left := config.model.hidden - sum(sizes.values())) < _MIN_SYMBOL_SHARE * config.model.hidden:
        raise InputError(
            f"The teachers take {sum(sizes.values())} of a state's {config.model.hidden} dimensions, which leaves too "
            "few for the symbol. Lower voice.dimensions or teacher.leading."
        )
    return sizes | {"symbol": left}


@cache
def _frame(size: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """Orthonormal directions that are spread over all dimensions: a cosine transform's, from the fastest down."""
    places = torch.arange(size, dtype=torch.float64) + 0.5
    return (torch.cos(math.pi / size * places.flip(0)[:, None] * places) * math.sqrt(2 / size)).to(device, dtype)
