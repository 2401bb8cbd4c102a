"""What a stage of adapting must provide to the loop."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor, nn

from plbert.adapting.examples import Example
from plbert.adapting.model import AdaptedModel


class Stage(ABC):
    name: str
    title: str  # what it learns, for the progress bar
    trial_steps: int  # enough to tell how long a step takes

    def __init__(self, model: AdaptedModel, examples: Sequence[Example]) -> None:
        self.model = model
        self.examples = examples
        self._start = {tensor: tensor.detach().clone() for tensor in self.parameters()}

    @abstractmethod
    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        """The parameters that it tunes, in groups."""

    @abstractmethod
    def loss(self, random: np.random.Generator) -> Tensor:
        """The loss of one batch, which `random` alone chooses."""

    @abstractmethod
    def finish(self) -> None:
        """Called after the last step."""

    def parameters(self) -> list[nn.Parameter]:
        return [tensor for tensors, _ in self.learning_rates() for tensor in tensors]

    def keep(self, share: float, parameters: Iterable[nn.Parameter]) -> None:
        """Moves the parameters back toward their values before the stage, so that this share of their change stays."""
        for tensor in parameters:
            tensor.detach().lerp_(self._start[tensor], 1 - share)
