"""How rightly each language is read: numbers, sentences and sounds.

    python tools/bench_text.py DATA [--lang tr] [--misses] [--write]
    python tools/bench_text.py DATA --sweep

DATA holds what there is of these:
    normalisation/LANG.tsv   kind, written, and one or more spoken forms (NeMo-text-processing's test cases)
    wikitext/LANG.xml.bz2    real wiki pages
    text/LANG-xquad.jsonl    plain paragraphs, for a language without pages
    turkish/stress.tsv       word, stressed syllable from 0, syllables, trust
"""

import argparse
import multiprocessing
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import regex
from babel import Locale

from plbert.build.drops import Drops
from plbert.build.phonemizing import read_documents
from plbert.build.shards import phonemize_documents
from plbert.build.sources import find_sources
from plbert.build.sources.document import ReadOptions
from plbert.core.errors import InputError
from plbert.core.files import shipped
from plbert.text import back_ends, espeak
from plbert.text.align import VOWELS
from plbert.text.language import Rules, scripts_of
from plbert.text.numbers.cldr import locale_of
from plbert.text.pipeline import Pipeline
from plbert.text.spec import ESPEAK, TextSpec
from plbert.text.support import MEASURED, Measured, Measurements

VOICES = {"pt": "pt-br"}  # NeMo's Portuguese is Brazil's
NOTATION = regex.compile(r"[\x21-\x60\x7b-\x7e]")  # capitals, digits and ASCII signs
COLUMNS = ("numbers", "numbers_by_cldr_alone", "sentences_lost", "wrong_splits", "notation")


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def sounds(pipeline: Pipeline, text: str) -> str | None:
    """Stress, spaces and punctuation depend on how the words were spaced, which the cases don't agree on."""
    try:
        return regex.sub(r"[ˈˌ\s\p{P}]", "", pipeline.line(text).phonemes)
    except InputError:
        return None


def numbers_right(spec: TextSpec, cases: list[list[str]], misses: list[str]) -> float:
    pipeline, right = Pipeline(spec), 0
    for kind, written, *spoken in cases:
        heard = sounds(pipeline, written)
        if heard and any(heard == sounds(pipeline, form) for form in spoken):
            right += 1
        else:
            misses.append(f"{kind}: {written} -> {pipeline.normalize(written)!r}, not {spoken[0]!r}")
    return right / len(cases)


def is_tail(row: str, written: str) -> bool:
    """It starts in lower case, and not because its first word was written in digits."""
    return row[0].islower() and f". {row[:12]}" in written


def read_pages(spec: TextSpec, file: Path, misses: list[str]) -> dict[str, float]:
    documents = list(read_documents(find_sources([file], ReadOptions(spec.language), ()), Drops()))
    written = " ".join(document.text for document in documents).replace("[[", "")
    pipeline = Pipeline(spec)
    kept, drops = phonemize_documents(documents, pipeline, lambda: True)
    utterances = [utterance for document in kept for utterance in document]
    # Headings and captions are no sentences.
    lost = {
        reason: count for reason, count in drops.counts.items() if reason not in ("no prose", "heading or fragment")
    }
    # A row that was cut for its length starts in mid-sentence too, and follows one without a full stop.
    tails = [
        after.text
        for before, after in pairwise(utterances)
        if before.text.endswith(".") and is_tail(after.text, written)
    ]
    leaks = [
        u.phonemes
        for u in utterances
        if any(NOTATION.search(u.phonemes[a:b]) for a, b in zip(u.starts, u.ends, strict=True))
    ]
    misses += [f"{lost[reason]} lost as {reason}: {text}" for reason in lost for text in drops.examples[reason]]
    misses += [f"tail: {text[:80]}" for text in tails] + [f"notation: {text}" for text in leaks]
    misses += [f"template: {name} ({count})" for name, count in drops.costliest_templates().items()]
    return {
        "sentences_lost": sum(lost.values()) / (sum(lost.values()) + len(utterances)),
        "wrong_splits": len(tails) / len(utterances),
        "notation": len(leaks) / len(utterances),
    }


