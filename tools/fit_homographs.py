"""Fits the model that chooses among English homographs, and scores the whole pipeline on sentences that it never saw.

    python tools/fit_homographs.py WikipediaHomographData/data [--write]

The data is Google's (Gorman, Mazovetskiy and Nikolaev), under Apache-2.0. A saved pipeline depends on the model, so one
that a release has shipped is never written again.
"""

import argparse
import csv
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from rapidfuzz.distance import Levenshtein

from plbert.core.errors import InputError
from plbert.core.files import shipped
from plbert.text.characters import canonical, tokenize
from plbert.text.homographs import FILE, features
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec

ACCENTS = ("en-us", "en-gb")
_CONTEXTS = ("the {} here", "to {} here", "have {} here", "is very {} here", "he {} here")
_OWN_DECAY, _SHARED_DECAY, _LEAST_WEIGHT = 0.12, 0.15, 0.04
_VOWEL = "(?:[aeoɔ][ɪʊ]|əʊ|[aeiouæɑɒɔəɛɜɝɚɪʊʌᵻɐ])"


def rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def cases(folder: Path) -> Iterator[tuple[str, str, str, str]]:
    """The text before the word, the word, the text after it, and its reading."""
    for row in (row for file in sorted(folder.glob("*.tsv")) for row in rows(file)):
        text, start, end = row["sentence"].encode(), int(row["start"]), int(row["end"])
        yield text[:start].decode(), text[start:end].decode(), text[end:].decode(), row["wordid"]


def as_espeak_writes(ipa: str) -> str:
    """With each stress mark just before its vowel."""
    ipa = re.sub(r"\d", "", ipa).replace("'", "ˈ").replace("ʧ", "tʃ").replace("ʤ", "dʒ").replace("g", "ɡ")
    return (
        re.sub("([ˈˌ])([^aeiouæɑɔəɛɜɝɚɪʊʌ]*)", r"\2\1", ipa)
        .replace("ˈɚ", "ˈɜː")
        .replace("ˌɚ", "ˌɜː")
        .replace("ˈə", "ˈʌ")
    )


def distance(first: str, second: str) -> float:
    """A moved stress counts most, and the kind of a weak vowel least."""

    def plain(phonemes: str) -> str:
        return re.sub("[ˌːˈ]", "", phonemes).translate(str.maketrans("ᵻɐʌɜɾɒ", "ɪəəɚtɑ"))

    def stressed(phonemes: str) -> int:
        return len(re.findall(_VOWEL, phonemes.partition("ˈ")[0])) if "ˈ" in phonemes else 0

    return Levenshtein.distance(plain(first), plain(second)) + 3 * (stressed(first) != stressed(second))


def pronunciations(word: str, wanted: list[str], pipeline: Pipeline, accent: str) -> list[str]:
    """espeak-ng's own where some context brings it out, since a voice has heard those. Otherwise the data's."""
    heard = {pipeline.pronounce(context.format(word)).split()[-2] for context in _CONTEXTS} | {pipeline.pronounce(word)}
    found = []
    for ipa in wanted:
        fitting = [
            own
            for own in sorted(heard)
            if "ˈ" in own and all(distance(own, ipa) < distance(own, other) for other in wanted if other != ipa)
        ]
        british = re.sub(f"ɹ(?![ˈˌ]?{_VOWEL})", "", ipa).replace("oʊ", "əʊ").replace("ɚ", "ə").replace("æ", "a")
        found.append(min(fitting, key=lambda own: distance(own, ipa), default=british if accent == "en-gb" else ipa))
    return found


def kind_of(reading: str) -> str:
    kind = reading.partition("_")[2]
    return {"vrb": "verb", "nou": "other", "adj": "other", "adj-nou": "other"}.get(kind, "")


