"""`build_map`: from a language code and sources to a corpus with both maps."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from plbert import __version__
from plbert.console import duration, progress, say
from plbert.corpus import choices, destination, pool
from plbert.corpus import cluster as on_cluster
from plbert.corpus.drops import Drops
from plbert.corpus.integrity import corpus_problems
from plbert.corpus.shards import ShardJob, is_whole, shard_jobs
from plbert.corpus.sources import find_sources
from plbert.corpus.sources.document import Document, ReadOptions, Source
from plbert.corpus.store import Corpus
from plbert.corpus.summary import summarize
from plbert.errors import InputError
from plbert.files import PathLike, Paths, as_paths, fingerprint
from plbert.maps.tokens import MIN_SIZE
from plbert.text.language import base_language
from plbert.text.spec import ESPEAK, TextSpec

Runner = Callable[[Iterable[ShardJob], Path], Iterator[ShardJob]]


def build_map(
    lang: str,
    source: Paths = None,
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    max_articles: int | None = None,
    vocab_size: int | None = None,
    symbols: PathLike = "reuse",
    text_column: str | None = None,
    phoneme_column: str | None = None,
    encoding: str | None = None,
    g2p: str = ESPEAK,
    lexicon: PathLike | None = None,
    language_file: PathLike | None = None,
    tokenizer: PathLike | None = None,
    maps_from: PathLike | None = None,
    cluster: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Builds the corpus at `out` (default `data/<lang>`) from `source` (default: the language's Wikipedia).

    Returns what `plbert build-map --json` prints. Run again, it resumes, or finds that there is nothing to do.
    """
    limits = (("workers", workers, 1), ("max-articles", max_articles, 1), ("vocab-size", vocab_size, MIN_SIZE))
    for flag, value, least in limits:
        if value is not None and value < least:
            raise InputError(f"--{flag} must be at least {least}, not {value}.")
    if maps_from and (vocab_size or tokenizer or symbols != "reuse"):
        raise InputError("--maps-from brings both maps, so it goes without --vocab-size, --tokenizer and --symbols.")
    if cluster and workers:
        raise InputError("--workers counts local processes. With --cluster, start as many Dask workers as you want.")
    given = choices.folder_with_maps(maps_from) if maps_from else None
    settings = choices.inherited_maps(given) if given else choices.map_settings(symbols, vocab_size, tokenizer)
    spec = TextSpec.create(lang, g2p, language_file, lexicon, settings.table.has_long_phones)
    if given and not (lexicon or language_file):
        spec = choices.inherited_pipeline(given, spec)
    out = Path(out or Path("data") / _folder_name(lang, spec.language))
    previous = destination.existing_corpus(out)
    options = ReadOptions(spec.language, text_column, phoneme_column, encoding, partly=max_articles is not None)
    sources = find_sources(as_paths(source), options)

    chosen = {
        "max_articles": max_articles,
        "vocab_size": vocab_size,
        "symbols": settings.table.fingerprint if settings.closed else str(symbols),
        "token_map": settings.tokens and settings.tokens.fingerprint,
        "tokenizer": settings.tokenizer and settings.tokenizer.fingerprint,
        "text_column": text_column,
        "phoneme_column": phoneme_column,
        "encoding": encoding,
    }
    recipe = fingerprint([__version__, spec.fingerprint, chosen, [source.version for source in sources]])
    if previous and not force:
        if previous.manifest.get("recipe") != recipe:
            destination.check_replaceable(previous, spec.language)
        elif _is_sound(previous) and all(source.version for source in sources):
            say(f"{out} is up to date: same sources, same settings.")
            return summarize(previous)

    drops = Drops()
    with ExitStack() as stack:
        run_jobs: Runner = partial(pool.run_jobs, spec=spec, workers=workers or _usable_cores())
        if cluster:
            run_jobs = partial(on_cluster.run_jobs, spec=spec, client=stack.enter_context(on_cluster.connect(cluster)))
        work = stack.enter_context(destination.workspace(out.resolve()))
        jobs = shard_jobs(islice(stack.enter_context(closing(_read(sources, drops))), max_articles), spec)
        shards = _phonemize(jobs, run_jobs, sources, work, out / destination.SHARD_FOLDER)
        say("Making the maps and writing the corpus.")
        origin = {"sources": [source.record() for source in sources], "settings": chosen, "recipe": recipe}
        destination.publish(out.resolve(), shards, spec, settings, drops, origin)
    return summarize(Corpus(out))


def _read(sources: Sequence[Source], drops: Drops) -> Generator[Document, None, None]:
    for source in sources:
        empty = True
        for document in source.documents(drops):
            empty = False
            yield document
        source.done = 1.0
        if empty and not source.one_of_many:
            raise InputError(f"{source.name} is empty: it holds no text.")


def _phonemize(
    jobs: Iterable[ShardJob], run_jobs: Runner, sources: Sequence[Source], work: Path, earlier: Path
) -> list[Path]:
    shards: list[Path] = []
    articles, reused, started = 0, 0, time.monotonic()

    def unfinished() -> Iterator[ShardJob]:
        nonlocal articles, reused
        for job in jobs:
            path = work / job.name
            if not path.exists() and (earlier / job.name).exists():
                destination.link_or_copy(earlier / job.name, path)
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
        say(f"{reused} of {len(shards)} shards were already phonemised.")
    return shards


def _folder_name(typed: str, voice: str) -> str:
    """`tr` for `TR` and `tr-TR`, `en` for `en`, `pt-br` for `pt_BR`."""
    return voice.lower() if len(typed.strip()) > 3 else base_language(typed)


def _is_sound(corpus: Corpus) -> bool:
    try:
        return not corpus_problems(corpus)
    except InputError:
        return False


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
