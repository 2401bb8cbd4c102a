"""One process's part of a run. The loop knows steps, not epochs, so only its last step or a signal ends it.

Only the first process reads and writes the run's folder.
"""

import math
import signal
import time
from collections.abc import Sequence
from functools import partial

import torch

from plbert import __version__
from plbert.core.errors import MismatchError, PlbertError
from plbert.core.records import Record
from plbert.corpus.mixture import Mixture
from plbert.evaluation.advice import advise
from plbert.model.devices import compute_dtype
from plbert.model.weights import load_strictly, weights_sha256
from plbert.runs import verifier
from plbert.runs.metrics import StepRecord
from plbert.runs.results import Evaluation
from plbert.runs.run import Run
from plbert.runs.state import TrainState
from plbert.training.callbacks.base import Callback, Callbacks
from plbert.training.callbacks.pace import Speed
from plbert.training.checkpointer import Checkpointer, Snapshot
from plbert.training.distributed import sharding
from plbert.training.distributed.devices import Devices
from plbert.training.interrupts import Interrupt
from plbert.training.loader import Loader
from plbert.training.model import PretrainingModel
from plbert.training.objectives import objectives_of, teachers_of
from plbert.training.plan import Plan
from plbert.training.step import TrainStep
from plbert.training.tuning.length import Costs, steps_for_time, time_a_step
from plbert.training.tuning.memory import first_micro_batch, fit_micro_batch
from plbert.training.validator import Validator


class TrainResult(Record):
    run: str
    step: int
    steps: int
    resumed_from: int | None
    finished: bool
    interrupted: str | None  # the signal's name
    skipped_steps: int
    weights_sha256: str
    phonemes_per_second: float
    eval: Evaluation | None
    fault: str | None = None
    next_step: str | None = None


