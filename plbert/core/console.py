"""Messages and progress, on standard error. Text is never read as markup: it may be a user's."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
_LOG_INTERVAL_SECONDS = 10


def tell(message: str) -> None:
    _console.print(message)


def warn(message: str) -> None:
    _console.print(f"warning: {message}", style="yellow")


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02d}m" if hours else f"{minutes}m{seconds:02d}s"


def format_metric(name: str, value: float | None, interval: Sequence[float] | None = None) -> str:
    """A loss as a number, and any other metric as a percentage."""
    form = "{:.3f}" if name.endswith("loss") else "{:.1%}"
    if value is None:
        return "–"
    return form.format(value) + (f" ({form}–{form})".format(*interval) if interval else "")


@contextmanager
def progress(title: str, in_logs: bool = True) -> Iterator[Callable[[float | None, str], None]]:
    """Yields `update(share done or None, detail)`: a bar on a terminal, a line now and then in a log."""
    if sys.stderr.isatty() or _console.is_jupyter:
        detail_column = TextColumn("{task.description}", markup=False)
        columns = (TextColumn(title, markup=False), BarColumn(20), TimeElapsedColumn(), detail_column)
        with Progress(*columns, console=_console, transient=True, refresh_per_second=4) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, detail: bar.update(task, total=done and 1, completed=done, description=detail)
        return

    last = time.monotonic()

    def log(done: float | None, detail: str) -> None:
        nonlocal last
        if in_logs and time.monotonic() - last >= _LOG_INTERVAL_SECONDS:
            last = time.monotonic()
            tell(f"{title}: {'' if done is None else f'{done:.0%}, '}{detail}")

    yield log
