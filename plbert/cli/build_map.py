from pathlib import Path
from typing import Annotated

from typer import Option

from plbert.cli.common import Encoding, Json, LanguageFile, Lexicon, Voice, next_step, print_result


def command(
    lang: Annotated[str, Option(metavar="CODE", help="The language: tr, es, en-us, pt_BR …")],
    voice: Voice = None,
    source: Annotated[
        list[str] | None,
        Option(metavar="S", help="A file, folder, pattern or hf:NAME:CONFIG; repeatable. Default: Wikipedia."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: data/<lang>.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Default: all cores.")] = None,
    max_articles: Annotated[int | None, Option(metavar="N", help="Stop after this many documents.")] = None,
    vocab_size: Annotated[int | None, Option(metavar="N", help="Word classes. Default: suits the corpus.")] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME", help="Take word classes from this Hugging Face tokenizer, or its folder.")
    ] = None,
    maps_from: Annotated[Path | None, Option(metavar="RUN", help="Encode the text with this run's maps.")] = None,
    symbols: Annotated[
        str | None,
        Option(metavar="reuse|extend|kokoro|FILE", help="New symbols take unused slots, or new ids; or another table."),
    ] = None,
    text_column: Annotated[str | None, Option(metavar="NAME", help="The text's column, or its number.")] = None,
    phoneme_column: Annotated[str | None, Option(metavar="NAME", help="A column of ready-made phonemes.")] = None,
    encoding: Encoding = None,
    format: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="text, lines, wrapped, markdown, subtitles, json, table, parquet or xml. Default: by name.",
        ),
    ] = None,
    g2p: Annotated[
        str | None,
        Option(
            "--g2p",
            metavar="espeak|turkce-vurgu|none|MODULE:FUNCTION",
            help="Default: the language's best. none: the text is phonemes.",
        ),
    ] = None,
    lexicon: Lexicon = None,
    language_file: LanguageFile = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Phonemise on this Dask scheduler's workers.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a corpus even if a run depends on it.")] = False,
    as_json: Json = False,
) -> None:
    """Turn text into a corpus, a symbol table and a token map."""
    from plbert.api.build_map import build_map
    from plbert.build.summary import describe

    summary = build_map(
        lang,
        source,
        out,
        workers=workers,
        max_articles=max_articles,
        vocab_size=vocab_size,
        symbols=symbols,
        text_column=text_column,
        phoneme_column=phoneme_column,
        encoding=encoding,
        format=format,
        g2p=g2p,
        voice=voice,
        lexicon=lexicon,
        language_file=language_file,
        tokenizer=tokenizer,
        maps_from=maps_from,
        cluster=cluster,
        force=force,
    )
    print_result(summary, as_json, [describe(summary), *next_step(summary)])