def stress_right(g2p: str, cases: list[list[str]]) -> float:
    """On the words whose stress an editor marked; the others' final stress may be a template's default."""
    pipeline = Pipeline(TextSpec.create("tr", g2p))
    marked = [(word, int(syllable)) for word, syllable, _, trust in cases if trust == "kesin"]
    right = 0
    for word, syllable in marked:
        before = mark = ""
        with suppress(InputError):
            before, mark, _ = pipeline.line(word).phonemes.partition("ˈ")
        right += bool(mark) and len(re.findall(f"[{VOWELS}]", before)) == syllable
    return right / len(marked)


def measure(data: Path, spec: TextSpec, code: str, misses: list[str]) -> Measured:
    found: dict[str, object] = {}
    if (file := data / "normalisation" / f"{code}.tsv").is_file():
        bare = spec.model_copy(update={"rules": Rules(scripts=scripts_of(code))})
        found["numbers"] = numbers_right(spec, rows(file), misses)
        found["numbers_by_cldr_alone"] = numbers_right(bare, rows(file), [])
    texts = (data / "wikitext" / f"{code}.xml.bz2", data / "text" / f"{code}-xquad.jsonl")
    if text := next(filter(Path.is_file, texts), None):
        found |= read_pages(spec, text, misses)
    if code == "tr" and (file := data / "turkish" / "stress.tsv").is_file():
        found["stress"] = {g2p: round(stress_right(g2p, rows(file)), 3) for g2p in (ESPEAK, "turkce-vurgu")}
    return Measured.model_validate({k: round(v, 3) if isinstance(v, float) else v for k, v in found.items()})


def sample_words(locale: Locale) -> Iterator[str]:
    """CLDR's names of countries, languages and months are real words in every language."""
    names = [*locale.territories.values(), *locale.languages.values(), *locale.months["format"]["wide"].values()]
    yield from sorted({word for name in names for word in regex.findall(r"[\p{L}\p{M}]+", name)})


def sweep_voice(voice: str) -> None:
    pronounce, locale = Pipeline(TextSpec.create(voice)).pronounce, locale_of(voice)
    words = [*map(str, range(101)), *(sample_words(locale) if locale else ())]
    left: Counter[str] = Counter()
    example = {}
    for word in words:
        heard = pronounce(unicodedata.normalize("NFC", word))
        if not pronounce.g2p.recover():
            for sign in filter(pronounce.has_notation, set(heard)):
                left[sign] += 1
                example[sign] = f"{word} {heard}"
    for sign, count in left.most_common():
        print(f"{voice:12} {sign!r} in {count} of {len(words)} words, as {example[sign]}", flush=True)


def sweep() -> None:
    """Prints, for every voice, what espeak-ng writes that is not IPA and that `configs/espeak.yaml` doesn't map."""
    for voice in sorted(espeak.installed()[1]):
        if not back_ends.is_unspaced(voice):
            process = multiprocessing.Process(target=sweep_voice, args=(voice,))  # some voices crash
            process.start()
            process.join()
            if process.exitcode:
                print(f"{voice:12} crashed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", action="append", help="only this language")
    parser.add_argument("--misses", action="store_true", help="print what was read wrongly or lost")
    parser.add_argument("--write", action="store_true", help="save the figures for `plbert languages`")
    parser.add_argument("--sweep", action="store_true", help="look for espeak-ng's own notation in all its voices")
    args = parser.parse_args()
    if args.sweep:
        return sweep()
    files = [
        file for pattern in ("normalisation/*", "wikitext/*", "text/*-xquad.*") for file in args.data.glob(pattern)
    ]
    results = {}
    print(f"{'':6}" + "".join(f"{column.replace('_', ' '):>23}" for column in COLUMNS))
    for code in args.lang or sorted({re.split("[.-]", file.name)[0] for file in files}):
        spec, misses = TextSpec.create(VOICES.get(code, code)), list[str]()
        found = results[spec.language] = measure(args.data, spec, code, misses)
        cells = ("-" if (share := getattr(found, column)) is None else f"{share:.1%}" for column in COLUMNS)
        stress = "".join(f"  stress by {g2p} {share:.1%}" for g2p, share in (found.stress or {}).items())
        print(f"{spec.language:6}" + "".join(f"{cell:>23}" for cell in cells) + stress, flush=True)
        if args.misses:
            print("\n".join(f"    {miss}" for miss in misses))
    if args.write:
        Measurements.read(shipped(MEASURED)).updated(results).write(shipped(MEASURED))


if __name__ == "__main__":
    main()
