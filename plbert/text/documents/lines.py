"""Tells the line ends that mean something, as after a heading or an item of a list, from those that only wrap prose."""

import re
from functools import cache
from itertools import pairwise
from typing import Any

import regex

from plbert.text.language import base_language

_SPLIT_WORD = regex.compile(r"(?<!\p{L})(\p{L}+)([-\u2010\u00ad\ufffe])[ \t\r]*\n[ \t]*(\p{L}+)")
# After these, the hyphen stands for the end of the next word, as in "Ein- und Ausgang".
_CONJUNCTIONS = "and or to und oder bis sowie bzw en of och eller og ja tai et ou y e o i и или"
_ITEM = re.compile(r"[ \t]*(?:(\d{1,2})[.)]|[*•]|[-+](?! *\d))[ \t]+")
_NARROWEST_PAGE, _FULL_SHARE = 30, 0.7


def with_whole_words(text: str, language: str) -> str:
    """A hyphen at a line's end is dropped where the language's hyphenation would have put it."""

    def rejoined(match: regex.Match[str]) -> str:
        first, mark, second = match.groups()
        if mark in "\u00ad\ufffe":
            return first + second
        if second in _CONJUNCTIONS.split():
            return f"{first}- {second}"
        patterns = _hyphenation(language)
        is_split = not patterns or len(first) in patterns.positions(first + second)
        return first + second if is_split and (second.islower() or first.isupper()) else f"{first}-{second}"

    return (_SPLIT_WORD.sub(rejoined, text) if "\n" in text else text).replace("\ufffe", "")


def with_own_paragraphs(text: str) -> str:
    """Gives headings and items paragraphs of their own, each on one line."""
    return "\n\n".join(part for block in re.split(r"\n\s*\n", text) for part in _paragraphs(block.split("\n")))


def _paragraphs(lines: list[str]) -> list[str]:
    items = [_ITEM.match(line) for line in lines]
    numbers = [int(item[1]) for item in items if item and item[1]]
    is_numbered = any(second in (first + 1, 1) for first, second in pairwise(numbers))
    paragraphs: list[str] = []
    width, in_item = max(map(len, lines)), False
    for before, line, item in zip(["", *lines], lines, items, strict=False):
        if item and item[1] and is_numbered:
            line = f"{item[1]}: {line[item.end() :]}"
        is_item = bool(item and (is_numbered or not item[1]))
        is_marked = before.lstrip().startswith(
            ("#", "|", "```", "~~~", "===", "---", "***", "___")
        ) or line.lstrip().startswith(("#", "|", ">", "```", "~~~", "===", "---", "***", "___"))
        leaves_item = in_item and not line[:1].isspace() and not line[:1].islower()
        if not paragraphs or is_item or is_marked or leaves_item or _ends_early(before, line, width):
            paragraphs.append(line)
            in_item = is_item
        else:
            paragraphs[-1] += f" {line.strip()}"
    return paragraphs


def _ends_early(line: str, following: str, width: int) -> bool:
    """Wrapping would have put the next word on this line."""
    word = following.split()[0] if following.strip() else ""
    has_room = width >= _NARROWEST_PAGE and len(line) + len(word) < _FULL_SHARE * width
    return has_room and not word[:1].islower() and not line.rstrip().endswith(",")


@cache
def _hyphenation(language: str) -> Any:
    import pyphen

    name = pyphen.language_fallback(language) or pyphen.language_fallback(base_language(language))
    return pyphen.Pyphen(lang=name) if name else None
