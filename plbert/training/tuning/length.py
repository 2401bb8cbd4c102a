"""How many steps a run gets when the user gives no number: what suits the corpus, or what fits into a time."""

import time
from bisect import bisect_right
from statistics import median
from typing import NamedTuple

import numpy as np

from plbert.batches.sampler import WINDOW_STEPS
from plbert.config import Config
from plbert.core.errors import InputError
from plbert.corpus.mixture import Mixture
from plbert.training.distributed.devices import Devices
from plbert.training.loader import Loader
from plbert.training.schedule import layers_at
from plbert.training.step import TrainStep

_EPOCHS = 8
_MIN_STEPS = 200
_MAX_STEPS, _SAMPLED_STEPS = 10_000_000, 2000
_TRIAL_SHARE, _LONGEST_TRIAL_SECONDS = 0.03, 10
# A validation also scores a quarter as much training text, with the full softmax but no backward pass.
_VALIDATION_COST = 0.55


def steps_for_corpus(config: Config, corpus_phonemes: int) -> int:
    """The preset's length, unless that would go over a small corpus too often."""
    return min(config.steps, max(_MIN_STEPS, round(_EPOCHS * corpus_phonemes / config.batch.phonemes)))


class StepTime(NamedTuple):
    """Seconds a phoneme, with the first and with the full number of layers."""

    shallow: float
    deep: float

    def at(self, layers: np.ndarray, config: Config) -> np.ndarray:
        return np.interp(layers, [int(layers_at(0, config)), config.model.layers], [self.shallow, max(self)])


class Costs(NamedTuple):
    step: StepTime
    save_seconds: float = 0
    validated_phonemes: int = 0


def time_a_step(step: TrainStep, mixture: Mixture, devices: Devices) -> StepTime:
    """Times trial steps, data loading included. They don't change the run's result."""
    config, rounds, loading = step.config, list[list[float]](), list[float]()
    loader = Loader(mixture, config, step.model.objectives)
    depths = int(layers_at(0, config)), config.model.layers
    ends = time.monotonic() + min(_LONGEST_TRIAL_SECONDS, _TRIAL_SHARE * 60 * (config.minutes or 0))
    while len(rounds) < 2 or devices.all_reduce_max(time.monotonic() < ends and len(rounds) < WINDOW_STEPS)[0]:
        started = time.perf_counter()
        batch = loader.batch(len(rounds) + 1, devices.rank, devices.count)
        phonemes = batch.step_rows * batch["inputs"].shape[1]
        loading.append((time.perf_counter() - started) / phonemes)
        rounds.append([step.time(batch, layers) / phonemes for layers in depths])
    load = loading[0] / WINDOW_STEPS + median(loading[1:])  # the first batch packs a whole window
    times = map(median, zip(*rounds[1:], strict=True))  # the first round also fills caches
    # A CPU shares its time between the two; a GPU waits only if the batches are the slower.
    return StepTime(*(seconds + load if devices.device.type == "cpu" else max(seconds, load) for seconds in times))


def steps_for_time(config: Config, seconds: float, costs: Costs) -> int:
    """The most steps that end within `seconds`, validations and saves included."""

    def cost(steps: int) -> float:
        run = config.model_copy(update={"steps": steps})
        sample = np.linspace(1, steps, min(steps, _SAMPLED_STEPS))
        a_phoneme = costs.step.at(layers_at(sample, run), run).mean()
        validations = (steps - 1) // config.validation.every * a_phoneme + costs.step.deep
        saves = 1 + max((steps - 1) // config.checkpoint.every, seconds // (60 * config.checkpoint.minutes))
        return float(
            steps * config.batch.phonemes * a_phoneme
            + validations * costs.validated_phonemes * _VALIDATION_COST
            + saves * costs.save_seconds
        )

    steps = bisect_right(range(1, _MAX_STEPS + 1), seconds, key=cost)
    if not steps:
        needed = (60 * (config.minutes or 0) - seconds + cost(1)) / 60
        raise InputError(f"--minutes {config.minutes:g} is too short: one step and one validation need {needed:.2g}.")
    return steps
