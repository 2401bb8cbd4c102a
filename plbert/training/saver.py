"""Writes checkpoints in the background, and thins out the old ones."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from plbert.config import Checkpointing
from plbert.corpus.mixture import Mixture
from plbert.errors import PlbertError
from plbert.evaluation.verdict import total_loss
from plbert.training.checkpoint import Snapshot
from plbert.training.run import Run


class Saver:
    def __init__(self, run: Run, mixture: Mixture, settings: Checkpointing, on_saved: Callable[[int], None]) -> None:
        self._run, self._settings, self._on_saved = run, settings, on_saved
        self._maps, self._texts = mixture.maps, {name: corpus.text for name, corpus in mixture.originals.items()}
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None
        self._last = time.monotonic()

    def overdue(self) -> bool:
        """Whether the clock calls for a checkpoint. Also raises the error of a save that has failed meanwhile."""
        if self._pending and self._pending.done():
            self.wait()
        return time.monotonic() - self._last >= 60 * self._settings.minutes

    def save(self, snapshot: Snapshot) -> None:
        self.wait()
        self._last = time.monotonic()
        self._pending = self._thread.submit(self._write, snapshot)

    def wait(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.result()

    def _write(self, snapshot: Snapshot) -> None:
        step = snapshot.state["step"]
        try:
            self._run.checkpoint_at(step).write(snapshot, self._maps, self._texts)
        except OSError as error:
            earlier = self._run.steps()
            rest = f"Step {earlier[-1]} is whole, and the same command resumes from it." if earlier else ""
            raise PlbertError(
                f"Can't save step {step} in {self._run.path}: {error.strerror}. Free some space there. {rest}"
            ) from error
        best = min(snapshot.state["validations"], key=total_loss, default=None)
        self._run.prune(self._settings.keep, also=[best["step"]] if best else [])
        self._on_saved(step)
