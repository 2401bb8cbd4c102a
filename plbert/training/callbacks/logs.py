"""Where each step's record goes: `metrics.jsonl`, and TensorBoard or Weights & Biases."""

from typing import Any

from plbert.config import Config, flat
from plbert.core.files import fingerprint
from plbert.runs.metrics import MetricsFile, StepRecord
from plbert.runs.run import Run
from plbert.training.callbacks.base import Callback


class MetricsLog(Callback):
    name = "metrics.jsonl"

    def __init__(self, run: Run, resumed_step: int) -> None:
        self._run, self._resumed_step = run, resumed_step

    def start(self) -> None:
        self._file = MetricsFile(self._run.metrics_file, self._resumed_step)

    def after_step(self, record: StepRecord) -> None:
        self._file.write(record)

    def before_save(self) -> None:
        """Syncs the file, so that after a power cut no checkpoint is ahead of the metrics."""
        self._file.sync()

    def close(self) -> None:
        self._file.close()


class Tracker(Callback):
    def __init__(self, name: str, run: Run, config: Config, resumed_step: int) -> None:
        self.name, self._run, self._config, self._resumed_step = name, run, config, resumed_step
        self._tracker: Any = None

    def start(self) -> None:
        from accelerate.tracking import TensorBoardTracker, WandBTracker

        path = self._run.path
        if self.name == "tensorboard":
            self._tracker = TensorBoardTracker("tensorboard", path, purge_step=self._resumed_step + 1)
        else:
            identity = fingerprint([str(path.resolve()), self._run.fingerprints, self._config.seed])[:16]
            settings = self._config.model_dump(mode="json")
            self._tracker = WandBTracker(
                "plbert", name=path.name, dir=path, id=identity, resume="allow", config=settings
            )
        self._tracker.start()

    def after_step(self, record: StepRecord) -> None:
        if record.eval or record.step % self._config.log.every == 0:
            values = flat(record.as_json()).items()
            numbers = {key.replace(".", "/"): value for key, value in values if isinstance(value, int | float)}
            self._tracker.log(numbers, step=record.step)

    def close(self) -> None:
        self._tracker.finish()
