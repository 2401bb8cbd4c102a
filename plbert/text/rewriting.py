"""Ordered rewriting rules from a language file: corrections around the G2P, or a whole G2P for a regular spelling."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby

import regex

from plbert.core.errors import InputError
from plbert.text.align import VOWELS
from plbert.text.characters import has_inner_capital
from plbert.text.language import Rewrite, Rules


class Rewriter:
    def __init__(self, rules: Sequence[Rewrite]) -> None:
        self._steps: list[Callable[[str], str]] = []
        for pattern, replacement in rules:
            try:
                compiled = regex.compile(pattern)
            except regex.error as error:
                raise InputError(f"The language file's pattern {pattern!r} is not valid: {error}.") from None
            self._steps.append(partial(compiled.sub, replacement if isinstance(replacement, str) else _by(replacement)))

    def __call__(self, text: str) -> str:
        for step in self._steps:
            text = step(text)
        return text


class SoundRules:
    """Reads words in the language's own letters by its `sounds`. Acronyms and other words go to the G2P."""

    def __init__(self, rules: Rules) -> None:
        self._rewrite = Rewriter(rules.sounds)
        self._fold = rules.fold
        self._is_plain = regex.compile(f"[{regex.escape(rules.alphabet)}\u0301'-]+").fullmatch

    def __call__(self, text: str, g2p: Callable[[str], str]) -> str:
        words, parts = text.split(), []
        for is_ours, places in groupby(range(len(words)), key=lambda place: self._reads(words, place)):
            run = " ".join(words[place] for place in places)
            parts.append(self._rewrite(self._fold(run)) if is_ours else g2p(run.replace("\u0301", "")))
        return " ".join(parts)

    def _reads(self, words: list[str], place: int) -> bool:
        word = self._fold(words[place])
        if not self._is_plain(word) or any(map(has_inner_capital, words[place].split("-"))):
            return False
        # Without a vowel it is an abbreviation or an initial, unless it is one letter that leans on the next word.
        leans = len(word) == 1 and place + 1 < len(words)
        return leans or "\u0301" in word or bool(regex.search(f"[{VOWELS}]", self._rewrite(word)))


def _by(table: Mapping[str, str]) -> Callable[[regex.Match[str]], str]:
    return lambda match: "".join(table.get(letter, letter) for letter in match[0])
