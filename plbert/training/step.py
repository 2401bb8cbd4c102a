"""One training step. Its result doesn't depend on how the batch is split among processes and micro-batches."""

import math
import time
from collections.abc import Mapping
from contextlib import nullcontext

import torch
from torch import Tensor

from plbert.batches.batch import Batch, own_rows
from plbert.config import MAX_POSITIONS, Config
from plbert.core.console import warn
from plbert.runs.metrics import StepRecord
from plbert.runs.state import Counters
from plbert.training.distributed.devices import Devices
from plbert.training.model import PretrainingModel
from plbert.training.optimizer import Optimizer
from plbert.training.schedule import layers_at, rate_factor
from plbert.training.tuning.compiling import compile_layer, is_worth_compiling
from plbert.training.tuning.memory import fewer_rows, fits

_SCALE_GROWTH_STEPS = 1000


class TrainStep:
    def __init__(
        self, model: PretrainingModel, config: Config, devices: Devices, dtype: torch.dtype, micro_batch: int
    ) -> None:
        self.model, self.dtype, self.micro_batch = model, dtype, micro_batch
        self.config, self._devices = config, devices
        if is_worth_compiling(config, devices.device):
            compile_layer(model.encoder, dtype, micro_batch)
        self._wrapped = devices.wrap(model, config.hardware.strategy)
        self.optimizer = Optimizer(model, config.optimizer, dtype)
        self.counters = Counters()

    def __call__(self, step: int, batch: Batch) -> StepRecord:
        layers, rate = self._grow(step), rate_factor(step, self.config.steps, self.config.optimizer)
        counts, phonemes = self._counts(batch)
        *losses, norm = self.update(batch, counts, rate).tolist()
        skipped = not math.isfinite(sum(losses) + norm)
        self._count(skipped)
        return StepRecord(
            step=step,
            losses=dict(zip(counts, losses, strict=True)),
            gradient_norm=norm,
            rate=rate,
            layers=layers,
            phonemes=phonemes,
            slots=batch.step_rows * batch["inputs"].shape[1],
            skipped=skipped,
        )

    def time(self, batch: Batch, layers: int) -> float:
        """Times a trial step. Called before the first real step, it doesn't change the run's result."""
        started = time.perf_counter()
        self.model.encoder.set_layers(layers)
        self.update(batch, self._counts(batch)[0], rate=0).tolist()
        for tensor in self.optimizer.state.values():
            tensor.zero_()
        return time.perf_counter() - started

    def update(self, batch: Batch, counts: Mapping[str, int], rate: float) -> Tensor:
        """Updates the weights. Returns each loss and the gradients' norm, without synchronising with the device."""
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
                warn(f"out of memory; going on with {self.micro_batch} phonemes a micro-batch, and the same batch.")
        total = self._devices.all_reduce_sum(torch.stack(losses).sum(0))
        return torch.cat([total, self.optimizer.step(rate, total.sum(), scale)[None]])

    def _accumulate(self, batch: Batch, counts: Mapping[str, int], scale: float) -> list[Tensor]:
        devices, rows, width = self._devices, batch.step_rows, batch["inputs"].shape[1]
        first = own_rows(rows, devices.rank, devices.count).start
        micro_batches = math.ceil(rows / devices.count / (self.micro_batch // width))
        losses = []
        for index in range(micro_batches):
            piece, pieces = devices.rank * micro_batches + index, devices.count * micro_batches
            start, stop = rows * piece // pieces - first, rows * (piece + 1) // pieces - first
            # Every process must join every all-reduce, so one with no rows left runs a row that counts for nothing.
            part = (batch.rows(start, stop) if stop > start else batch.rows(0, 1)).to(devices.device)
            with devices.accumulating(self._wrapped) if index < micro_batches - 1 else nullcontext():
                sums = self._wrapped(part, self.dtype)
                means = {name: sums[name] / max(1, count) * (stop > start) for name, count in counts.items()}
                loss = torch.stack(
                    [means[objective.name] * objective.weight for objective in self.model.objectives]
                ).sum()
                # Gradients are averaged over the processes, but their shares of the loss must add up.
                (loss * (scale * devices.count)).backward()
            losses.append(torch.stack([*means.values()]).detach())
        return losses

    def _counts(self, batch: Batch) -> tuple[dict[str, int], int]:
        """Counts each objective's targets, and the phonemes, over all processes."""
        devices, objectives = self._devices, self.model.objectives
        rank_batch = batch.rows(0, len(own_rows(batch.step_rows, devices.rank, devices.count)))
        *counts, phonemes = devices.sum_of(
            *(objective.count(rank_batch) for objective in objectives), int(rank_batch["utterances"].count_nonzero())
        )
        return {objective.name: count for objective, count in zip(objectives, counts, strict=True)}, phonemes

    def _grow(self, step: int) -> int:
        layers, had = int(layers_at(step, self.config)), self.model.encoder.shape.layers
        if step > 1:
            if layers <= had:  # a run that is extended keeps the layers that it has
                return had
            self.counters.grown_at = step
        self.model.encoder.set_layers(layers)
        return layers

    def _count(self, skipped: bool) -> None:
        counters = self.counters
        counters.skipped += skipped
        counters.bad_streak = counters.bad_streak + 1 if skipped else 0
        counters.good_streak = 0 if skipped else counters.good_streak + 1
        if self.dtype == torch.float16 and counters.good_streak % _SCALE_GROWTH_STEPS == 0:
            counters.loss_scale *= 0.5 if skipped else 2
