"""What follows a checkpoint: the report's refresh, and a caller's own function."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from plbert.corpus.mixture import Mixture
from plbert.evaluation.report import write_page
from plbert.runs.run import Run
from plbert.training.callbacks.base import Callback

_REPORT_SECONDS = 30


class ReportRefresh(Callback):
    name = "the report"

    def __init__(self, run: Run, mixture: Mixture, last_step: int) -> None:
        self._run, self._mixture, self._last_step, self._written = run, mixture, last_step, -math.inf

    def after_save(self, step: int) -> None:
        if step == self._last_step or time.monotonic() - self._written > _REPORT_SECONDS:
            self._written, checkpoint = time.monotonic(), self._run.checkpoint_at(step)
            write_page(self._run, checkpoint, self._mixture, checkpoint.state.eval)


class AfterSave(Callback):
    name = "after_save"

    def __init__(self, run: Run, function: Callable[[Path], object]) -> None:
        self._run, self._function = run, function

    def after_save(self, step: int) -> None:
        self._function(self._run.path)
