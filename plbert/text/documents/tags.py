"""Removes the tags of HTML and SSML, and a model's thinking. What only looks like a tag stays text."""

import re
from html.parser import HTMLParser

from plbert.text.documents.signs import as_superscript

_BLOCKS = (
    "p div li ul ol dl dt dd h1 h2 h3 h4 h5 h6 tr table blockquote section article header footer pre hr figcaption s"
)
_SPACED = "br td th break"
_INLINE = "a b i u em strong code span sub sup img mark small del ins font body html speak voice prosody emphasis audio"
_UNSPOKEN = ("think", "thinking", "reasoning", "script", "style", "head", "template")
_KNOWN = {*_BLOCKS.split(), *_SPACED.split(), *_INLINE.split(), *_UNSPOKEN}


def without_tags(text: str) -> str:
    if "<" not in text:
        return text
    reader = _Reader({name.lower() for name in re.findall(r"</([\w:-]+)\s*>", text)}, is_ssml="<speak" in text)
    reader.feed(re.sub(r"<(?![^<>]*>)", "&lt;", text.replace("&", "&amp;")))  # Markdown's parser reads the entities
    reader.close()
    return "".join(reader.parts)


class _Reader(HTMLParser):
    def __init__(self, closed: set[str], is_ssml: bool) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._closed = closed
        self._blocks = set(_BLOCKS.split()) - (set() if is_ssml else {"s"})
        self._unspoken: str | None = None  # the element whose content is being passed over
        self._is_raised = False

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        written, alias = self.get_starttag_text() or "", dict(attributes).get("alias")
        has_values = all(value is not None for _, value in attributes)  # unlike "a<b and c>d"
        if not (tag in self._closed or written.endswith("/>") or (has_values and (attributes or tag in _KNOWN))):
            self.handle_data(f" < {written[1:-1]} > " if len(tag) == 1 and attributes else f" {written[1:-1]} ")
            return
        self._add_break(tag)
        self.handle_data(alias or "")
        if not self._unspoken and (alias or tag in _UNSPOKEN):
            self._unspoken = tag
        self._is_raised |= tag == "sup"

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unspoken:
            self._unspoken = None
        elif tag == "think":  # some models' replies begin inside their thinking
            self.parts.clear()
        self._is_raised &= tag != "sup"
        self._add_break(tag)

    def handle_data(self, data: str) -> None:
        if not self._unspoken:
            self.parts.append(as_superscript(data) if self._is_raised else data.replace("&amp;", "&"))

    def _add_break(self, tag: str) -> None:
        if not self._unspoken:
            self.parts.append("\n\n" if tag in self._blocks else " " if tag in _SPACED.split() else "")
