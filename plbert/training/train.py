"""`train`: starts a run or carries it on, on one device or many."""

import os
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from plbert.console import say
from plbert.errors import InputError
from plbert.files import PathLike, Paths, as_paths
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
from plbert.training.teaching import NotTaughtError, teach


def train(
    data: Paths = None,
    run: PathLike | None = None,
    config: PathLike | None = None,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    stop_at: int | None = None,
    seed: int | None = None,
    init_from: PathLike | None = None,
    keep_old: float | None = None,
    teacher: str | None = None,
    settings: Mapping[str, Any] | None = None,
    devices: int | None = None,
    after_save: Callable[[Path], object] | None = None,
) -> dict[str, Any]:
    """Trains on the corpus or corpora `data` in the folder `run`, and returns what `plbert train --json` prints.

    `config` is a preset's name or a YAML file, and `settings` overrides its keys, as in `{"checkpoint.every": 100}`.
    `after_save` is called with the run's folder after a checkpoint; `plbert.train` refreshes the report with it.
    """
    if stop_at is not None and stop_at < 1:
        raise InputError(f"--stop-at must be at least 1, not {stop_at}.")
    if keep_old is not None and not 0 < keep_old < 1:
        raise InputError(f"--keep-old takes a share between 0 and 1, such as 0.3, not {keep_old:g}.")
    flags = {"steps": steps, "minutes": minutes, "seed": seed, "teacher.model": teacher}
    stated = {**(settings or {}), **{key: value for key, value in flags.items() if value is not None}}
    run_name, config_name, origin = (None if path is None else os.fspath(path) for path in (run, config, init_from))
    request = Request(as_paths(data), run_name, config_name, stated, stop_at, origin, keep_old, after_save)
    count = process_count(devices)
    start = partial(launch, request, count) if count > 1 else partial(train_here, request)
    try:
        return start()
    except NotTaughtError as missing:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise
        corpora, wanted = missing.corpora, missing.settings
    teach(str(wanted.model), corpora, layer=wanted.layer, dimensions=wanted.dimensions)
    return start()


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
        saver = Saver(run, session.mixture, config.checkpoint, monitors.saved)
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
    epochs, shares = session.sampler.epochs(config.steps), session.sampler.shares
    mix = [
        f"\n  {name}: {corpus.path}, {shares[name]:.0%} of the mix, {epochs[name]:.1f} epochs"
        for name, corpus in session.mixture.originals.items()
    ]
    once = f", {max(epochs.values()):.1f} epochs" if len(mix) == 1 else ""
    return (
        f"Training {config.preset} ({parameters / 1e6:.1f}M in the encoder) on {session.mixture} in {plan.run}: "
        f"{config.steps:,} steps of {config.batch.phonemes:,} phonemes{once}; "
        f"{devices.count} × {devices.device.type} in {str(stepper.dtype).removeprefix('torch.')}, "
        f"up to {stepper.micro_batch:,} phonemes a pass.{'' if once else ''.join(mix)}"
    )
