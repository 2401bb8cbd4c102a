"""Starts one process for each device, with torch's launcher, and brings back the first one's result or error."""

import logging
import os
import pickle
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast
from unittest.mock import patch

import torch
from torch.distributed.elastic.multiprocessing.api import SignalException
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from plbert.core.errors import InputError, PlbertError
from plbert.model.devices import default_device
from plbert.training.interrupts import catching_signals

T = TypeVar("T")
_SECONDS_TO_SAVE = 600  # after a signal; the launcher's own 30 can end before a slow step is saved


def process_count(asked: int | None) -> int:
    """How many processes we must start ourselves; 1 under `torchrun` or `accelerate launch`, which have done it."""
    if asked is not None and asked < 1:
        raise InputError(f"--devices must be at least 1, not {asked}.")
    if "LOCAL_RANK" in os.environ or "ACCELERATE_MIXED_PRECISION" in os.environ:
        started = int(os.environ.get("WORLD_SIZE", 1))
        if asked not in (None, started):
            raise InputError(f"--devices is {asked}, but the launcher started {started} process(es). Use only one way.")
        return 1
    kind = default_device().type
    available = torch.cuda.device_count() if kind == "cuda" else 1
    if kind != "cpu" and asked and asked > available:
        raise InputError(f"--devices is {asked}, but {available} {kind} device(s) are visible.")
    return asked or available


def launch(job: Callable[[], T], count: int) -> T:
    """Runs `job`, which must be picklable, in `count` processes, and returns the first one's result."""
    environment = {
        "OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // count)),
        "PYTHONPATH": os.pathsep.join(sys.path),
        "TORCH_ELASTIC_SHUTDOWN_TIMEOUT": str(_SECONDS_TO_SAVE),
    }
    logging.getLogger("torch.distributed").setLevel(logging.CRITICAL)
    failure: Exception | None = None
    # The launcher sets signal handlers of its own, and `catching_signals` puts the caller's back.
    with TemporaryDirectory(prefix="plbert-") as name, patch.dict(os.environ, environment), catching_signals(_stop):
        folder = Path(name)
        (folder / "job").write_bytes(pickle.dumps(job))
        meeting: dict[str, Any] = {"rdzv_backend": "c10d", "rdzv_endpoint": "127.0.0.1:0", "local_addr": "127.0.0.1"}
        config = LaunchConfig(
            1, 1, count, run_id=folder.name, max_restarts=0, signals_to_handle="SIGTERM,SIGINT", **meeting
        )
        try:
            elastic_launch(config, sys.executable)(
                "-P", "-m", "plbert.training.distributed.rank", name, str(os.getpid())
            )
        except (ChildFailedError, SignalException) as error:
            failure = error
        outcomes = {int(file.stem): pickle.loads(file.read_bytes()) for file in sorted(folder.glob("*.outcome"))}
    if 0 in outcomes and not isinstance(outcomes[0], Exception) and not isinstance(failure, ChildFailedError):
        return cast(T, outcomes[0])
    raise _cause(outcomes, failure)


def _stop(number: int) -> None:
    raise SignalException("Stopped by a signal.", signal.Signals(number))


def _cause(outcomes: dict[int, object], failure: Exception | None) -> BaseException:
    errors = [outcome for outcome in outcomes.values() if isinstance(outcome, PlbertError)]
    if errors:
        return errors[0]
    if not isinstance(failure, ChildFailedError):
        return KeyboardInterrupt()
    # A process that was killed is the cause; those that then lost their connection are not.
    rank, process = min(failure.failures.items(), key=lambda item: (item[0] in outcomes, item[1].timestamp))
    how = f"was killed by signal {-process.exitcode}" if process.exitcode < 0 else "failed"
    message = f"Process {rank} {how}, so all were stopped. The same command resumes.\n{outcomes.get(rank, '')}"
    return PlbertError(message.strip())
