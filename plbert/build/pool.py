"""Worker processes that survive their G2P. espeak-ng is native code: it can crash or hang on a sentence.

Each worker counts its steps (a page, a sentence) in shared memory. When it dies or stalls twice at the same step,
the shard is run again without that step. Workers are fresh interpreters, so a script needs no `__main__` guard.
"""

import mmap
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from plbert.build.shards import ShardJob
from plbert.core.console import tell
from plbert.core.errors import PlbertError
from plbert.text.spec import TextSpec

HANG_SECONDS = 20.0
IDLE = -1
_MAX_CRASHES = 20


def run_jobs(jobs: Iterable[ShardJob], folder: Path, spec: TextSpec, workers: int) -> Iterator[ShardJob]:
    """Writes each job's shard into `folder` and yields the job, in order. Only a few jobs are read ahead."""
    tell(f"Phonemising with {spec.description} on {workers} worker(s).")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="plbert-", ignore_cleanup_errors=True)))
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for index in range(workers):
            worker = Worker(spec, scratch / str(index))
            stack.callback(worker.close)
            idle.put(worker)

        def run(job: ShardJob) -> ShardJob:
            worker = idle.get()
            try:
                worker.run(job, folder / job.name)
            finally:
                idle.put(worker)
            return job

        pending: deque[Future[ShardJob]] = deque()
        for job in jobs:
            pending.append(threads.submit(run, job))
            while pending and (pending[0].done() or len(pending) > 3 * workers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def step_counter(path: Path) -> memoryview:
    with path.open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 8)).cast("q")


class Worker:
    def __init__(self, spec: TextSpec, scratch: Path) -> None:
        scratch.mkdir()
        (scratch / "step").write_bytes(bytes(8))
        self._spec, self._scratch = spec, scratch
        self._step = step_counter(scratch / "step")
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._starting = threading.Lock()

    def run(self, job: ShardJob, path: Path) -> None:
        failures: list[int] = []
        skip: set[int] = set()
        while not self._closed and not self._attempt(job, path, skip):
            step = self._step[0]
            if (step == IDLE and step in failures) or len(failures) > 2 * _MAX_CRASHES:
                output = (self._scratch / "log").read_bytes()[-1500:].decode(errors="replace")
                raise PlbertError(f"A worker keeps dying, near {job.documents[0].label!r}. It printed:\n{output}")
            # One failure may be the machine's fault, so a sentence is dropped only after a second.
            if step in failures:
                skip.add(step)
            failures.append(step)

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._process:
                self._process.kill()
                self._process.wait()

    def _attempt(self, job: ShardJob, path: Path, skip: set[int]) -> bool:
        self._step[0] = IDLE
        finished = threading.Event()
        try:
            process = self._process or self._start()
            assert process.stdin and process.stdout
            threading.Thread(target=self._watch, args=(process, finished), daemon=True).start()
            pickle.dump((job, path, skip), process.stdin)
            process.stdin.flush()
            error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            if self._process:
                self._process.kill()
                with suppress(OSError):
                    self._process.communicate()
            self._process = None
            return False
        finally:
            finished.set()
        if error:
            raise error
        return True

    def _start(self) -> subprocess.Popen[bytes]:
        # phonemizer copies the espeak-ng library into TMPDIR, and a killed worker can't clean up.
        environment = os.environ | {"TMPDIR": str(self._scratch), "PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", "plbert.build.worker", str(self._scratch / "step")]
        with self._starting, (self._scratch / "log").open("wb") as log:
            if self._closed:
                raise EOFError
            pipe = subprocess.PIPE
            process = self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, env=environment)
        assert process.stdin
        pickle.dump(self._spec, process.stdin)
        return process

    def _watch(self, process: subprocess.Popen[bytes], finished: threading.Event) -> None:
        step, since = IDLE, time.monotonic()
        while not finished.wait(0.25):
            if self._step[0] != step or step == IDLE:
                step, since = self._step[0], time.monotonic()
            elif time.monotonic() - since > HANG_SECONDS:
                process.kill()
                return
