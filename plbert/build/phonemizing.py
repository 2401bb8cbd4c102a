"""Feeds the sources' documents to the workers as shard jobs, skipping the shards that are already made."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from pathlib import Path

from plbert.build.drops import Drops
from plbert.build.shards import ShardJob, is_whole
from plbert.build.sources.document import Document, Source
from plbert.core.atomic import link_or_copy
from plbert.core.console import duration, progress, tell
from plbert.core.errors import InputError

Runner = Callable[[Iterable[ShardJob], Path], Iterator[ShardJob]]


def read_documents(sources: Sequence[Source], drops: Drops) -> Generator[Document, None, None]:
    for source in sources:
        empty = True
        for document in source.documents(drops):
            empty = False
            yield document
        source.done = 1.0
        if empty and not source.one_of_many:
            raise InputError(f"{source.name} is empty: it holds no text.")


def up_to(characters: int | None, documents: Iterable[Document]) -> Iterator[Document]:
    read = 0
    for document in documents:
        yield document
        if characters and (read := read + len(document.text)) >= characters:
            tell("That is as much of Wikipedia as a voice needs. --max-articles takes another amount.")
            return


def make_shards(
    jobs: Iterable[ShardJob], run_jobs: Runner, sources: Sequence[Source], work: Path, earlier: Path
) -> list[Path]:
    shards: list[Path] = []
    articles, reused, started = 0, 0, time.monotonic()

    def unfinished() -> Iterator[ShardJob]:
        nonlocal articles, reused
        for job in jobs:
            path = work / job.name
            if not path.exists() and (earlier / job.name).exists():
                link_or_copy(earlier / job.name, path)
            shards.append(path)
            articles += len(job.documents)
            done = sum(source.done * source.size for source in sources) / max(1, sum(s.size for s in sources))
            left = f", {duration((time.monotonic() - started) * (1 - done) / done)} left" if done else ""
            update(done or None, f"{articles:,} articles{left}")
            if is_whole(path):
                reused += 1
            else:
                yield job

    with progress("phonemising") as update:
        for _ in run_jobs(unfinished(), work):
            pass
    if reused:
        tell(f"{reused} of {len(shards)} shards were already phonemised.")
    return shards
