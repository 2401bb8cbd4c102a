"""`used_by.json`: the runs that depend on a corpus, so that a new build doesn't strand them."""

from contextlib import suppress
from pathlib import Path

from plbert.core.records import Record
from plbert.corpus.store import Corpus

_USED_BY = "used_by.json"


class _Usage(Record):
    fingerprint: str
    runs: list[str]


def runs_using(corpus: Corpus) -> list[str]:
    if not (corpus.path / _USED_BY).is_file():
        return []
    usage = _Usage.read(corpus.path / _USED_BY)
    return usage.runs if usage.fingerprint == corpus.fingerprint else []


def record_use(corpus: Corpus, run: Path) -> None:
    """Notes that the run depends on the corpus. A read-only corpus can't be replaced, so it needs no note."""
    runs = runs_using(corpus)
    if str(run.resolve()) not in runs:
        with suppress(OSError):
            _Usage(fingerprint=corpus.fingerprint, runs=[*runs, str(run.resolve())]).write(corpus.path / _USED_BY)
