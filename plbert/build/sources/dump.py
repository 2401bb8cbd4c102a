"""MediaWiki XML, streamed: the articles of the main namespace, and an account of all other pages."""

import re
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from plbert.build.drops import Drops
from plbert.build.sources.document import Document, ReadOptions, Source
from plbert.build.wikitext import MAX_PAGE_CHARACTERS, Wiki
from plbert.core.errors import InputError
from plbert.text.language import wiki_language

_REDIRECT = re.compile(r"\s*#[^\s\[]{4,30}\s*:?\s*\[\[[^\]]*\]\]")
_FILE_AND_CATEGORY = ("6", "14")
_FIELDS = ("title", "ns", "text", "namespace", "dbname", "base")


def read_dump(content: IO[bytes], source: Source, options: ReadOptions, drops: Drops) -> Iterator[Document]:
    reader = _Reader(source, options.language, drops)
    parser = expat.ParserCreate(options.encoding)
    parser.buffer_text, parser.buffer_size = True, 1 << 16
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.characters
    parser.StartDoctypeDeclHandler = reader.refuse_doctype
    chunk = content.read(1 << 16).lstrip()
    try:
        while chunk:
            parser.Parse(chunk, False)
            yield from reader.take()
            chunk = content.read(1 << 16)
        parser.Parse(b"", True)
        yield from reader.take()
    except (expat.ExpatError, LookupError, ValueError) as error:
        fault = "is not well-formed XML" if chunk else "is cut off: the XML ends before </mediawiki>"
        raise InputError(f"{source.name} {fault} ({error}). Get a whole copy.") from None


class _Reader:
    def __init__(self, source: Source, language: str, drops: Drops) -> None:
        self._source, self._language, self._drops = source, language, drops
        self._finished: list[tuple[str | None, Document]] = []
        self._namespaces: dict[str, str] = {}  # name in lower case to key
        self._wiki = Wiki()
        self._page: dict[str, str] = {}
        self._parts: list[str] | None = None
        self._length = 0
        self._key = ""
        self._root: dict[str, str] | None = None

    def take(self) -> Iterator[Document]:
        """Pages are counted as they are taken, so that stopping early counts none beyond the stop."""
        finished, self._finished = self._finished, []
        for reason, page in finished:
            if reason:
                self._drops.add(reason, page.title, MAX_PAGE_CHARACTERS if reason == "page too large" else 0)
            else:
                yield page

    def refuse_doctype(self, *_: object) -> None:
        raise InputError(
            f"{self._source.name} declares a DOCTYPE or entities. No MediaWiki dump does, so it is refused."
        )

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self._root is None:
            if name != "mediawiki":
                raise InputError(f"{self._source.name} is XML, but not a MediaWiki dump: it starts with <{name}>.")
            self._root = attributes
            self._check_language(attributes.get("xml:lang"))
        elif name in _FIELDS:
            self._parts, self._length, self._key = [], 0, attributes.get("key", "")
        elif name == "page":
            self._page = {}
        elif name == "redirect":
            self._page[name] = ""

    def characters(self, data: str) -> None:
        if self._parts is not None and self._length <= MAX_PAGE_CHARACTERS:
            self._parts.append(data)
            self._length += len(data)

    def end(self, name: str) -> None:
        if self._parts is not None:
            value = self._page[name] = "".join(self._parts)
            self._parts = None
            if name == "namespace" and value:
                self._namespaces[value.lower()] = self._key
                self._wiki = Wiki(tuple(n for n, key in self._namespaces.items() if key in _FILE_AND_CATEGORY))
            elif name == "dbname" and not (self._root or {}).get("xml:lang") and re.fullmatch(r"\w{2,3}wiki", value):
                self._check_language(value.removesuffix("wiki"))
            elif name == "base" and ".wikipedia.org/" in value:
                self._source.licence = "CC BY-SA 4.0"
        elif name == "page":
            title, text = self._page.get("title", ""), self._page.get("text", "")
            self._finished.append((self._reason_to_drop(title, text), Document(text, title, self._wiki)))

    def _reason_to_drop(self, title: str, text: str) -> str | None:
        prefix, colon, _ = title.lower().partition(":")
        if self._page.get("ns", self._namespaces.get(prefix, "0") if colon else "0").strip() != "0":
            return "other namespace"
        if "redirect" in self._page or _REDIRECT.match(text[:1000]):
            return "redirect"
        return "page too large" if len(text) > MAX_PAGE_CHARACTERS else None

    def _check_language(self, declared: str | None) -> None:
        if declared and wiki_language(declared) != wiki_language(self._language):
            raise InputError(
                f"{self._source.name} is a dump in {declared!r}, but --lang is {self._language!r}. "
                f"Use --lang {declared}, or another source."
            )
