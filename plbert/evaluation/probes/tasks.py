"""Labelled words to probe with: Helsinki prosody files, CoNLL-U, and pauses from any text."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.maps.symbols import PUNCTUATION
from plbert.text.characters import BRACKETS, canonical, tokenize

FIT_SENTENCES, SCORED_SENTENCES = 1500, 1000
_MIN_SENTENCES = 10
_PAUSES = set(",;:.!?—…")
_CLASSES = {
    "prominence": (1, {"0": "plain", "1": "prominent", "2": "prominent"}),
    "boundary": (2, {"0": "none", "1": "weak", "2": "strong"}),
}


class Sentence(NamedTuple):
    tokens: tuple[str, ...]
    labels: tuple[str | None, ...]  # None where a token is not scored


@dataclass(frozen=True)
class Task:
    name: str
    fit: list[Sentence]
    scored: list[Sentence]
    language: str | None = None
    balanced: bool = False  # each class counts equally, however rare


def tasks_from_files(paths: Sequence[Path]) -> list[Task]:
    """Of several files of a kind and language, those named 'test', or else the last, are scored. A single one is split.

    Where a kind comes in several languages, each task's name ends in its language.
    """
    groups: dict[tuple[str, str | None], list[tuple[Path, list[Sentence]]]] = {}
    for path in dict.fromkeys(paths):
        for kind, sentences in _read(path).items():
            groups.setdefault((kind, _language(path, kind)), []).append((path, sentences))
    tasks = []
    for (kind, language), files in groups.items():
        tests = [path for path, _ in files if "test" in path.name.lower()]
        tests = tests if 0 < len(tests) < len(files) else [files[-1][0]]
        fit, scored = ([s for path, part in files if (path in tests) == side for s in part] for side in (False, True))
        if len(files) == 1:
            fit, scored = scored[: len(scored) * 3 // 5], scored[len(scored) * 3 // 5 :]
        task = _task(kind, fit, scored, language, str(files[0][0]))
        alone = sum(kind == other for other, _ in groups) == 1
        tasks.append(task if alone or not language else replace(task, name=f"{kind}_{language}"))
    return tasks


def _language(path: Path, kind: str) -> str | None:
    """Helsinki's corpus is English, and Universal Dependencies begins its files' names with the language."""
    treebank = re.match(r"([a-z]{2,3})_\w+-ud-", path.name.lower())
    return "en-us" if kind in _CLASSES else treebank[1] if treebank else None


def pause_task(fit: Iterable[str], scored: Iterable[str], language: str, origin: str) -> Task:
    return _task("pauses", list(_pauses(fit)), list(_pauses(scored)), language, origin)


def _task(name: str, fit: list[Sentence], scored: list[Sentence], language: str | None, origin: str) -> Task:
    seen = {sentence.tokens for sentence in fit}
    scored = [sentence for sentence in scored if sentence.tokens not in seen]
    if min(len(fit), len(scored)) < _MIN_SENTENCES // 2:
        raise InputError(f"{origin} has too few different sentences for the {name} probe: {len(fit) + len(scored)}.")
    chance = random.Random(0)
    fit, scored = (
        chance.sample(part, min(len(part), n)) for part, n in ((fit, FIT_SENTENCES), (scored, SCORED_SENTENCES))
    )
    return Task(name, fit, scored, language, balanced=name == "pauses")


def _read(path: Path) -> dict[str, list[Sentence]]:
    lines = [line.strip() for line in read_text(path).split("\n")]
    if any(line.startswith("<file>") for line in lines[:50]):
        return {name: list(_helsinki(path, lines, column, classes)) for name, (column, classes) in _CLASSES.items()}
    if ".conll" in path.name.lower() or any(re.match(r"1(-\d+)?(\t[^\t]+){9}$", line) for line in lines[:200]):
        return {"parts_of_speech": list(_conllu(path, lines))}
    return {"pauses": list(_pauses(lines))}


def _helsinki(path: Path, lines: list[str], column: int, classes: dict[str, str]) -> Iterator[Sentence]:
    pairs: list[tuple[str, str | None]] = []
    for number, line in enumerate([*lines, "<file>"], start=1):
        if line.startswith("<file>") and pairs:
            yield Sentence(*zip(*pairs, strict=True))
            pairs = []
        elif line and not line.startswith("<file>"):
            fields = line.split()
            if len(fields) < 3 or fields[column] not in (*classes, "NA"):
                raise InputError(
                    f"{path}, line {number}: expected a word, its prominence and its boundary: {line!r:.80}."
                )
            pairs.append((fields[0], classes.get(fields[column])))


def _conllu(path: Path, lines: list[str]) -> Iterator[Sentence]:
    """A written word that the treebank splits (`1-2`) is spoken whole, and takes its first part's tag."""
    pairs: list[tuple[str, str | None]] = []
    written, covered = None, 0
    for number, line in enumerate([*lines, ""], start=1):
        if not line and pairs:
            yield Sentence(*zip(*pairs, strict=True))
            pairs, covered = [], 0
        elif line and not line.startswith("#"):
            fields = line.split("\t")
            if len(fields) < 4 or not (index := re.fullmatch(r"(\d+)(?:-(\d+)|(\.\d+))?", fields[0])):
                raise InputError(
                    f"{path}, line {number}: not CoNLL-U, whose columns are separated by tabs: {line!r:.80}."
                )
            if index[2]:
                written, covered = fields[1], int(index[2])
            elif not index[3] and (written or int(index[1]) > covered):
                pairs.append((written or fields[1], None if fields[3] in ("PUNCT", "_") else fields[3]))
                written = None


def _pauses(texts: Iterable[str]) -> Iterator[Sentence]:
    """Removes the punctuation before phonemising, since the G2P's stress would otherwise reveal it."""
    for text in texts:
        tokens = tokenize(canonical(text), split_hyphens=False)
        places = [index for index, token in enumerate(tokens) if token not in PUNCTUATION + BRACKETS]
        for start in range(0, len(places) - 3, 40):
            part = places[start : start + 40]
            labels = ["pause" if _PAUSES & set(tokens[at:following]) else "none" for at, following in pairwise(part)]
            yield Sentence(tuple(tokens[at] for at in part), (*labels, None))
