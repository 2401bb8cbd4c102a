"""How rightly each language is pronounced, against public lexicons and labelled speech.

    python tools/bench_pronunciation.py WIKIPRON [--festvox DIR] [--ukrainian FILE] [--arabic FILE] [--misses]

WIKIPRON holds the files of data/scrape/tsv in CUNY-CL/wikipron. Half of each lexicon's words, by a hash, are there to
find faults, which --misses prints. Only the other half is reported. --festvox is Debian's festvox-ru voice,
--ukrainian the CSV file of the Ukrainian Lexical Stress Benchmark, and --arabic a JSON Lines file of running text.
"""

import argparse
import csv
import json
import multiprocessing
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from plbert.core.errors import InputError
from plbert.core.files import shipped
from plbert.text import accentors, back_ends, espeak
from plbert.text.align import VOWELS
from plbert.text.characters import tokenize
from plbert.text.language import base_language, find_voice, scripts_of
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import Spelling, kokoro_table, spelling_for
from plbert.text.support import MEASURED, Measured, Measurements, best_g2p
from plbert.text.suspects import agreement

_REPORTED_WORDS, _LEAST_WORDS, _MERGED_WORDS = 500, 100, 6000
_ACCENTS = {"eng_latn_us": "en-us", "eng_latn_uk": "en-gb", "por_latn_bz": "pt-br", "spa_latn_la": "es-419"}
Lexicon = dict[str, list[str]]


def lexicons(folder: Path) -> dict[str, Path]:
    """For each voice, its lexicon: a broad one before a narrow one."""
    files: dict[str, Path] = {}
    for file in sorted(
        folder.glob("*.tsv"), key=lambda file: ("broad" not in file.name, "filtered" in file.name, file)
    ):
        code, script, *_ = file.stem.split("_")
        with suppress(InputError):
            voice = _ACCENTS.get(file.stem[:11]) or find_voice(code, espeak.installed()[1])
            if script.title() in scripts_of(voice) and not back_ends.is_unspaced(voice):
                files.setdefault(voice, file)
    return files


def read_lexicon(file: Path, half: int) -> Lexicon:
    """In the order of the words' hashes. Names, acronyms and single letters are left out."""
    entries = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        word, _, sounds = line.partition("\t")
        is_plain = len(word) > 2 and word[1:] == word[1:].lower() and not re.search(r"[ .\d-]", word)
        if is_plain and zlib.crc32(word.encode()) % 2 == half:
            entries[word].append(sounds)
    return dict(sorted(entries.items(), key=lambda entry: zlib.crc32(entry[0].encode())))


def read_aloud(pipeline: Pipeline, words: list[str]) -> dict[str, str]:
    """A word that can't be read has no sounds."""
    sounds = dict.fromkeys(words, "")
    for word in words:
        with suppress(InputError):
            sounds[word] = pipeline.line(word).phonemes
    return sounds


def stressed_vowel(phonemes: str) -> int | None:
    before, mark, _ = phonemes.partition("ˈ")
    return len(re.findall(f"[{VOWELS}]", before)) if mark else None


def merged_pairs(sounds: dict[str, str], spelling: Spelling) -> Counter[str]:
    """For each near sound, the pairs of words that the G2P tells apart and that it makes alike."""
    merged: Counter[str] = Counter()
    without = spelling.model_copy(update={"near": {}})
    distinct = {without.respell(re.sub("[ˈˌ]", "", phonemes))[0] for phonemes in sounds.values() if phonemes}
    for sound, near in spelling.near.items():
        merged[sound] = len(distinct) - len({word.replace(sound, near) for word in distinct})
    return +merged


def measure(voice: str, file: Path, misses: bool) -> dict[str, object]:
    pipeline = Pipeline(TextSpec.create(voice, best_g2p(voice)))
    lexicon = read_lexicon(file, half=0 if misses else 1)
    if len(lexicon) < _LEAST_WORDS:
        return {}
    ours = read_aloud(pipeline, list(lexicon)[:_REPORTED_WORDS])
    pairs = [
        (sounds, max(lexicon[word], key=lambda entry: agreement([(sounds, entry, 1)])), 1)
        for word, sounds in ours.items()
    ]
    words, phones = agreement(pairs)
    figures: dict[str, object] = {"lexicon_words": round(words, 3), "lexicon_phones": round(phones, 3)}
    if misses:
        print(
            "\n".join(
                f"    {word} {pair[0]} | {pair[1]}"
                for word, pair in zip(ours, pairs, strict=True)
                if not agreement([pair])[0]
            )
        )
    # Short words have the most minimal pairs.
    shortest = sorted(read_lexicon(file, 0) | read_lexicon(file, 1), key=len)[:_MERGED_WORDS]
    merged = merged_pairs(read_aloud(pipeline, shortest), spelling_for(kokoro_table(), voice))
    print(f"{voice:10} {figures}  merged pairs: {dict(merged) or 'none'}", flush=True)
    return figures


def festvox_rows(folder: Path) -> Iterator[tuple[str, list[bool]]]:
    """Each text without its stress marks, and for each of its labelled vowels whether that is stressed."""
    for name, text in re.findall(r'\( (\w+) "(.*)" \)', (folder / "etc/txt.done.data").read_text(encoding="utf-8")):
        labels = [line.split()[-1] for line in (folder / "lab" / f"{name}.lab").read_text("utf-8").splitlines()[1:]]
        vowels = [label for label in labels if label[0] in "aeiouy"]
        yield text.replace("+", ""), [label[0] * 2 == label for label in vowels]


