"""`metrics.jsonl`: one line for each step, exactly once, however often the run was stopped."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from plbert.core.files import FORMAT
from plbert.core.records import Record, is_absent
from plbert.runs.results import Evaluation

_CHUNK = 1 << 16


class StepRecord(Record):
    """In the file, each of the `losses` is a key of its own, such as `word_loss`. Non-finite numbers are null."""

    step: int
    losses: dict[str, float | None] = Field(default_factory=dict)
    gradient_norm: float | None = None
    rate: float = 0
    layers: int = 0
    phonemes: int = 0
    slots: int = 0  # phonemes and padding
    seconds: float | None = Field(None, exclude_if=is_absent)
    phonemes_per_second: float | None = Field(None, exclude_if=is_absent)
    skipped: bool = Field(False, exclude_if=lambda value: not value)
    resumed: bool = Field(False, exclude_if=lambda value: not value)
    eval: Evaluation | None = Field(None, exclude_if=is_absent)

    @model_validator(mode="before")
    @classmethod
    def _gather_losses(cls, line: Any) -> Any:
        if not isinstance(line, dict):
            return line
        return {"losses": {key.removesuffix("_loss"): line[key] for key in line if key.endswith("_loss")}} | line

    @model_serializer(mode="wrap")
    def _flatten_losses(self, dump: SerializerFunctionWrapHandler) -> Any:
        line = dump(self)
        line = {"step": self.step} | {f"{name}_loss": loss for name, loss in line.pop("losses").items()} | line
        return {key: None if isinstance(v, float) and not math.isfinite(v) else v for key, v in line.items()}


class MetricsFile:
    def __init__(self, path: Path, resumed_step: int) -> None:
        self._file = path.open("a+b", buffering=0)
        self._file.truncate(self._end_of(resumed_step))

    def write(self, record: StepRecord) -> None:
        self._file.write(json.dumps({"format": FORMAT, **record.as_json()}).encode() + b"\n")

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _end_of(self, step: int) -> int:
        """Where the line of `step` ends. The search goes backwards, so it takes no longer in a long run."""
        end, reach = self._file.seek(0, os.SEEK_END), _CHUNK
        while True:
            start = self._file.seek(max(0, end - reach))
            for line in reversed(self._file.read(end - start).splitlines(keepends=True)[bool(start) :]):
                if line.endswith(b"\n") and (record := _parse(line)) and record.step <= step:
                    return end
                end -= len(line)
            if not start:
                return 0
            reach *= 2


def read_metrics(path: Path, every: int = 1) -> Iterator[StepRecord]:
    """One line in `every`, and all that have a validation or follow a resume."""
    if path.is_file():
        with path.open("rb") as file:
            wanted = (
                line for n, line in enumerate(file) if n % every == 0 or b'"eval"' in line or b'"resumed"' in line
            )
            yield from filter(None, map(_parse, wanted))


def _parse(line: bytes) -> StepRecord | None:
    with suppress(ValueError):  # a power cut may have torn it
        return StepRecord.model_validate_json(line)
    return None
