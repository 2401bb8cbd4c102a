"""The real training step outside a run's folder, for the benchmarks and the device check."""

from typing import NamedTuple

import torch

from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.evaluation.heldout import fixed_batches
from plbert.evaluation.metrics import means, measures
from plbert.evaluation.scoring import Targets, model_guesses
from plbert.model.devices import compute_dtype
from plbert.model.encoder import layer
from plbert.training.distributed.devices import Devices
from plbert.training.initial_weights import initial_weights
from plbert.training.loader import Loader
from plbert.training.model import PretrainingModel
from plbert.training.step import TrainStep
from plbert.training.tuning.memory import first_micro_batch

_HELD_OUT_PHONEMES = 25_000


class Losses(NamedTuple):
    phoneme_loss: float
    word_loss: float


def fresh_step(corpus: Corpus, config: Config) -> tuple[TrainStep, Loader]:
    devices, mixture = Devices(), Mixture([corpus.path])
    model = PretrainingModel(config, mixture)
    model.load_state_dict(initial_weights(config, mixture, model.objectives, None))
    dtype = compute_dtype(config.hardware.precision, devices.device)
    step = TrainStep(model.to(devices.device), config, devices, dtype, first_micro_batch(config, devices))
    if config.hardware.compile is True and model.encoder.training_layer is layer:
        raise RuntimeError("torch.compile failed, so this would time the step without it.")
    return step, Loader(mixture, config, model.objectives)


def train_ours(corpus: Corpus, config: Config) -> Losses:
    """The held-out losses at the end of a run."""
    train_step, loader = fresh_step(corpus, config)
    for step, batch in loader.prefetched(range(1, config.steps + 1)):
        train_step(step, batch)
    batches = fixed_batches(corpus, corpus.validation, _HELD_OUT_PHONEMES)
    metrics = means(measures(Targets.of(batches), model_guesses(train_step.model, batches, train_step.dtype)))
    return Losses(metrics["phoneme_loss"] or float("inf"), metrics["word_loss"] or float("inf"))


def synchronize() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