class Trainer:
    def __init__(self, plan: Plan, devices: Devices) -> None:
        self.config, self.devices, self.run, self.mixture = plan.config, devices, Run(plan.run), Mixture(plan.data)
        if self.mixture.fingerprints != plan.fingerprints:
            raise MismatchError([f"{self.mixture} is another corpus on this host than on the first."])
        if devices.is_first_on_host and not devices.is_first:  # its copies have not been checked yet
            verifier.check(self.mixture, None)
        devices.wait_for_all()
        self.objectives = plan.objectives or objectives_of(self.config, self.mixture)
        self.loader = Loader(self.mixture, self.config, self.objectives)
        self.step = plan.resumed.state.step if plan.resumed else 0
        self._speed = Speed()

        # Memory must suffice for all the layers that the run will grow to.
        model, sample = self._model_with(plan.weights, self.config.model.layers), self.loader.batch(self.step + 1)
        dtype = compute_dtype(self.config.hardware.precision, devices.device)
        shards = devices.count if self.config.hardware.strategy == "fsdp" else 1
        # FSDP validates and saves with a whole copy. It is made before the memory trial, so that the trial counts it.
        self._unsharded = self._model_with(plan.weights, self.config.model.layers) if shards > 1 else None
        fitting = fit_micro_batch(model, dtype, first_micro_batch(self.config, devices), sample, shards)
        self.train_step = TrainStep(model, self.config, devices, dtype, devices.smallest(fitting))
        state = plan.resumed.state if plan.resumed else None
        self._validator = Validator(self.run, self.mixture, self.config, self.objectives, dtype, state)
        self._check_batch = plan.resumed.check_batch if plan.resumed else sample.rows(0, 1).map(torch.clone)
        if plan.resumed:
            self._restore(plan.resumed)

    def fit_into(self, deadline: float) -> None:
        """Sets the number of steps so that the run ends by then, on the first process's clock."""
        devices, config = self.devices, self.config
        step_time = time_a_step(self.train_step, self.mixture, devices)
        started = time.perf_counter()
        self._snapshot().files()
        # One process validates while the others wait.
        held_out = sum(int(corpus.validation.block_sizes.sum()) for corpus in self.mixture.corpora.values())
        validated = devices.count * min(config.validation.phonemes, held_out)
        costs = Costs(step_time, time.perf_counter() - started, validated)
        steps = devices.from_first(lambda: steps_for_time(config, deadline - time.monotonic(), costs))
        self.config = self.train_step.config = config.model_copy(update={"steps": steps})
        devices.from_first(lambda: self.run.save_config(self.config))

    def train(self, last_step: int, watchers: Sequence[Callback], interrupt: Interrupt) -> TrainResult:
        """Trains up to `last_step`, or until a signal, and saves."""
        resumed_from = self.step or None
        with Callbacks(watchers) as callbacks:
            checkpointer = Checkpointer(self.run, self.mixture, self.config.checkpoint, callbacks.after_save)
            try:
                caught = self._loop(last_step, callbacks, checkpointer, interrupt)
            finally:
                checkpointer.wait()
        self.mixture.check_unchanged()
        model, evaluation = self._whole_model(), self._validator.latest
        if self.devices.is_first and not caught and (not evaluation or evaluation.step != self.step):
            evaluation = self._evaluate(model, callbacks)
        checkpoint = self.run.checkpoint_at(self.step)
        return TrainResult(
            run=str(self.run.path),
            step=self.step,
            steps=self.config.steps,
            resumed_from=resumed_from,
            finished=self.step == self.config.steps,
            interrupted=signal.Signals(caught).name if caught else None,
            skipped_steps=self.train_step.counters.skipped,
            weights_sha256=weights_sha256(model.state_dict()),
            phonemes_per_second=self._speed.overall,
            eval=evaluation,
            **(advise(checkpoint, evaluation, self.run.probes)._asdict() if self.devices.is_first else {}),
        )

    def _loop(self, last_step: int, callbacks: Callbacks, checkpointer: Checkpointer, interrupt: Interrupt) -> int:
        """Returns the number of the signal that cut it short, or 0."""
        config, devices, counters = self.config, self.devices, self.train_step.counters
        steps, started = range(self.step + 1, last_step + 1), time.perf_counter()
        for step, batch in self.loader.prefetched(steps, devices):
            record = self.train_step(step, batch)
            self.step, seconds = step, time.perf_counter() - started
            record = callbacks.guarded("the speed monitor", partial(self._speed.add, record, seconds)) or record

            is_best = False
            if step % config.validation.every == 0 or step == config.steps:
                record, is_best = self._validate(record, callbacks)
            follows_resume = step == steps.start and step > 1
            callbacks.after_step(record.model_copy(update={"resumed": follows_resume}))
            if counters.bad_streak >= config.optimizer.max_bad_steps:
                raise _diverged(step, f"the last {counters.bad_streak} steps had non-finite losses or gradients")

            # Signals reach the processes at different times, and only the first keeps the checkpoints' clock.
            due = is_best or (devices.is_first and checkpointer.is_due(step) and not record.skipped)
            caught, save = devices.all_reduce_max(interrupt.signal_number, due)
            if caught or save or step == last_step:
                snapshot = self._snapshot()
                if devices.is_first:
                    callbacks.before_save()
                    checkpointer.save(snapshot)
                self.mixture.check_unchanged()
            if caught:
                return caught if step < config.steps else 0
            started = time.perf_counter()
        return 0

    def _validate(self, record: StepRecord, callbacks: Callbacks) -> tuple[StepRecord, bool]:
        model = self._whole_model()
        if not self.devices.is_first or not (evaluation := self._evaluate(model, callbacks)):
            return record, False
        is_best = self._validator.remember(evaluation, record.layers, self.train_step.counters.is_settled(self.step))
        return record.model_copy(update={"eval": evaluation}), is_best

    def _evaluate(self, model: PretrainingModel, callbacks: Callbacks) -> Evaluation | None:
        settled = self.train_step.counters.is_settled(self.step)
        return callbacks.guarded("validation", lambda: self._validator.evaluate(model, self.step, settled))

    def _snapshot(self) -> Snapshot:
        """Copies the training state, and refuses non-finite weights. All processes must call this."""
        model = self._whole_model()
        weights, optimizer = (sharding.snapshot(part) for part in (model.state_dict(), self.train_step.optimizer.state))
        loss = model.check_loss(self._check_batch)
        if not math.isfinite(loss):
            raise _diverged(self.step, "the weights give a non-finite loss")
        state = TrainState(
            plbert=__version__,
            step=self.step,
            config=self.config,
            layers=model.encoder.shape.layers,
            corpora=self.mixture.identities,
            teachers=teachers_of(self.objectives),
            weights_sha256=weights_sha256(weights),
            check_loss=loss,
            counters=self.train_step.counters.model_copy(),
            eval=self._validator.latest,
            validations=list(self._validator.validations),
        )
        return Snapshot(state, weights, optimizer, self._check_batch)

    def _restore(self, saved: Snapshot) -> None:
        state = saved.state
        self.train_step.model.encoder.set_layers(state.layers)
        self.train_step.optimizer.load(saved.optimizer)
        self.train_step.counters = state.counters.model_copy()

    def _whole_model(self) -> PretrainingModel:
        """The model as one process can run it. Under FSDP, all processes must call this."""
        model = self.train_step.model
        if not any(map(sharding.is_sharded, (weights := model.state_dict()).values())):
            return model
        assert self._unsharded is not None
        self._unsharded.load_state_dict(sharding.snapshot(weights))
        self._unsharded.encoder.set_layers(model.encoder.shape.layers)
        return self._unsharded

    def _model_with(self, weights: dict[str, torch.Tensor], layers: int) -> PretrainingModel:
        model = PretrainingModel(self.config, self.mixture, self.objectives)
        load_strictly(model, weights, "The checkpoint")
        model.encoder.set_layers(layers)
        return model.to(self.devices.device)


def _diverged(step: int, cause: str) -> PlbertError:
    return PlbertError(
        f"Stopped at step {step}: {cause}. The last good checkpoint is kept. Resume from it with lower rates "
        "(--set optimizer.lr=… --set optimizer.matrix_lr=…) or with --set hardware.precision=fp32."
    )
