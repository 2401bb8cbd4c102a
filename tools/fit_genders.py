"""Lists the endings that show a noun's gender, from Universal Dependencies treebanks, and tests numbers' agreement.

    python tools/fit_genders.py TREEBANKS [--write]

TREEBANKS holds CoNLL-U files, in any folders. Each language is tested on the test set that is named below, and fitted
on all its other files. A saved pipeline names its list, so a list that a release has shipped is never written again.
"""

import argparse
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from plbert.core.files import shipped
from plbert.text.numbers.genders import EITHER, GENDERS, NO_NOUN, key_of
from plbert.text.spec import TextSpec

TESTED = {
    "de": "gsd",
    "el": "gdt",
    "es": "gsd",
    "fr": "gsd",
    "it": "isdt",
    "pl": "pdb",
    "pt": "bosque",
    "ro": "rrt",
    "ru": "gsd",
}
_NAMES = dict(zip(("Masc", "Fem", "Neut"), GENDERS, strict=True))
_LEAST_AGREEMENT, _COUNTED_WEIGHT = 0.8, 5


class Token(NamedTuple):
    form: str
    tag: str
    gender: str | None
    counts: int  # the place of the word that it counts, from 1; or 0


def sentences(file: Path) -> Iterator[list[Token]]:
    for block in file.read_text("utf-8").split("\n\n"):
        tokens = []
        for row in (line.split("\t") for line in block.splitlines() if line.partition("\t")[0].isdecimal()):
            features = dict(feature.split("=") for feature in row[5].split("|") if "=" in feature)
            tokens.append(
                Token(row[1], row[3], _NAMES.get(features.get("Gender", "")), int(row[6]) * row[7].startswith("nummod"))
            )
        yield tokens


def kinds_of_words(files: list[Path], language: str) -> dict[str, str]:
    """A use after a number counts most, since the list is only asked about those."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for tokens in (tokens for file in files for tokens in sentences(file)):
        for before, token in pairwise(tokens):
            is_lower = token.form[0].islower()
            if token.form.isalpha() and (is_lower or (language == "de" and token.tag == "NOUN")):
                kind = token.gender if token.tag in ("NOUN", "ADJ") else NO_NOUN
                kind = EITHER if token.tag == "ADJ" and (language == "de" or not kind) else kind
                if kind:
                    votes[key_of(token.form)][kind] += _COUNTED_WEIGHT if before.tag == "NUM" else 1
                    votes[key_of(token.form)]["adjective"] += token.tag == "ADJ"
    kinds = {}
    for key, counts in votes.items():
        is_adjective = counts.pop("adjective") > counts.total() / 2
        kind, count = counts.most_common(1)[0]
        kinds[key] = EITHER if is_adjective and count < _LEAST_AGREEMENT * counts.total() else kind
    return kinds | ({"^de": EITHER} if language == "ro" else {})  # as in "20 de ore"


def endings(kinds: Mapping[str, str], ending: str = "", inherited: str = NO_NOUN) -> Iterator[tuple[str, str]]:
    """The fewest endings that give every word its kind. An unknown word after a number is nearly always a noun."""
    counts = Counter(kinds.values())
    genders = Counter({kind: count for kind, count in counts.items() if kind in GENDERS})
    is_whole_word = ending.startswith("^")
    kind = next(iter(counts)) if is_whole_word else genders.most_common(1)[0][0] if genders and ending else inherited
    if len(counts) == 1 and (len(kinds) > 3 or genders or is_whole_word):
        kind = next(iter(counts))
    if genders[kind] == genders[inherited] and genders[kind]:
        kind = inherited
    if kind != inherited:
        yield ending, kind
    if set(counts) != {kind}:
        by_letter: dict[str, dict[str, str]] = defaultdict(dict)
        for key, own in kinds.items():
            by_letter[key[-len(ending) - 1]][key] = own
        for letter, part in by_letter.items():
            yield from endings(part, letter + ending, kind)


def write_list(language: str, files: list[Path]) -> None:
    by_kind = defaultdict(list)
    for ending, kind in endings(kinds_of_words(files, language)):
        by_kind[kind].append(ending)
    treebanks = ", ".join(sorted({file.name.partition("-")[0] for file in files}))
    lines = [f"# Made by tools/fit_genders.py from the genders in Universal Dependencies ({treebanks})."]
    for kind, listed in sorted(by_kind.items()):
        lines += textwrap.wrap(" ".join(sorted(listed)), 2000, initial_indent=f"{kind} ", subsequent_indent=f"{kind} ")
    (shipped("genders") / f"{language}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def counted_nouns(file: Path, values: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """A number in digits, the words up to its noun, and the noun's gender. `values` has spelled numbers' digits."""
    for tokens in sentences(file):
        for place, token in enumerate(tokens, start=1):
            noun = tokens[token.counts - 1]
            digits = token.form if token.form.isdecimal() and len(token.form) < 4 else values.get(token.form.lower())
            is_noun = noun.tag == "NOUN" and noun.form[1:].islower()
            if digits and is_noun and noun.gender and 0 < token.counts - place <= 2:
                yield digits, " ".join(word.form for word in tokens[place : token.counts]), noun.gender


def test(language: str, file: Path) -> None:
    """Each counted noun is tried with its own number, and with one whose form shows the gender."""
    spec = TextSpec.create(language)
    normalize = spec.normalizer()

    def form(digits: str, gender: str) -> str:
        return normalize._filters[spec.rules.reading.agreeing.get(gender, "cardinal")](digits)

    def is_right(digits: str, words: str, gender: str) -> bool:
        said = normalize(f"x {digits} {words}").removeprefix("x ")
        if language == "it":  # these forms go by the next word's first sound
            said = re.sub("^uno (?=[szpg])", "un ", said).replace("un'", "una ")
        return said.startswith(f"{form(digits, gender)} ")

    cases = list(counted_nouns(file, {form(str(n), gender): str(n) for n in range(1, 1000) for gender in GENDERS}))
    telling = {"de": "1", "fr": "1", "it": "1", "es": "200", "el": "3"}.get(language, "2")
    own = fmean(is_right(*case) for case in cases)
    harder = fmean(is_right("1" if digits == "1" else telling, words, gender) for digits, words, gender in cases)
    print(f"{language}: {len(cases)} counted nouns, {own:.1%} right; {harder:.1%} with a number that shows the gender")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    for language, treebank in TESTED.items():
        files = sorted(options.treebanks.rglob(f"{language}_*.conllu"))
        tested = [file for file in files if file.name == f"{language}_{treebank}-ud-test.conllu"]
        if options.write and files:
            write_list(language, [file for file in files if file not in tested])
        for file in tested:
            test(language, file)


if __name__ == "__main__":
    main()
