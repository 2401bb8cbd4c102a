"""How fast a run goes, and how long it has left."""

import time
from collections import deque

from plbert.batches.packing import WIDTHS
from plbert.config import Config, Shape
from plbert.model.encoder import layer_flops
from plbert.runs.metrics import StepRecord
from plbert.training.objectives.voice_distillation import VoiceDistillation
from plbert.training.schedule import layer_steps

_FORECAST_SECONDS = 10
_FIXED_WORK = 1.5  # in layers


class Speed:
    """Phonemes a second, without padding."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, float]] = deque(maxlen=50)
        self._phonemes, self._seconds = 0, 0.0

    def add(self, record: StepRecord, seconds: float) -> StepRecord:
        """Returns the step's record with its duration and the recent speed filled in."""
        self._recent.append((record.phonemes, seconds))
        self._phonemes += record.phonemes
        self._seconds += seconds
        recent_phonemes, recent_seconds = map(sum, zip(*self._recent, strict=True))
        speed = round(recent_phonemes / recent_seconds, 1)
        return record.model_copy(update={"seconds": round(seconds, 4), "phonemes_per_second": speed})

    @property
    def overall(self) -> float:
        return round(self._phonemes / self._seconds, 1) if self._seconds else 0.0


class Forecast:
    """Estimates the time left. A step costs a time for the heads and optimiser, for each layer, and for a teacher."""

    def __init__(self, config: Config, steps: range) -> None:
        self._config, self._last = config, steps.stop - 1
        self._started, self._steps, self._work = time.monotonic(), 0, 0.0
        self._layers_to_come = 0
        self._layers = 0
        # A voice's encoder is `base`-sized, and makes no backward pass.
        self._teacher = Shape().layers * layer_flops(Shape(), WIDTHS[1]) / 3 / layer_flops(config.model, WIDTHS[1])
        self._teacher_steps = VoiceDistillation.steps_that_run_the_teacher(config, steps)

    @property
    def is_sound(self) -> bool:
        return self._steps >= 5 and time.monotonic() - self._started >= _FORECAST_SECONDS

    def left(self, step: int, layers: int) -> float:
        """Call it after each step."""
        self._steps += 1
        self._work += layers + _FIXED_WORK + self._teacher * (step in self._teacher_steps)
        if layers == self._layers:
            self._layers_to_come -= layers
        else:
            self._layers, self._layers_to_come = layers, layer_steps(step + 1, self._last, self._config, layers)
        teacher_steps = range(max(step + 1, self._teacher_steps.start), self._teacher_steps.stop)
        work_to_come = self._layers_to_come + _FIXED_WORK * (self._last - step) + self._teacher * len(teacher_steps)
        return (time.monotonic() - self._started) / self._work * work_to_come
