"""What every source has in common."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plbert.build.drops import Drops
from plbert.build.wikitext import Wiki
from plbert.corpus.manifest import SourceRecord

LONGEST_DOCUMENT = 1 << 17
_SENTENCE_END = re.compile(r"\n|[.!?।؟]\s(?=[^\W\da-z])")
_HEADING_MARK = re.compile(r"(?m)^#{1,6} +")
_TITLE_BAR = re.compile(r"(?m)^([^|\n]*[^\W\d][.!?]?) \| (?=[^\W\d][^|\n]*$)")


class Document(NamedTuple):
    """The unit of the held-out split. `wiki` is set for wikitext, and `phonemes` where the source has them."""

    text: str
    title: str = ""
    wiki: Wiki | None = None
    phonemes: str | None = None

    @property
    def label(self) -> str:
        return self.title or self.text[:80]


@dataclass(frozen=True)
class ReadOptions:
    language: str
    text_column: str | None = None
    phoneme_column: str | None = None
    encoding: str | None = None
    format: str | None = None
    partly: bool = False  # the reader may stop early, so nothing should be fetched ahead


class Source(ABC):
    name: str
    version: str = ""  # changes whenever the content does; empty if that can't be known
    licence: str | None = None
    size: int = 0  # in bytes, for progress
    done: float = 0.0
    one_of_many: bool = False  # found in a folder or by a pattern, so it may be empty

    @abstractmethod
    def documents(self, drops: Drops) -> Iterator[Document]: ...

    def record(self) -> SourceRecord:
        """The source's entry in the manifest. A local file's folders are left out, since they may be private."""
        name = Path(os.path.normpath(Path(self.name).absolute())).name if Path(self.name).exists() else self.name
        return SourceRecord(name=name, version=self.version, licence=self.licence)


def last_break(text: str) -> int:
    """Where to cut an over-long text: after its last sentence, or else its last word."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text, len(text) // 2)]
    return ends[-1] if ends else text.rfind(" ") + 1 or len(text)


def bounded(text: str, title: str = "") -> Iterator[Document]:
    """Running text as documents of a bounded length. A heading's mark goes, and a line's one bar ends a paragraph."""
    text = _TITLE_BAR.sub("\\1\n\n", _HEADING_MARK.sub("", text))
    start = 0
    while len(text) - start > LONGEST_DOCUMENT:
        end = start + last_break(text[start : start + LONGEST_DOCUMENT])
        yield Document(text[start:end], title)
        start = end
    yield Document(text[start:], title)
