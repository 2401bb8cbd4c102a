"""`build_map`: from a language code and sources to a corpus with both maps."""

import os
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from plbert import __version__
from plbert.build import choices, destination, pool
from plbert.build import cluster as on_cluster
from plbert.build.drops import Drops
from plbert.build.phonemizing import Runner, make_shards, read_documents, up_to
from plbert.build.shards import shard_jobs
from plbert.build.sources import find_sources
from plbert.build.sources.document import ReadOptions
from plbert.build.summary import summarize
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.core.files import PathLike, Paths, as_paths, fingerprint
from plbert.corpus.integrity import corpus_problems
from plbert.corpus.manifest import BuildSettings
from plbert.corpus.store import Corpus
from plbert.maps.tokens import MIN_SIZE
from plbert.text.language import base_language
from plbert.text.spec import ESPEAK, TextSpec, language_and_back_end
from plbert.voice.published import KOKORO, kind_of, recorded_voice

# About ten million words of prose: more than a run for a voice and its text branch read.
_WIKITEXT_FOR_A_VOICE = 200_000_000  # characters
_WITH_AN_ACCENTOR = 25_000_000  # an accentor reads as few as 600 words a second


def build_map(
    lang: str,
    source: Paths = None,
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    max_articles: int | None = None,
    vocab_size: int | None = None,
    symbols: PathLike | None = None,
    text_column: str | None = None,
    phoneme_column: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    g2p: str | None = None,
    lexicon: PathLike | None = None,
    language_file: PathLike | None = None,
    tokenizer: PathLike | None = None,
    maps_from: PathLike | None = None,
    cluster: str | None = None,
    force: bool = False,
    voice: PathLike | None = None,
) -> dict[str, Any]:
    """Builds the corpus at `out` (default `data/<lang>`) from `source` (default: the language's Wikipedia).

    Returns what `plbert build-map --json` prints. Run again, it resumes, or finds that there is nothing to do.
    `voice` is "kokoro", "styletts2", "none" or a checkpoint. It chooses the symbols and how much of Wikipedia to take.
    The default is Kokoro, unless `symbols` or `maps_from` bring another table, or the corpus at `out` has its own.
    """
    limits = (("workers", workers, 1), ("max-articles", max_articles, 1), ("vocab-size", vocab_size, MIN_SIZE))
    for flag, value, least in limits:
        if value is not None and value < least:
            raise InputError(f"--{flag} must be at least {least}, not {value}.")
    if maps_from and (vocab_size or tokenizer or symbols not in (None, "reuse")):
        raise InputError("--maps-from brings both maps, so it goes without --vocab-size, --tokenizer and --symbols.")
    if cluster and workers:
        raise InputError("--workers counts local processes. With --cluster, start as many Dask workers as you want.")
    given = choices.folder_with_maps(maps_from) if maps_from else None
    language = language_and_back_end(lang, g2p or ESPEAK)[0]
    out = Path(out or Path("data") / _folder_name(lang, language))
    previous = destination.existing_corpus(out)
    kept = previous if previous and not force and previous.manifest.language == language else None
    if voice:
        voice = recorded_voice(voice)
    elif kept and not symbols:
        voice = kept.manifest.voice
    elif not given and symbols in (None, KOKORO):
        voice = KOKORO
    symbols = os.fspath(symbols or (KOKORO if voice and not given and kind_of(str(voice)) == KOKORO else "reuse"))
    g2p = g2p or choices.default_g2p(lang, given or (kept.path if kept else None), bool(phoneme_column))
    settings = choices.inherited_maps(given) if given else choices.map_settings(symbols, vocab_size, tokenizer)
    spec = TextSpec.create(lang, g2p, language_file, lexicon, settings.table.has_long_phones)
    if given and not language_file:
        spec = choices.inherited_pipeline(given, spec).with_lexicon(lexicon, g2p=g2p)
    elif settings.closed:
        spec = spec.spelled_for(settings.table)
    enough = _WITH_AN_ACCENTOR if spec.rules.accentor else _WIKITEXT_FOR_A_VOICE
    max_characters = enough if voice and not source and not max_articles else None
    options = ReadOptions(
        spec.language, text_column, phoneme_column, encoding, format, partly=bool(max_articles or max_characters)
    )
    sources = find_sources(as_paths(source), options, () if force else destination.sources_begun(out, previous))

    chosen = BuildSettings(
        max_articles=max_articles,
        vocab_size=vocab_size,
        symbols=settings.table.fingerprint if settings.closed else str(symbols),
        token_map=settings.tokens.fingerprint if settings.tokens else None,
        tokenizer=settings.tokenizer.fingerprint if settings.tokenizer else None,
        text_column=text_column,
        phoneme_column=phoneme_column,
        encoding=encoding,
        format=format,
        voice=os.fspath(voice) if voice else None,
        max_characters=max_characters,
    )

    def recipe_of(version: str, text: TextSpec) -> str:
        return fingerprint([version, text.fingerprint, chosen.as_json(), [source.version for source in sources]])

    recipe = recipe_of(__version__, spec)
    if previous and not force:
        made, then = previous.manifest, choices.before_corrections(spec, previous, language_file)
        is_same = made.recipe in (recipe, recipe_of(made.plbert, then))
        if is_same and not corpus_problems(previous) and all(source.version for source in sources):
            tell(f"{out} is up to date: same sources, same settings.")
            if previous.text != spec:
                tell(
                    f"It keeps the phonemes of plbert {made.plbert}, on which its runs depend. This version reads "
                    "text better: for a new voice, build with another --out, or with --force."
                )
            return summarize(previous)
        if made.recipe != recipe:
            destination.check_replaceable(previous, spec.language)

    drops = Drops()
    with ExitStack() as stack:
        run_jobs: Runner = partial(pool.run_jobs, spec=spec, workers=workers or _usable_cores())
        if cluster:
            run_jobs = partial(on_cluster.run_jobs, spec=spec, client=stack.enter_context(on_cluster.connect(cluster)))
        work = stack.enter_context(destination.workspace(out.resolve(), [source.record() for source in sources]))
        documents = islice(stack.enter_context(closing(read_documents(sources, drops))), max_articles)
        jobs = shard_jobs(up_to(max_characters, documents), spec)
        shards = make_shards(jobs, run_jobs, sources, work, out / destination.SHARD_FOLDER)
        tell("Making the maps and writing the corpus.")
        origin = destination.Origin([source.record() for source in sources], chosen, recipe)
        destination.publish(out.resolve(), shards, spec, settings, drops, origin)
    return summarize(Corpus(out))


def _folder_name(typed: str, voice: str) -> str:
    """`tr` for `TR` and `tr-TR`, `en` for `en`, `pt-br` for `pt_BR`."""
    return voice.lower() if len(typed.strip()) > 3 else base_language(typed)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
