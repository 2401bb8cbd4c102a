"""What changes with the step: the rates, and how often the layer is repeated. Steps count from 1."""

import numpy as np

from plbert.config import Config, Optimizing

FIRST_LAYERS = 2


def rate_factor(step: int, steps: int, settings: Optimizing) -> float:
    """Linear warm-up, a flat stretch, then linear decay."""
    return min(1.0, step / max(1.0, settings.warmup * steps), (steps - step + 1) / max(1.0, settings.decay * steps))


def layers_at(steps: np.ndarray | int, config: Config) -> np.ndarray:
    """ALBERT's repeats share their weights, and a few teach those nearly as well as all, for a part of the cost."""
    first, last = min(FIRST_LAYERS, config.model.layers), config.model.layers
    # A new layer costs some steps to settle. The half step has it come after a round step's validation, not before.
    grown = np.minimum(1, np.divide(steps, min(config.steps, config.optimizer.growth * config.steps + 0.5))) ** 2
    return first + ((last - first) * grown).astype(int)


def layer_steps(first: int, last: int, config: Config, at_least: int = 0) -> int:
    """The repeats of these steps, added up. Time goes by them rather than by steps."""
    return int(layers_at(np.arange(first, last + 1), config).clip(min=at_least).sum())
