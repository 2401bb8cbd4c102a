"""One training step. Its result doesn't depend on how the batch is split among processes and passes."""

import math
import time
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from plbert.config import MAX_POSITIONS, Config
from plbert.console import warn
from plbert.model.pretraining import Batch, PLBert
from plbert.training.compiling import compile_layer, is_worth_compiling
from plbert.training.devices import Devices
from plbert.training.memory import fewer_rows, fits
from plbert.training.optimizer import Optimizer
from plbert.training.schedule import layers_at, rate_factor

_FIRST_LOSS_SCALE = 2.0**14
_SCALE_GROWTH_STEPS = 1000


class StepResult(NamedTuple):
    phoneme_loss: float
    word_loss: float
    teacher_loss: float
    gradient_norm: float
    rate: float
    layers: int
    phonemes: int
    slots: int  # phonemes and padding

    @property
    def skipped(self) -> bool:
        return not math.isfinite(self.phoneme_loss + self.word_loss + self.teacher_loss + self.gradient_norm)


@dataclass
class Counters:
    """All that a step remembers besides the weights and the optimiser's state."""

    skipped: int = 0
    bad_streak: int = 0
    good_streak: int = 0
    loss_scale: float = _FIRST_LOSS_SCALE  # used in fp16 only


class Stepper:
    def __init__(self, model: PLBert, config: Config, devices: Devices, dtype: torch.dtype, micro_batch: int) -> None:
        self.model, self.dtype, self.micro_batch = model, dtype, micro_batch
        self.config, self._devices = config, devices
        if is_worth_compiling(config, devices.device):
            compile_layer(model.encoder, dtype, micro_batch)
        self._spread = devices.spread(model, config.hardware.strategy)
        self.optimizer = Optimizer(model, config.optimizer, dtype)
        self.counters = Counters()

    def step(self, step: int, batch: Batch) -> StepResult:
        counts, rate = batch.counts(), rate_factor(step, self.config.steps, self.config.optimizer)
        layers = int(layers_at(step, self.config))
        if step > 1:  # a run that is extended keeps the layers that it has
            layers = max(layers, self.model.encoder.shape.layers)
        self.model.encoder.set_layers(layers)
        phoneme_loss, word_loss, teacher_loss, norm = self.update(batch, counts, rate).tolist()
        result = StepResult(phoneme_loss, word_loss, teacher_loss, norm, rate, layers, counts[1], batch.inputs.numel())
        self._count(result.skipped)
        return result

    def rehearse(self, batch: Batch, layers: int) -> float:
        """The seconds that a step takes. Before the first real step it leaves no trace."""
        started = time.perf_counter()
        self.model.encoder.set_layers(layers)
        self.update(batch, batch.counts(), rate=0).tolist()
        for tensor in self.optimizer.state.values():
            tensor.zero_()
        return time.perf_counter() - started

    def update(self, batch: Batch, counts: tuple[int, ...], rate: float) -> Tensor:
        """The losses and the gradients' norm, on the device. Nothing in here waits for it."""
        scale = self.counters.loss_scale if self.dtype == torch.float16 else 1.0
        losses: list[Tensor] = []

        def accumulate() -> None:
            self.optimizer.zero_gradients()
            losses[:] = self._accumulate(batch, counts, scale)

        if self._devices.count > 1:
            accumulate()  # one process can't start over while the others wait for its gradients
        else:
            while not fits(accumulate, self._devices.device):
                self.micro_batch = fewer_rows(self.micro_batch // MAX_POSITIONS, self._devices.device) * MAX_POSITIONS
                warn(f"out of memory; going on with {self.micro_batch} phonemes a pass. The batch stays the same.")
        total = self._devices.sum(torch.stack(losses).sum(0))
        return torch.cat([total, self.optimizer.step(rate, total.sum(), scale)[None]])

    def _accumulate(self, batch: Batch, counts: tuple[int, ...], scale: float) -> list[Tensor]:
        devices, (rows, width) = self._devices, batch.inputs.shape
        passes = math.ceil(rows / devices.count / (self.micro_batch // width))
        losses = []
        for index in range(passes):
            piece, pieces = devices.rank * passes + index, devices.count * passes
            part = batch.rows(rows * piece // pieces, rows * (piece + 1) // pieces).to(devices.device)
            with devices.accumulating(self._spread) if index < passes - 1 else nullcontext():
                sums = self._spread(part, self.dtype)
                shares = torch.stack([total / max(1, count) for total, count in zip(sums, counts, strict=True)])
                loss = shares[0] + shares[1] + shares[2] * self.config.teacher.weight
                # Gradients are averaged over the processes, but these shares must add up.
                (loss * (scale * devices.count)).backward()
            losses.append(shares.detach())
        return losses

    def _count(self, skipped: bool) -> None:
        counters = self.counters
        counters.skipped += skipped
        counters.bad_streak = counters.bad_streak + 1 if skipped else 0
        counters.good_streak = 0 if skipped else counters.good_streak + 1
        if self.dtype == torch.float16 and counters.good_streak % _SCALE_GROWTH_STEPS == 0:
            counters.loss_scale *= 0.5 if skipped else 2
