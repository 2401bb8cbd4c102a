"""Splits a normalised paragraph into sentences.

A doubtful break is not made, since two sentences in one row do less harm than half a sentence.
"""

import re
from collections.abc import Iterator
from functools import cache

import regex
import sentencex

# A full stop between Latin letters or digits belongs to a name or a number.
_UNSPACED_SENTENCE = re.compile(r".+?(?:(?:[!?]|(?<![A-Za-z0-9])\.|\.(?![A-Za-z0-9]))[.!?]*[”»)]*|$)")
_MAY_END = regex.compile(r"[^\w ,'()-]")
_CARRIES_ON = regex.compile(r"(?![\p{Georgian}])[\p{Ll},;:)]")
# An initial, or a short word without a vowel, as "św." or "тж."
_ABBREVIATION = regex.compile(
    r"[ (.](?:\p{Lu}|[a-zа-я]|(?i:[bcdfghj-np-tvwxzćłńśźżčďňřšťžбвгджзклмнпрстфхцчшщ]{2,3})(?<=\p{Ll}))\.$"
)
_LONGEST_ASIDE = 400
_WINDOW = 4000  # characters


def split_unspaced(paragraph: str) -> list[str]:
    """Splits a script without spaces. A general splitter would wait for a space after the full stop."""
    return _UNSPACED_SENTENCE.findall(paragraph)


def split_plainly(language: str, paragraph: str) -> list[str]:
    return sentencex.segment(language, paragraph)


def split_whole(language: str, paragraph: str) -> list[str]:
    if not _MAY_END.search(paragraph, endpos=len(paragraph) - 1):
        return [paragraph]
    sentences: list[str] = []
    for piece in _pieces(_splitter_for(language), paragraph):
        if sentences and _belongs_to(sentences[-1][-_LONGEST_ASIDE:].rstrip(), piece.lstrip()):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return sentences


def _pieces(language: str, paragraph: str) -> Iterator[str]:
    """Splits a window of text at a time, since some languages' splitters take quadratic time."""
    rest = ""
    for start in range(0, len(paragraph), _WINDOW):
        *whole, rest = sentencex.segment(language, rest + paragraph[start : start + _WINDOW]) or [""]
        yield from whole
    yield rest


def _belongs_to(before: str, piece: str) -> bool:
    if _CARRIES_ON.match(piece) or _ABBREVIATION.search(f" {before}"[-6:]):
        return True
    return before.rfind("(") > before.rfind(")") and ")" in piece[:_LONGEST_ASIDE]


@cache
def _splitter_for(language: str) -> str:
    """The language's sentence splitter, or a general one if it expects a full stop that was normalised away."""
    return language if len(sentencex.segment(language, "This is one here. That is another.")) == 2 else "en"
