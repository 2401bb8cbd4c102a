"""What a stage of adapting must provide to the loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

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

    @abstractmethod
    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        """The parameters that it tunes, in groups."""

    @abstractmethod
    def loss(self, random: np.random.Generator) -> Tensor:
        """The loss of one batch, which `random` alone chooses."""

    def undoing(self) -> Callable[[], None]:
        """Returns a function that gives its parameters back the values that they have now."""
        saved = [(tensor, tensor.detach().clone()) for tensors, _ in self.learning_rates() for tensor in tensors]

        def undo() -> None:
            for tensor, value in saved:
                tensor.detach().copy_(value)

        return undo

    def finish(self) -> None:  # noqa: B027 (not every stage needs it)
        """Called after the last step."""
