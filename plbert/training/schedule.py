"""What changes with the step: the learning rates, and the number of layers. Steps count from 1."""

import numpy as np

from plbert.config import Config, Optimizing

FIRST_LAYERS = 2


def rate_factor(step: int, steps: int, settings: Optimizing) -> float:
    """Linear warm-up, a flat stretch, then linear decay."""
    return min(1.0, step / max(1.0, settings.warmup * steps), (steps - step + 1) / max(1.0, settings.decay * steps))


def layers_at(steps: np.ndarray | int, config: Config) -> np.ndarray:
    """Layer growth. All of ALBERT's layers share one set of weights, so a shallow model trains those at less cost.

    The number grows with the square of the step, from FIRST_LAYERS to all at the share `optimizer.growth` of the run.
    """
    first, last = min(FIRST_LAYERS, config.model.layers), config.model.layers
    # The loss jumps for a few steps when a layer is added, and validations fall on round steps. Ending the growth
    # half a step late adds each layer just after such a step, not on it.
    end_of_growth = min(config.steps, config.optimizer.growth * config.steps + 0.5)
    grown = np.minimum(1, np.divide(steps, end_of_growth)) ** 2
    return first + ((last - first) * grown).astype(int)


def layer_steps(first: int, last: int, config: Config, at_least: int = 0) -> int:
    """The number of layers, summed over these steps. Their running time is about proportional to it."""
    return int(layers_at(np.arange(first, last + 1), config).clip(min=at_least).sum())
