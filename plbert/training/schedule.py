"""What changes with the step: the learning rates, the number of layers and the width. Steps count from 1."""

import numpy as np

from plbert.batches.packing import WIDTHS
from plbert.config import Config, Optimizing
from plbert.model.encoder import layer_flops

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


def starts_narrow(config: Config) -> bool:
    """Width growth. States that are held to a voice's own need its width from the start."""
    return config.optimizer.narrow > 0 and config.model.narrowed != config.model and not config.voice.holds_states


def narrow_steps(config: Config) -> int:
    return int(config.optimizer.narrow * config.steps) * starts_narrow(config)


def work(first: int, last: int, config: Config, at_least: int = 0, narrow: bool = True, beside: float = 0) -> float:
    """What these steps cost, in repeats of the layer at its full width.

    A run that is extended keeps `at_least` the layers that it has, and its width unless it is still `narrow`.
    `beside` is what a step costs beside its layers.
    """
    steps = np.arange(first, last + 1)
    share = layer_flops(config.model.narrowed, WIDTHS[1]) / layer_flops(config.model, WIDTHS[1])
    shares = np.where(steps <= narrow_steps(config) * narrow, share, 1)
    return float((layers_at(steps, config).clip(min=at_least) + beside) @ shares)
