"""The shard jobs on a Dask cluster whose workers see the build's folder at the same path.

Each of Dask's threads drives a worker process of ours, so a G2P that crashes or hangs is handled as it is locally.
Dask gives a lost worker's job to another, and a shard appears whole or not at all.
"""

import threading
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from plbert import __version__
from plbert.build.pool import Worker
from plbert.build.shards import ShardJob
from plbert.core.console import tell, warn
from plbert.core.errors import InputError, MismatchError, PlbertError
from plbert.text.spec import TextSpec, installed_version

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 5
# On a Dask worker: our processes, by build and thread.
_workers: dict[tuple[str, int], Worker] = {}


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--cluster needs Dask: pip install '.[cluster]' in the checkout, on every host.") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. `dask scheduler` starts one.") from None


def run_jobs(jobs: Iterable[ShardJob], folder: Path, spec: TextSpec, client: Any) -> Iterator[ShardJob]:
    """Like `pool.run_jobs`."""
    # Only a worker that shares the folder sees this file.
    token = folder.resolve() / f"build-{uuid.uuid4().hex}"
    token.touch()
    pending: deque[tuple[ShardJob, Any]] = deque()
    try:
        _check_workers(client, spec, token)
        for job in jobs:
            pending.append((job, client.submit(_Task(job, spec, token), key=f"{token.name}-{uuid.uuid4().hex}")))
            while pending and (pending[0][1].done() or len(pending) > 3 * max(1, sum(client.nthreads().values()))):
                yield _finished(client, *pending.popleft())
        while pending:
            yield _finished(client, *pending.popleft())
    finally:
        token.unlink(missing_ok=True)
        with suppress(Exception):  # the scheduler may be what failed
            client.cancel([future for _, future in pending])
            client.run(_close_workers, token.name, on_error="ignore")


def _check_workers(client: Any, spec: TextSpec, token: Path) -> None:
    if not client.nthreads():
        tell(f"Waiting for a worker. Start one with: dask worker {client.scheduler.address}")
        client.wait_for_workers(1)
    try:
        answers = client.run(_problem, spec, __version__, token, on_error="return")
    except Exception as error:
        raise InputError(f"The workers can't run plbert: {error!r}. Install it on each host.") from error
    problems = [f"The worker at {address} {problem}." for address, problem in answers.items() if problem]
    if problems:
        raise MismatchError(problems, "Stop these workers, or set them up as this machine is.")
    threads = sum(client.nthreads().values())
    tell(f"Phonemising with {spec.description} on {threads} thread(s) of {len(answers)} worker(s).")


def _finished(client: Any, job: ShardJob, future: Any) -> ShardJob:
    warned = False
    while True:
        try:
            future.result(timeout=_PATIENCE_SECONDS)
            return job
        except TimeoutError:
            if not warned and (warned := not client.nthreads()):
                warn("no worker is left. The build goes on when one joins.")
        except PlbertError:
            raise
        except Exception as error:
            raise PlbertError(
                f"The cluster failed near {job.documents[0].label!r}: {error!r}. The same command resumes."
            ) from error


class _Task:
    """What a Dask worker runs. It checks the worker again, since one may join at any time."""

    def __init__(self, job: ShardJob, spec: TextSpec, token: Path) -> None:
        self._job, self._spec, self._version, self._token = job, spec, __version__, token

    def __call__(self) -> None:
        from distributed import get_worker

        host, key = get_worker(), (self._token.name, threading.get_ident())
        if key not in _workers:
            problem = _problem(self._spec, self._version, self._token)
            if problem:
                raise MismatchError([f"The worker at {host.address} {problem}."], "Stop it; the same command resumes.")
            _workers[key] = Worker(self._spec, Path(mkdtemp(dir=host.local_directory)) / "worker")
        _workers[key].run(self._job, self._token.with_name(self._job.name))


def _problem(spec: TextSpec, version: str, token: Path) -> str | None:
    if version != __version__:
        return f"has plbert {__version__}, and this machine {version}"
    try:
        installed = installed_version(spec.g2p)
        if installed != spec.g2p_version:
            return f"has version {installed} of the G2P, and this machine {spec.description}"
    except InputError as error:
        return f"lacks the G2P: {str(error).rstrip('.')}"
    return None if token.exists() else f"doesn't see {token.parent}; --out must be on a shared file system"


def _close_workers(build: str) -> None:
    for key in [key for key in _workers if key[0] == build]:
        _workers.pop(key).close()
