"""Reads a checkpoint's tensors, writes new ones in the background, and prunes the old ones."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import safetensors.torch
from torch import Tensor

from plbert.batches.batch import Batch
from plbert.config import Checkpointing, Config
from plbert.core.console import tell
from plbert.core.errors import MismatchError, PlbertError
from plbert.corpus.mixture import Mixture
from plbert.model.weights import load_strictly, read_safetensors
from plbert.runs.checkpoint import CHECK_BATCH, OPTIMIZER, Checkpoint
from plbert.runs.history import History
from plbert.runs.run import Run
from plbert.runs.state import WEIGHTS, TrainState
from plbert.training.model import PretrainingModel
from plbert.training.objectives import teachers_of
from plbert.training.objectives.base import Objective

_CHECK_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Snapshot:
    """The training state after a step. Loaded again, the weights must give `state.check_loss` on `check_batch`."""

    state: TrainState
    weights: dict[str, Tensor]
    optimizer: dict[str, Tensor]
    check_batch: Batch

    @classmethod
    def read(cls, checkpoint: Checkpoint) -> "Snapshot":
        def tensors_in(file: str) -> dict[str, Tensor]:
            tensors = read_safetensors(checkpoint.path / file)
            return {name: tensors[name] for name in tensors if not any(part in name for part in state.unused_tensors)}

        state = checkpoint.state
        return cls(state, tensors_in(WEIGHTS), tensors_in(OPTIMIZER), Batch(tensors_in(CHECK_BATCH)))

    def check_resumes(self, config: Config, mixture: Mixture, objectives: Sequence[Objective]) -> None:
        """Refuses another teacher, and weights that don't give the loss that they gave."""
        if teachers_of(objectives) != self.state.teachers:
            problem = f"The teacher has changed: {config.voice.model} has other weights now."
            raise MismatchError([problem], "Restore the old teacher, or start a new --run with --init-from this one.")
        model = PretrainingModel(config, mixture, objectives)
        load_strictly(model, self.weights, "The checkpoint")
        if self.state.check_loss is None:
            return
        model.encoder.set_layers(self.state.layers)
        loss = model.check_loss(self.check_batch)
        if not math.isclose(loss, self.state.check_loss, rel_tol=_CHECK_TOLERANCE):
            problem = f"The loaded model's loss on a fixed batch is {loss:.4f}, but it was {self.state.check_loss:.4f}."
            raise MismatchError([problem], "The weights did not arrive as they were saved, so no step was taken.")
        tell(f"Resumed from step {self.state.step}: the loss on its fixed batch is as it was saved.")

    def files(self) -> dict[str, bytes]:
        tensors = {WEIGHTS: self.weights, OPTIMIZER: self.optimizer, CHECK_BATCH: self.check_batch.tensors}
        return {name: safetensors.torch.save(content) for name, content in tensors.items()}


class Checkpointer:
    def __init__(self, run: Run, mixture: Mixture, settings: Checkpointing, on_saved: Callable[[int], None]) -> None:
        self._run, self._settings, self._on_saved = run, settings, on_saved
        self._maps, self._texts = mixture.maps, {name: corpus.text for name, corpus in mixture.originals.items()}
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None
        self._last = time.monotonic()

    def is_due(self, step: int) -> bool:
        """Whether enough steps or time have passed for a save. Raises the error of a background save that failed."""
        if self._pending and self._pending.done():
            self.wait()
        return step % self._settings.every == 0 or time.monotonic() - self._last >= 60 * self._settings.minutes

    def save(self, snapshot: Snapshot) -> None:
        self.wait()
        self._last = time.monotonic()
        self._pending = self._thread.submit(self._write, snapshot)

    def wait(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.result()

    def _write(self, snapshot: Snapshot) -> None:
        step = snapshot.state.step
        try:
            self._run.checkpoint_at(step).write(snapshot.state, snapshot.files(), self._maps, self._texts)
        except OSError as error:
            earlier = self._run.steps()
            rest = f"Step {earlier[-1]} is whole, and the same command resumes from it." if earlier else ""
            raise PlbertError(
                f"Can't save step {step} in {self._run.path}: {error.strerror}. Free some space there. {rest}"
            ) from error
        best = History(tuple(snapshot.state.validations)).best
        self._run.prune(self._settings.keep, also=[best.step] if best else [])
        self._on_saved(step)