def russian(folder: Path) -> float:
    pipeline = Pipeline(TextSpec.create("ru"))
    accentor = accentors.Accentor(pipeline.spec.rules.accentor, pipeline.spec.rules.stresses)
    right, restored = [], []
    for text, stresses in festvox_rows(folder):
        tokens = tokenize(text, split_hyphens=False)
        guesses = accentor(tokenize(text.replace("ё", "е"), split_hyphens=False))
        restored += ["ё" in guess for token, guess in zip(tokens, guesses, strict=True) if "ё" in token]
        spoken = pipeline.line(text)
        counts = [len(re.findall("[аеёиоуыэюя]", word.lower())) for word in spoken.words]
        if sum(counts) != len(stresses):
            continue
        for word, count, start, end in zip(spoken.words, counts, spoken.starts, spoken.ends, strict=True):
            labelled, stresses = stresses[:count], stresses[count:]
            if count > 1 and sum(labelled) == 1 and "-" not in word:  # each part of those has a stress
                right.append(stressed_vowel(spoken.phonemes[start:end]) == labelled.index(True))
    print(f"ru: stress {sum(right) / len(right):.1%} of {len(right):,} words; ё {sum(restored)} of {len(restored)}")
    return round(sum(right) / len(right), 3)


def ukrainian(file: Path, misses: bool) -> float:
    """A + follows each stressed vowel. The sentences that were written to hold homographs are left out."""
    pipeline, right, wrong = Pipeline(TextSpec.create("uk")), 0, Counter[str]()
    with file.open(encoding="utf-8") as lines:
        texts = [row["StressedSentence"] for row in csv.DictReader(lines) if row["Source"] != "custom"]
    for text in texts[0 if misses else 1 :: 2]:
        marked = {word.replace("+", ""): word for word in re.findall(r"[\w+'’-]+", text.lower())}
        with suppress(InputError):
            spoken = pipeline.line(text.replace("+", ""))
            for word, start, end in zip(spoken.words, spoken.starts, spoken.ends, strict=True):
                labels = re.findall(r"[аеєиіїоуюя](\+?)", marked.get(word.lower(), ""))
                if len(labels) > 1 and "+" in labels and "-" not in word:
                    vowel = stressed_vowel(spoken.phonemes[start:end])
                    if vowel in [place for place, label in enumerate(labels) if label]:
                        right += 1
                    else:
                        wrong[marked[word.lower()]] += 1
    count = right + wrong.total()
    print(f"uk: stress {right / count:.1%} of {count:,} words", wrong.most_common(80) if misses else "")
    return round(right / count, 3)


def arabic(file: Path) -> None:
    """No Arabic word begins with two different consonants, or has four in a row."""
    pipeline, impossible = Pipeline(TextSpec.create("ar")), []
    texts = (json.loads(line)["text"] for line in file.read_text(encoding="utf-8").splitlines()[:40])
    for sentence in (sentence for text in texts for sentence in pipeline.paragraphs(text, split=False)[0]):
        spoken = pipeline.speak(sentence, lambda _: None)
        for word, start, end in zip(spoken.words, spoken.starts, spoken.ends, strict=True):
            sounds = re.sub(r"(.)\1", r"\1", re.sub("[ˈˌːˤ\u032a]|(?<=d)ʒ", "", spoken.phonemes[start:end]))
            if not word.isascii():
                impossible.append(bool(re.search(f"^[^{VOWELS} ]{{2}}|[^{VOWELS} ]{{4}}", sounds)))
    print(f"ar: {sum(impossible) / len(impossible):.1%} of {len(impossible):,} words have an impossible cluster")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wikipron", type=Path)
    parser.add_argument("--festvox", type=Path)
    parser.add_argument("--ukrainian", type=Path)
    parser.add_argument("--arabic", type=Path)
    parser.add_argument("--lang", action="append", help="only this language")
    parser.add_argument("--misses", action="store_true", help="print what differs in the half that is not reported")
    parser.add_argument("--write", action="store_true", help="save the figures for `plbert languages`")
    options = parser.parse_args()
    results: dict[str, dict[str, object]] = {}
    for voice, file in sorted(lexicons(options.wikipron).items()):
        if not options.lang or base_language(voice) in options.lang:
            with multiprocessing.Pool(1) as pool:  # some voices crash
                try:
                    results[voice] = pool.apply_async(measure, (voice, file, options.misses)).get(timeout=90)
                except (multiprocessing.TimeoutError, InputError, RuntimeError) as error:
                    print(f"{voice:10} failed: {error!r}")
    if options.festvox:
        results.setdefault("ru", {})["stress"] = {"silero-stress": russian(options.festvox)}
    if options.ukrainian:
        stress = ukrainian(options.ukrainian, options.misses)
        results.setdefault("uk", {})["stress"] = {"ukrainian-word-stress": stress}
    if options.arabic:
        arabic(options.arabic)
    if options.write and not options.misses:
        Measurements.read(shipped(MEASURED)).updated(
            {voice: Measured.model_validate(figures) for voice, figures in results.items() if figures}
        ).write(shipped(MEASURED))


if __name__ == "__main__":
    main()
