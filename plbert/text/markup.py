"""Removes chat and Markdown markup, which is not spoken, and reads Kokoro's `[word](/phonemes/)` as those phonemes."""

import re
from functools import cache
from typing import Any

_MAY_BE_MARKUP = re.compile(r"[*_`~\[\\<&]")
_BLOCK_START = re.compile(r"(?m)^[ \t]*(?:(?:#{1,6}|>+(?! *\d)|[*•]|[-+](?! *\d))[ \t]+)+(?:\[[ xX]\] )?(.*)$")
_RULE_OR_FENCE = re.compile(r"(?m)^[ \t]*(?:(?:```|~~~)\w*|(?:[-*_=|:] ?){3,})[ \t\r]*$")
_TABLE_ROW = re.compile(r"(?m)^[ \t]*\|(.*)\|[ \t\r]*$")
_TAG = re.compile(r"(?i)</?(?:(br|p)|[bius]|em|strong|code|su[bp]|span|a)(?: \w+=[^<>]*)? ?/?>")
_GIVEN = re.compile(r"\[([^][\n]+)\]\(/([^/()\n]+)/\)")
_PRODUCT = re.compile(r"(?<=\d)\*(?=\d)")
# Text is hidden from the rules as private-use characters, which no rule matches and no splitter cuts.
_PLANE = 0x100000
HIDDEN = re.compile("[\U00100000-\U0010fffd]+")


def hidden(text: str) -> str:
    return "".join(chr(_PLANE + ord(character)) for character in text if ord(character) < 0xFFFE)


def revealed(text: str) -> str:
    return "".join(chr(ord(character) - _PLANE) for character in text)


def without_markup(text: str) -> str:
    """Removes markup, and makes paragraphs of headings, list items and table rows.

    Each `[word](/phonemes/)` is kept as `word/phonemes`, in private-use characters that the rules don't touch.
    """
    text = _RULE_OR_FENCE.sub("", HIDDEN.sub("", text))
    text = _TABLE_ROW.sub(lambda row: f"\n{row[1].replace('|', ',')}\n", _BLOCK_START.sub(r"\n\1\n", text))
    if not _MAY_BE_MARKUP.search(text):
        return text
    text = _TAG.sub(lambda tag: " " if tag[1] else "", _PRODUCT.sub(" × ", text))
    text = _GIVEN.sub(lambda given: hidden(f"{given[1]}/{given[2]}"), text)
    parts = _inline_parser().parseInline(text)[0].children or []
    return "".join("\n" if part.type.endswith("break") else part.content for part in parts)


@cache
def _inline_parser() -> Any:
    """Only inline Markdown is parsed: to a block parser, a sentence that starts with "15." is a list."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
