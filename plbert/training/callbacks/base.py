"""The base class of callbacks. An error in a callback gives one warning, and training goes on."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Self, TypeVar

from plbert.core.console import warn
from plbert.runs.metrics import StepRecord

T = TypeVar("T")


class Callback:
    name: str  # in a warning

    def start(self) -> None:
        """If this fails, nothing else is called."""

    def after_step(self, record: StepRecord) -> None: ...

    def before_save(self) -> None: ...

    def after_save(self, step: int) -> None:
        """Runs in the thread that wrote the checkpoint."""

    def close(self) -> None: ...


class Callbacks:
    def __init__(self, callbacks: Sequence[Callback]) -> None:
        self._callbacks = callbacks
        self._warned: set[str] = set()

    def __enter__(self) -> Self:
        for callback in self._callbacks:
            self.guarded(callback.name, callback.start)
        self._callbacks = [callback for callback in self._callbacks if callback.name not in self._warned]
        return self

    def __exit__(self, *_: object) -> None:
        self._call_all(lambda callback: callback.close())

    def after_step(self, record: StepRecord) -> None:
        self._call_all(lambda callback: callback.after_step(record))

    def before_save(self) -> None:
        self._call_all(lambda callback: callback.before_save())

    def after_save(self, step: int) -> None:
        self._call_all(lambda callback: callback.after_save(step))

    def guarded(self, name: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Exception as error:
            if name not in self._warned:
                self._warned.add(name)
                warn(f"{name} failed, and training goes on: {type(error).__name__}: {error}")
            return None

    def _call_all(self, call: Callable[[Callback], None]) -> None:
        for callback in self._callbacks:
            self.guarded(callback.name, partial(call, callback))
