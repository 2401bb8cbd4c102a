"""`train`: starts a run or carries it on, on one device or many."""

import os
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from plbert.console import say
from plbert.errors import InputError
from plbert.files import PathLike
from plbert.model.weights import weights_sha256
from plbert.training.devices import Devices
from plbert.training.interrupts import Interrupt, catching_signals
from plbert.training.launch import launch, process_count
from plbert.training.loop import run_steps
from plbert.training.monitors import Monitors
from plbert.training.plan import Plan, Request, planned
from plbert.training.run import Run
from plbert.training.saver import Saver
from plbert.training.session import Session


def train(
    data: PathLike | Sequence[PathLike] | None = None,
    run: PathLike | None = None,
    config: PathLike | None = None,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    stop_at: int | None = None,
    seed: int | None = None,
    init_from: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    devices: int | None = None,
    after_save: Callable[[Path], object] | None = None,
) -> dict[str, Any]:
    """Trains on the corpus `data` in the folder `run`, and returns what `plbert train --json` prints.

    `config` is a preset's name or a YAML file, and `settings` overrides its keys, as in `{"checkpoint.every": 100}`.
    `after_save` is called with the run's folder after a checkpoint; `plbert.train` refreshes the report with it.
    """
    corpora = [data] if isinstance(data, str | os.PathLike) else list(data or [])
    if len(corpora) > 1:
        raise InputError("A run takes one --data. To train on several sources, give them all to `plbert build-map`.")
    if stop_at is not None and stop_at < 1:
        raise InputError(f"--stop-at must be at least 1, not {stop_at}.")
    flags = {key: value for key, value in (("steps", steps), ("minutes", minutes), ("seed", seed)) if value is not None}
    data_name, run_name, config_name, origin = (
        None if path is None else os.fspath(path) for path in (next(iter(corpora), None), run, config, init_from)
    )
    request = Request(data_name, run_name, config_name, {**(settings or {}), **flags}, stop_at, origin, after_save)
    count = process_count(devices)
    return launch(request, count) if count > 1 else train_here(request)


def train_here(request: Request) -> dict[str, Any]:
    """One process's part. Only the first reads and writes the run's folder."""
    started, devices, interrupt = time.monotonic(), Devices(), Interrupt()
    with ExitStack() as stack:
        stack.enter_context(catching_signals(interrupt))
        preset = "base" if devices.device.type == "cuda" else "small"
        plan = devices.from_first(lambda: stack.enter_context(planned(request, preset)))
        session, run = Session(plan, devices), Run(plan.run)
        resumed_from = session.step or None
        if plan.config.minutes and not resumed_from:
            session.fit_into(started + 60 * plan.config.minutes)
            devices.from_first(lambda: run.save_config(session.config))
        config = session.config
        last_step = min(config.steps, request.stop_at or config.steps)
        if devices.is_first and session.step < last_step:
            say(_introduction(plan, session))
        monitors = Monitors(run, config, session.step + 1, last_step, devices.is_first, request.after_save)
        saver = Saver(run, session.corpus, config.checkpoint, monitors.saved)
        stack.callback(saver.wait)
        with monitors:
            caught = run_steps(session, last_step, monitors, saver, interrupt)
        saver.wait()

        model, figures = session.whole_model(), session.figures
        if devices.is_first and not caught and (not figures or figures["step"] != session.step):
            figures = monitors.guarded("validation", partial(session.evaluate, model))
        result = {
            "run": str(plan.run),
            "step": session.step,
            "steps": config.steps,
            "resumed_from": resumed_from,
            "finished": session.step == config.steps,
            "interrupted": signal.Signals(caught).name if caught else None,
            "skipped_steps": session.stepper.counters.skipped,
            "weights_sha256": weights_sha256(model.state_dict()),
            "phonemes_per_second": monitors.speed.overall,
            "eval": figures,
        }
    result = devices.from_first(lambda: result)
    devices.close()
    return result


def _introduction(plan: Plan, session: Session) -> str:
    config, devices, stepper = session.config, session.devices, session.stepper
    parameters = sum(parameter.numel() for parameter in stepper.model.encoder.parameters())
    return (
        f"Training {config.preset} ({parameters / 1e6:.1f}M in the encoder) on {plan.data} in {plan.run}: "
        f"{config.steps:,} steps of {config.batch.phonemes:,} phonemes, {session.sampler.epochs(config.steps):.1f} "
        f"epochs; {devices.count} × {devices.device.type} in {str(stepper.dtype).removeprefix('torch.')}, "
        f"up to {stepper.micro_batch:,} phonemes a pass."
    )
