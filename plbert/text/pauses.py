"""The pauses that a text asks for: by its layout, by `[pause:2s]`, and by SSML's `<break>`.

They are marked before the text's markup is removed. A mark is a paragraph of its own, which no rule changes.
"""

import re
from typing import NamedTuple

_MARK = "\ue000"
LONGEST_SECONDS = 10


class Pause(NamedTuple):
    seconds: float
    is_stated: bool = False  # the text gave its length

    def seconds_at(self, speed: float) -> float:
        return self.seconds if self.is_stated else self.seconds / speed

    def then(self, other: "Pause") -> "Pause":
        """The one pause that stands for both."""
        if self.is_stated and other.is_stated:
            return Pause(self.seconds + other.seconds, True)
        return max(self, other, key=lambda pause: (pause.is_stated, pause.seconds))


CLAUSE, SENTENCE, PARAGRAPH, HEADING, SCENE = map(Pause, (0.12, 0.35, 0.75, 1.1, 1.8))
_STRENGTHS = {"none": 0, "x-weak": 0.1, "weak": 0.2, "medium": 0.4, "strong": 0.75, "x-strong": 1.1}
_STATED = re.compile(r"(?i)\[pause(?:[:= ][^][\n]{1,12})?\]|<break\b[^<>]{0,80}>(?:</break>)?")
_LENGTH = re.compile(r"(?i)(\d*[.,]?\d+) ?(ms)?")
_HEADING = re.compile(
    r"(?im)^[ \t]*#{1,6}[ \t].*$|^.*\w.*\n(?:={3,}|-{3,})[ \t\r]*$|<h[1-6]\b[^<]*(?:<(?!/?h\d)[^<]*)*</h\d>"
)
_SCENE_BREAK = re.compile(r"(?im)^[ \t]*(?:(?:[-*_~#•·—] ?){3,}|⁂)[ \t\r]*$|<hr ?/?>")


def with_pause_marks(text: str) -> str:
    text = _HEADING.sub(lambda heading: _mark(HEADING) + heading[0] + _mark(HEADING), text.replace(_MARK, ""))
    text = _SCENE_BREAK.sub(lambda line: "" if _is_underline(line) else _mark(SCENE), text)
    return _STATED.sub(lambda stated: _mark(_stated_pause(stated[0])), text)


def marked_pause(paragraph: str) -> Pause | None:
    mark = re.fullmatch(rf"\s*{_MARK}([\d.]+)({_MARK}?)\s*", paragraph)
    return Pause(float(mark[1]), bool(mark[2])) if mark else None


def _mark(pause: Pause) -> str:
    return f"\n\n{_MARK}{pause.seconds:.3f}{_MARK * pause.is_stated}\n\n"


def _is_underline(line: re.Match[str]) -> bool:
    return line.string.startswith(_mark(HEADING), line.end())


def _stated_pause(written: str) -> Pause:
    length = _LENGTH.search(written)
    if length:
        seconds = float(length[1].replace(",", ".")) / (1000 if length[2] else 1)
        return Pause(min(seconds, LONGEST_SECONDS), True)
    strength = re.search("|".join(_STRENGTHS), written)
    return Pause(_STRENGTHS[strength[0] if strength else "medium"], True)
