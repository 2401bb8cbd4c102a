"""`train`: starts a run or carries it on, on one device or many."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from plbert.core.console import warn
from plbert.core.errors import InputError
from plbert.core.files import PathLike, Paths, as_paths
from plbert.model.devices import default_device, unusable_gpu
from plbert.training.distributed.devices import Devices
from plbert.training.distributed.launch import launch, process_count
from plbert.training.plan import Plan, Request, planned
from plbert.training.process import carry_out
from plbert.training.trainer import TrainResult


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
    `teacher` is "auto", "none", or an encoder of phonemes, such as a voice's.
    `after_save` is called with the run's folder after each checkpoint.
    """
    if stop_at is not None and stop_at < 1:
        raise InputError(f"--stop-at must be at least 1, not {stop_at}.")
    if keep_old is not None and not 0 < keep_old < 1:
        raise InputError(f"--keep-old takes a share between 0 and 1, such as 0.3, not {keep_old:g}.")
    flags = {"steps": steps, "minutes": minutes, "seed": seed}
    stated = {**(settings or {}), **{key: value for key, value in flags.items() if value is not None}}
    run_name, config_name, origin = (None if path is None else os.fspath(path) for path in (run, config, init_from))
    request = Request(as_paths(data), run_name, config_name, stated, stop_at, origin, keep_old, after_save, teacher)
    problem = unusable_gpu()
    if problem and default_device().type == "cuda":
        raise InputError(f"Can't train: {problem}")
    if problem:
        warn(f"TRAINING ON THE CPU, NOT THE GPU: {problem}")
    count = process_count(devices)
    if count > 1:
        with planned(request) as plan:
            return launch(partial(_in_one_rank, plan), count).as_json()
    # This is the only process, or one of those that a launcher such as torchrun has started.
    with ExitStack() as stack:
        group = Devices()
        return carry_out(group.from_first(lambda: stack.enter_context(planned(request))), group).as_json()


def _in_one_rank(plan: Plan) -> TrainResult:
    return carry_out(plan, Devices())
