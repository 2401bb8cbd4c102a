"""All that watches a run: the screen, `metrics.jsonl`, trackers and the report. A fault in any is one warning."""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from plbert.config import Config, flat
from plbert.console import duration, progress, say, warn
from plbert.files import fingerprint
from plbert.training.metrics import MetricsFile
from plbert.training.pace import Forecast, Speed
from plbert.training.run import Run
from plbert.training.stepper import StepResult

T = TypeVar("T")
_REPORT_SECONDS = 30


class Monitors:
    """Only the first process is `active`."""

    def __init__(
        self,
        run: Run,
        config: Config,
        first_step: int,
        last_step: int,
        active: bool,
        report: Callable[[Path], object] | None,
    ) -> None:
        self._run, self._config, self._first, self._last, self._active = run, config, first_step, last_step, active
        self.speed = Speed()
        self._warned: set[str] = set()
        self._exits = ExitStack()
        self._metrics: MetricsFile | None = None
        self._trackers: dict[str, Any] = {}
        self._recent: deque[StepResult] = deque(maxlen=config.log.every)
        self._show: Callable[[float | None, str], None] = lambda *_: None
        self._forecast, self._has_forecast = Forecast(config, last_step), False
        self._report, self._reported = report, -math.inf

    def __enter__(self) -> Self:
        if self._active:
            self._metrics = self.guarded("metrics.jsonl", lambda: MetricsFile(self._run.metrics_file, self._first - 1))
            self._show = self._exits.enter_context(progress("training", in_logs=False))
            for name in self._config.log.trackers:
                if tracker := self.guarded(name, partial(self._start_tracker, name)):
                    self._trackers[name] = tracker
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()
        if self._metrics:
            self._metrics.close()
        for name, tracker in self._trackers.items():
            self.guarded(name, tracker.finish)

    def guarded(self, name: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Exception as error:
            if name not in self._warned:
                self._warned.add(name)
                warn(f"{name} failed, and training goes on: {type(error).__name__}: {error}")
            return None

    def record(self, step: int, result: StepResult, seconds: float, figures: dict[str, Any] | None) -> None:
        if not self._active:
            return
        record: dict[str, Any] = {"step": step, **result._asdict()}
        if not self._config.teacher.model:
            del record["teacher_loss"]
        record |= self.guarded("the speed monitor", lambda: self.speed.add(result.phonemes, seconds)) or {}
        flags = {"skipped": result.skipped, "resumed": step == self._first > 1, "eval": figures}
        record |= {key: value for key, value in flags.items() if value}
        if self._metrics:
            self.guarded("metrics.jsonl", partial(self._metrics.write, record))
        self.guarded("the display", lambda: self._display(step, result, record))
        numbers = {key.replace(".", "/"): v for key, v in flat(record).items() if isinstance(v, int | float)}
        for name, tracker in self._trackers.items() if figures or step % self._config.log.every == 0 else ():
            self.guarded(name, partial(tracker.log, numbers, step=step))

    def sync(self) -> None:
        """Before a checkpoint, so that no power cut leaves it ahead of the metrics."""
        if self._metrics:
            self.guarded("metrics.jsonl", self._metrics.sync)

    def saved(self, step: int) -> None:
        """Refreshes the report, in the thread that wrote the checkpoint."""
        if self._report and (step == self._last or time.monotonic() - self._reported > _REPORT_SECONDS):
            self._reported = time.monotonic()
            self.guarded("the report", partial(self._report, self._run.path))

    def _display(self, step: int, result: StepResult, record: dict[str, Any]) -> None:
        if not result.skipped:
            self._recent.append(result)
        recent = self._recent or [result]
        phonemes, words, teacher = (sum(part) / len(recent) for part in zip(*(p[:3] for p in recent), strict=True))
        taught = f"teacher loss {teacher:.3f}  " if self._config.teacher.model else ""
        left = self._forecast.left(step, result.layers)
        if not self._has_forecast and self._forecast.is_sound and step < self._last:
            self._has_forecast = True
            say(f"The {self._last - step:,} steps to come will take about {duration(left)}.")
        line = (
            f"step {step}/{self._config.steps}  phoneme loss {phonemes:.3f}  word loss {words:.3f}  {taught}"
            f"{record.get('phonemes_per_second', 0):,.0f} phonemes/s  {duration(left)} left"
        )
        self._show(step / self._config.steps, line)
        if step % self._config.log.every == 0 or step in (self._first, self._last):
            say(line)
        if figures := record.get("eval"):
            say(f"held out at step {step}: {figures['verdict']}. {figures['evidence']}")

    def _start_tracker(self, name: str) -> Any:
        from accelerate.tracking import TensorBoardTracker, WandBTracker

        path = self._run.path
        if name == "tensorboard":
            tracker = TensorBoardTracker("tensorboard", path, purge_step=self._first)
        else:
            identity = fingerprint([str(path.resolve()), self._run.fingerprints, self._config.seed])[:16]
            settings = self._config.model_dump(mode="json")
            tracker = WandBTracker("plbert", name=path.name, dir=path, id=identity, resume="allow", config=settings)
        tracker.start()
        return tracker
