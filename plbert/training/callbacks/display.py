"""The progress bar, and a line of losses now and then."""

from collections import deque
from contextlib import ExitStack
from statistics import fmean

from plbert.config import Config
from plbert.core.console import duration, progress, tell
from plbert.runs.metrics import StepRecord
from plbert.training.callbacks.base import Callback
from plbert.training.callbacks.pace import Forecast


class Display(Callback):
    name = "the display"

    def __init__(self, config: Config, steps: range) -> None:
        self._config, self._steps = config, steps
        self._exits = ExitStack()
        self._recent: deque[StepRecord] = deque(maxlen=config.log.every)
        self._has_forecast = False

    def start(self) -> None:
        self._show = self._exits.enter_context(progress("training", in_logs=False))
        self._forecast = Forecast(self._config, self._steps)

    def after_step(self, record: StepRecord) -> None:
        step, last = record.step, self._steps[-1]
        if not record.skipped:
            self._recent.append(record)
        left = self._forecast.left(step, record.layers)
        if not self._has_forecast and self._forecast.is_sound and step < last:
            self._has_forecast = True
            tell(f"The {last - step:,} steps to come will take about {duration(left)}.")
        recent = self._recent or [record]
        losses = "".join(f"{name} loss {fmean(r.losses[name] or 0 for r in recent):.3f}  " for name in record.losses)
        line = (
            f"step {step}/{self._config.steps}  {losses}"
            f"{record.phonemes_per_second or 0:,.0f} phonemes/s  {duration(left)} left"
        )
        self._show(step / self._config.steps, line)
        if step % self._config.log.every == 0 or step in (self._steps[0], last):
            tell(line)
        if record.eval:
            tell(f"held out at step {step}: {record.eval.verdict}. {record.eval.evidence}")

    def close(self) -> None:
        self._exits.close()
