"""One spelling for what editors and keyboards write in many ways, and the split into words and punctuation."""

import re
import unicodedata
from string import ascii_letters, digits

from plbert.maps.symbols import PUNCTUATION

# Marks the place of words that could not be rendered. A sentence that holds one is dropped.
HOLE = "\ufffc"
BRACKETS = "()[]{}"
NO_BRACKETS = str.maketrans("", "", BRACKETS)

_SAME = {
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff\u0640\u061c", ""),
    **dict.fromkeys(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]), ""),
    **dict.fromkeys(map(chr, [*range(0x09), *range(0x0E, 0x1C), 0x7F]), " "),
    **dict.fromkeys("‘’‚‛`´", "'"),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("‒―", "–"),
    **dict.fromkeys("।॥۔。։።", "."),
    **dict.fromkeys("،，、፣", ","),
    **dict(zip("„‟‹›؟？！؛；：（）", "““«»??!;;:()", strict=True)),
    **{form: unicodedata.normalize("NFKC", form) for form in "ﬀﬁﬂﬃﬄ％．"},
    **{chr(ord(plain) + 0xFEE0): plain for plain in digits + ascii_letters},  # full width
}
_VARIANT = re.compile(f"[{re.escape(''.join(_SAME))}]")
_MARKS = {
    **dict.fromkeys("׃܁܂။᠃᙮᱾꓿꯫჻", "."),
    **dict.fromkeys("՝၊᠂፥፦", ","),
    **dict(zip("፧፤־٪℃℉", ["?", ";", " ", "%", "°C", "°F"], strict=True)),
}
_OTHER_MARK = re.compile(f"[{''.join(_MARKS)}]")
# In these scripts people often leave no space after the full stop, which no abbreviation has.
_UNSPACED_STOP = re.compile("\\.(?<=[\u0900-\u0dff\u1200-\u135f]{3}\\.)(?=[\u0900-\u0dff\u1200-\u135f]{3})")
_OTHER_DIGIT = re.compile(r"[^\D0-9]|(?<=\d)٬(?=\d{3})")
_DASH = re.compile(r"--+| -(?= )|–(?<![\w]–)|–(?!\w)")

_BREAKS = re.escape(PUNCTUATION + BRACKETS)
_PLAIN = rf"[^\s{_BREAKS}]+"
# Digits keep their separators, so that the G2P sees "1.500" and "3,14" whole.
_TOKEN = re.compile(rf"{_PLAIN}(?:(?<=\d)[.,:](?=\d){_PLAIN})*|[{_BREAKS}]")
_INNER_HYPHEN = re.compile(r"-(?<=[^\s(]-)")


def canonical(line: str) -> str:
    """Composed accents, plain single spaces and apostrophes, and no invisible characters."""
    line = _VARIANT.sub(lambda match: _SAME[match[0]], line)
    return " ".join(unicodedata.normalize("NFC", line).split())


def with_our_marks(paragraph: str) -> str:
    """Converts other scripts' punctuation to that of the symbol table.

    This is not part of `canonical`, whose output must not change under saved pipelines.
    """
    if paragraph.isascii():
        return paragraph
    return _UNSPACED_STOP.sub(". ", _OTHER_MARK.sub(lambda match: _MARKS[match[0]], paragraph))


def with_plain_digits(paragraph: str) -> str:
    """Every script's digits become 0 to 9, and the Arabic separator of thousands is dropped."""
    if paragraph.isascii():
        return paragraph
    return _OTHER_DIGIT.sub(lambda digit: "" if digit[0] == "٬" else str(int(digit[0])), paragraph)


def tokenize(sentence: str, split_hyphens: bool) -> list[str]:
    """Splits text into words, brackets, and punctuation in the forms that the symbol table has."""
    if "-" in sentence or "–" in sentence:
        sentence = _DASH.sub(" — ", sentence).replace("–", " ")
        if split_hyphens:
            sentence = _INNER_HYPHEN.sub(" ", sentence)
    tokens = _TOKEN.findall(sentence.replace("...", "…"))
    if "'" in sentence:
        return [bare for token in tokens if (bare := token.strip("'"))]
    return tokens


def has_inner_capital(word: str) -> bool:
    return word[1:] != word[1:].lower()
