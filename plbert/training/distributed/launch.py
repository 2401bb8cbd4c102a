"""Starts one process for each device, and ends them all when one fails.

torch's launcher kills its ranks 30 seconds after a signal, which can be before a slow step is saved.
"""

import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar, cast

import torch

from plbert.errors import InputError, PlbertError
from plbert.model.devices import default_device
from plbert.training.interrupts import Interrupt, catching_signals

T = TypeVar("T")
_GRACE_SECONDS = 15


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
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    threads = {"OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // count))}
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count}
    shared = os.environ | threads | {"PYTHONPATH": os.pathsep.join(sys.path)}
    ranks: list[subprocess.Popen[bytes]] = []
    interrupt = Interrupt()

    def pass_on(number: int) -> None:
        interrupt(number)
        for rank in ranks:
            rank.send_signal(number)

    with catching_signals(pass_on), ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="plbert-")))
        (folder / "job").write_bytes(pickle.dumps(job))
        replies = [folder / str(index) for index in range(count)]
        for index, reply in enumerate(replies):
            place = {key: str(value) for key, value in (group | {"RANK": index, "LOCAL_RANK": index}).items()}
            command = [sys.executable, "-P", "-m", "plbert.training.distributed.rank", str(folder / "job"), str(reply)]
            # A rank ends when its standard input closes, which happens however the launcher dies.
            rank = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, env=shared | place))
            stack.callback(rank.kill)
            ranks.append(rank)
        statuses = _wait(ranks)
        sent = [pickle.loads(reply.read_bytes()) if reply.exists() else None for reply in replies]
    if statuses[0] == 0:
        return cast(T, sent[0])
    raise _failure([(status or 0, outcome) for status, outcome in zip(statuses, sent, strict=True)], interrupt)


def _wait(ranks: list[subprocess.Popen[bytes]]) -> list[int | None]:
    """Each rank's status. After a failure the others get a moment to end by themselves."""
    deadline = float("inf")
    while None in (statuses := [rank.poll() for rank in ranks]) and time.monotonic() < deadline:
        if any(statuses):
            deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
        time.sleep(0.05)
    return statuses


def _failure(outcomes: list[tuple[int, object]], interrupt: Interrupt) -> BaseException:
    if errors := [sent for _, sent in outcomes if isinstance(sent, PlbertError)]:
        return errors[0]
    if interrupt.signal_number:
        return KeyboardInterrupt()
    # A rank that was killed is the cause; those that then lost their connection are not.
    index, (status, sent) = min(enumerate(outcomes), key=lambda entry: (not entry[1][0], entry[1][1] is not None))
    how = f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
    return PlbertError(f"Process {index} {how}, so all were stopped. The same command resumes.\n{sent or ''}".strip())
