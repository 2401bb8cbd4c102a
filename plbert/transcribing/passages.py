"""Finds what Whisper heard in the user's own text, whose spelling and punctuation then win."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from plbert.transcribing.letters import letters_of

_WORD = re.compile(r"\W*?\S*\w\S*(?: [.,;:!?»]+)*\n?")  # with the marks around it
_LEAST_SCORE = 70  # of 100
_NEARBY_LETTERS, _LEAST_LETTERS_TO_SEARCH_ALL = 600, 25
_NEARBY_BONUS = 10


class Passage(NamedTuple):
    text: str
    is_in_the_text: bool = True


class Book:
    """The whole text of a recording. Its reader may skip parts of it, and add others."""

    def __init__(self, text: str) -> None:
        self._words = _WORD.findall(text)
        folded = [f"{letters_of(word)} " for word in self._words]
        self._letters = "".join(folded)
        self._starts = np.cumsum([0, *map(len, folded)])
        self._next_word = 0

    def passages(self, heard: Sequence[str]) -> list[Passage]:
        """For sentences that were heard in a row. Those that follow each other in the text become one passage."""
        found: list[range | str] = []
        for sentence in heard:
            words, last = self._find(sentence), found[-1] if found else ""
            if words and isinstance(last, range) and self._adjoins(last, words):
                found[-1] = range(last.start, words.stop)
            else:
                found.append(words or sentence)
        return [Passage(part, False) if isinstance(part, str) else Passage(self._text(part)) for part in found]

    def _text(self, words: range) -> str:
        return "".join(self._words[words.start : words.stop]).strip()

    def _adjoins(self, first: range, second: range) -> bool:
        """Whisper may have missed a word between them, but one that has a line of its own is a skipped heading."""
        gap = second.start - first.stop
        return -2 <= gap <= 0 or (gap == 1 and not self._words[first.stop].endswith("\n"))

    def _find(self, sentence: str) -> range | None:
        """A phrase may stand in several places, so the one that follows the last is preferred."""
        letters, here = letters_of(sentence), max(0, int(self._starts[self._next_word]) - 20)
        areas = [(here, here + len(letters) + _NEARBY_LETTERS, _NEARBY_BONUS)]
        areas += [(0, len(self._letters), 0)] * (len(letters) >= _LEAST_LETTERS_TO_SEARCH_ALL)
        matches = []
        for start, end, bonus in areas:
            match = fuzz.partial_ratio_alignment(letters, self._letters[start:end], score_cutoff=_LEAST_SCORE)
            if letters and match and match.src_end - match.src_start == len(letters):
                matches.append((match.score + bonus, start + match.dest_start, start + match.dest_end))
        if not matches:
            return None
        first, last = (int(np.abs(self._starts - place).argmin()) for place in max(matches)[1:])
        choices = [
            range(max(0, a), min(len(self._words), b))
            for a in range(first - 2, first + 3)
            for b in range(last - 2, last + 3)
        ]
        words = max(choices, key=lambda words: fuzz.ratio(letters, letters_of(self._text(words))))
        self._next_word = words.stop
        return words
