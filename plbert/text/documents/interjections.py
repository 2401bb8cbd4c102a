"""Sounds that a G2P would spell out letter by letter: "Shhh", "Hmm", and a stutter."""

import re
from collections.abc import Callable

import regex

from plbert.text.align import VOWELS
from plbert.text.markup import hidden

_SOUNDS = {
    "(?:sh|sch)h+|ssh+h": "ʃː",
    "pss+t": "psːt",
    "pff+t?": "pfː",
    "h+mm+": "hmː",
    "mmm+": "mː",
    "zzz+": "zː",
    "brr+": "brː",
}
_INTERJECTION = re.compile(rf"(?i)\b(?:{'|'.join(f'({written})' for written in _SOUNDS)})\b")
_STUTTER = regex.compile(r"(?<![\w-])(\p{L}{1,2})-(?=(?:(?i:\1)-)*((?i:\1)\p{Ll}+)\b(?!-))(?:(?i:\1)-)*")
_COMPOUNDS = ("test", "tests", "shaped", "clamp", "day", "ball")


def with_interjections_given(text: str, phonemes_of: Callable[[str], str]) -> str:
    def stutter(match: regex.Match[str]) -> str:
        has_vowel = len(match[1]) == 2 and regex.search("[aeiouy]", match[1].lower())  # as in "re-read"
        first = "" if has_vowel or match[2].lower() in _COMPOUNDS else phonemes_of(match[2]).lstrip("ˈˌ")[:1]
        sound = first if first in VOWELS else f"{first}ə"
        return f"{hidden(f'{match[1]}/{sound}')} " * match[0].count("-") if first else match[0]

    text = _INTERJECTION.sub(
        lambda word: hidden(f"{word[0]}/{list(_SOUNDS.values())[(word.lastindex or 1) - 1]}"), text
    )
    return _STUTTER.sub(stutter, text) if "-" in text else text