def fit(data: Path, readings: dict[str, list[dict[str, str]]]) -> dict[str, Any]:
    numbers: dict[tuple[str, str], int] = {}
    bags, truths = [], []
    for before, word, after, truth in cases(data / "train"):
        left, right = (tokenize(canonical(side), split_hyphens=False) for side in (before, after))
        grammar, topic = features([*left, word, *right], len(left))
        names = [row["wordid"] for row in readings[word.lower()]]
        truths.append(names.index(truth))
        for name in (*names, names[-1])[:3]:
            own = [(name, feature) for feature in (*grammar, *topic)]
            shared = [(kind_of(name), feature) for feature in grammar if kind_of(name) and feature]
            bags.append([numbers.setdefault(key, len(numbers)) for key in (*own, *shared)])
    is_repeat = torch.tensor([index % 3 == 2 and bag == bags[index - 1] for index, bag in enumerate(bags)])
    flat, offsets = (
        torch.tensor([number for bag in bags for number in bag]),
        torch.tensor([0, *map(len, bags)]).cumsum(0)[:-1],
    )
    weights = torch.zeros(len(numbers), 1, requires_grad=True)
    decay = torch.tensor(
        [_SHARED_DECAY if owner in ("verb", "other") else _OWN_DECAY * bool(name) for owner, name in numbers]
    )
    optimizer = torch.optim.LBFGS([weights], max_iter=120, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scores = F.embedding_bag(flat, weights, offsets, mode="sum")[:, 0].masked_fill(is_repeat, -99).view(-1, 3)
        total = F.cross_entropy(scores, torch.tensor(truths), reduction="sum") + (decay + 1e-3) @ weights[:, 0].square()
        total.backward()
        return total

    optimizer.step(loss)
    by_owner: dict[str, dict[str, int]] = defaultdict(dict)
    for (owner, name), weight in zip(numbers, weights[:, 0].tolist(), strict=True):
        if abs(weight) >= _LEAST_WEIGHT:
            by_owner[owner][name] = round(50 * weight)
    return by_owner


def write_model(data: Path, readings: dict[str, list[dict[str, str]]]) -> None:
    weights, words = fit(data, readings), {}
    pipelines = {accent: Pipeline(TextSpec(language=accent, revision=3)) for accent in ACCENTS}
    for word, listed in readings.items():
        wanted = [as_espeak_writes(row["pronunciation"]) for row in listed]
        spoken = {accent: pronunciations(word, wanted, pipeline, accent) for accent, pipeline in pipelines.items()}
        words[word] = [
            {"kind": kind_of(row["wordid"]), "weights": weights[row["wordid"]]}
            | {accent: spoken[accent][index] for accent in ACCENTS}
            for index, row in enumerate(listed)
        ]
    model = {"accents": ACCENTS, "shared": {kind: weights[kind] for kind in ("verb", "other")}, "words": words}
    shipped(FILE).write_bytes(gzip.compress(json.dumps(model, ensure_ascii=False).encode(), mtime=0))


def score(data: Path, readings: dict[str, list[dict[str, str]]]) -> None:
    """The word's phonemes must be nearer to the right reading than to any other."""
    pipeline, right = Pipeline(TextSpec.create("en-us")), []
    for before, word, after, truth in cases(data / "eval"):
        try:
            spoken, earlier = (
                pipeline.line(before + word + after),
                len(re.findall(rf"(?i)(?<![\w'-]){word}(?![\w'-])", before)),
            )
        except InputError:
            continue
        spans = [
            span
            for written, *span in zip(spoken.words, spoken.starts, spoken.ends, strict=True)
            if written.lower() == word.lower()
        ]
        if earlier < len(spans):
            heard = spoken.phonemes[slice(*spans[earlier])]
            distances = {
                row["wordid"]: distance(heard, as_espeak_writes(row["pronunciation"])) for row in readings[word.lower()]
            }
            right.append(distances.pop(truth) < min(distances.values()))
    print(f"{sum(right) / len(right):.1%} of {len(right):,} homographs are right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    readings = defaultdict(list)
    for row in rows(options.data / "wordids.tsv"):
        readings[row["homograph"]].append(row)
    if options.write:
        write_model(options.data, readings)
    score(options.data, readings)


if __name__ == "__main__":
    main()
