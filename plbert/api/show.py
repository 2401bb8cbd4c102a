"""`show`: a corpus's rows, each with its words' places in its phonemes."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from plbert.core.errors import InputError
from plbert.core.files import Paths, as_paths
from plbert.corpus.store import SPLITS, Corpus, only_corpus


def show(data: Paths = None, *, limit: int = 10, split: str = "all") -> dict[str, Any]:
    """Returns what `plbert show --json` prints. A `limit` of 0 gives all rows."""
    return {"rows": list(corpus_rows(data, limit, split))}


def corpus_rows(data: Paths, limit: int, split: str) -> Iterator[dict[str, Any]]:
    if limit < 0 or split not in ("all", *SPLITS):
        raise InputError(f"limit must be 0 or more, and split all, train or validation; not {limit} and {split!r}.")
    for corpus in [*map(Corpus, as_paths(data))] or [Corpus(only_corpus())]:
        splits = (getattr(corpus, name).utterances() for name in SPLITS if split in ("all", name))
        yield from (row.as_json() for row in islice(chain.from_iterable(splits), limit or None))
