"""Where plbert reads a language's numbers otherwise than bare espeak-ng, and which of its sounds our spelling merges.

    python tools/bench_numbers.py [LANGUAGE ...]

For each language it prints the share of whole numbers that both read alike, the differences, and any number that plbert
reads differently in the language's own digits and separators, or any date in which it loses a part.
"""

import argparse
import multiprocessing
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

import regex
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal
from rapidfuzz.distance import Levenshtein

from plbert.core.errors import InputError
from plbert.text import back_ends, espeak
from plbert.text.numbers.cldr import locale_of
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import kokoro_table

NUMBERS = (0, 1, 2, 3, 7, 10, 11, 15, 20, 21, 25, 38, 47, 99, 100, 101, 250, 342, 999, 1000, 2500, 34_000, 2_000_000)
_LEAST_LIKENESS = 0.75  # of two readings that are the same words
# The zero of each of CLDR's numbering systems that these languages use.
_ZEROS = {"arab": "٠", "arabext": "۰", "beng": "০", "deva": "०", "gujr": "૦", "guru": "੦", "knda": "೦", "mlym": "൦"}
_ZEROS |= {"orya": "୦", "tamldec": "௦", "telu": "౦"}


def bare(phonemes: str) -> str:
    return regex.sub(r"[ˈˌː\s\p{P}\p{Mn}]", "", phonemes)


def said(pipeline: Pipeline, text: str) -> str:
    try:
        return bare(pipeline.line(text).phonemes)
    except InputError:
        return ""


def differences(pipeline: Pipeline) -> Iterator[str]:
    for number in NUMBERS:
        ours, theirs = said(pipeline, str(number)), bare(pipeline.pronounce(str(number)))
        if Levenshtein.normalized_similarity(ours, theirs) < _LEAST_LIKENESS:
            yield f"{number}: {ours} against {theirs}"


def misread_forms(pipeline: Pipeline, locale: Locale) -> Iterator[str]:
    """CLDR's own ways to write a number must sound as its plain digits do."""
    for system in dict.fromkeys(["latn", locale.default_numbering_system, locale.other_numbering_systems["native"]]):
        if system in locale.number_symbols and (system == "latn" or system in _ZEROS):
            digits = {ord("0") + digit: ord(_ZEROS.get(system, "0")) + digit for digit in range(10)}
            for number in (7, 3400, 12_000, 345_678):
                written = format_decimal(number, locale=locale, numbering_system=system).translate(digits)
                if said(pipeline, written) != said(pipeline, str(number)):
                    yield written
    written = format_date(date(2024, 11, 23), "long", locale)
    others = (format_date(day, "long", locale) for day in (date(2024, 11, 24), date(2024, 12, 23), date(2025, 11, 23)))
    if any(said(pipeline, other) == said(pipeline, written) for other in others):
        yield written


def merged_sounds(pipeline: Pipeline, locale: Locale) -> list[str]:
    """Groups of espeak-ng's phonemes that become one symbol for Kokoro, among those in the names of the countries."""
    library, spec = espeak._open_library(), pipeline.spec.spelled_for(kokoro_table())
    library.set_voice(spec.language)
    names = " ".join(name for name in locale.territories.values() if not regex.search(r"[^\p{L}\p{M} ]", name))
    by_spelling = defaultdict(set)
    for phoneme in regex.split(r"[_ ˈˌ]", " ".join(map(library.text_to_phonemes, names.split()))):
        kept = phoneme if spec.rules.keeps_hyphens else phoneme.replace("-", "")
        by_spelling[spec.spelling.respell(kept)[0]].add(phoneme)
    return ["=".join(sorted(group)) for symbol, group in by_spelling.items() if symbol and len(group) > 1]


def compare(language: str) -> None:
    locale = locale_of(language)
    try:
        pipeline = Pipeline(TextSpec.create(language))
    except InputError as error:
        print(f"{language}: {error}")
        return
    found = list(differences(pipeline))
    print(f"{language}: {1 - len(found) / len(NUMBERS):.0%} alike", *found[:4], sep="; ", end="; ", flush=True)
    if locale:
        print(f"misread: {list(misread_forms(pipeline, locale))}; merged: {merged_sounds(pipeline, locale)}", end="")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*")
    for language in parser.parse_args().languages or sorted(espeak.installed()[1]):
        if not back_ends.is_unspaced(language):
            process = multiprocessing.get_context("fork").Process(
                target=compare, args=[language]
            )  # espeak-ng may crash
            process.start()
            process.join()
            if process.exitcode:
                print(f"{language}: espeak-ng crashed", flush=True)


if __name__ == "__main__":
    main()
