"""What the benchmarks share: our real training step outside a run's folder, and one score for any recipe."""

import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from plbert.config import Config, flat, preset
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.decoding import read_yaml
from plbert.evaluation.heldout import fixed_batches
from plbert.evaluation.metrics import means, measures
from plbert.evaluation.scoring import Targets, model_guesses
from plbert.model.devices import compute_dtype, default_device
from plbert.model.heads import PLBert
from plbert.model.initialize import initialize, start_at_frequencies
from plbert.training.distributed.devices import Devices
from plbert.training.loader import Loader
from plbert.training.model import PretrainingModel
from plbert.training.step import TrainStep
from plbert.training.tuning.memory import first_micro_batch

_HELD_OUT_PHONEMES = 25_000


class Point(NamedTuple):
    seconds: float
    steps: int
    phoneme_loss: float
    word_loss: float

    def behind(self, goal: "Point") -> float:
        """By the worse of the two losses."""
        return max(self.phoneme_loss - goal.phoneme_loss, self.word_loss - goal.word_loss)

    def passes(self, goal: "Point") -> bool:
        return self.behind(goal) <= 0

    def __str__(self) -> str:
        losses = f"phoneme loss {self.phoneme_loss:.3f}  word loss {self.word_loss:.3f}"
        return f"{self.seconds:7.1f} s {self.steps:6} steps  {losses}"


def two_losses(name: str) -> dict[str, Any]:
    """A preset that trains only what the original does, so that their losses can be compared."""
    own = flat(read_yaml(Path(__file__).with_name("two_losses.yaml")))
    return preset(name) | {
        key: own[key] for key in own if name == own["preset"] or key.startswith(("masking", "losses"))
    }


def fresh_step(corpus: Corpus, config: Config) -> tuple[TrainStep, Loader]:
    devices, mixture = Devices(), Mixture([corpus.path])
    model = PretrainingModel(config, mixture)
    initialize(model, config.seed)
    start_at_frequencies(model, *corpus.frequencies())
    dtype = compute_dtype(config.hardware.precision, devices.device)
    step = TrainStep(model.to(devices.device), config, devices, dtype, first_micro_batch(config, devices))
    return step, Loader(mixture, config, model.objectives)


class TensorCores(TorchDispatchMode):
    """fp16 products as a GPU makes them: summed in 32 bits and rounded to 16. A CPU's own are too slow."""

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if (
            function.overloadpacket in (torch.ops.aten.mm, torch.ops.aten.addmm, torch.ops.aten.bmm)
            and args[0].dtype == torch.float16
        ):
            return function(*(tensor.float() for tensor in args), **kwargs or {}).half()
        return function(*args, **kwargs or {})


def train_ours(corpus: Corpus, config: Config) -> Point:
    with TensorCores() if config.hardware.precision == "fp16" and default_device().type == "cpu" else nullcontext():
        started, (train_step, loader) = time.perf_counter(), fresh_step(corpus, config)
        for step, batch in loader.prefetched(range(1, config.steps + 1)):
            train_step(step, batch)
        if train_step.dtype == torch.float16 or train_step.counters.skipped:
            print(
                f"{train_step.counters.skipped} step(s) skipped; the loss scale is {train_step.counters.loss_scale:g}"
            )
        return held_out(train_step.model, corpus, config, time.perf_counter() - started, config.steps)


def held_out(model: PLBert, corpus: Corpus, config: Config, seconds: float, steps: int) -> Point:
    batches = fixed_batches(corpus, corpus.validation, _HELD_OUT_PHONEMES)
    dtype = compute_dtype(config.hardware.precision, model.word_head.weight.device)
    metrics = means(measures(Targets.of(batches), model_guesses(model, batches, dtype)))
    return Point(seconds, steps, metrics["phoneme_loss"] or float("inf"), metrics["word_loss"] or float("inf"))


def synchronize() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
