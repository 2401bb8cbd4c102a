"""Local files. `--format` says what a file holds, or else its name does."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from plbert.build.drops import Drops
from plbert.build.sources import prose, records
from plbert.build.sources.document import Document, ReadOptions, Source
from plbert.build.sources.dump import read_dump
from plbert.core.console import tell
from plbert.core.decoding import open_bytes, open_text, plain_suffix
from plbert.core.errors import InputError, suggest
from plbert.core.files import checksum

_SUFFIXES = {
    "text": ".txt .text",
    "lines": "",
    "wrapped": "",
    "markdown": ".md .markdown",
    "subtitles": ".srt .vtt .ass .ssa",
    "json": ".jsonl .ndjson .json",
    "table": ".csv .tsv .tab",
    "parquet": ".parquet",
    "xml": ".xml",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


class FileSource(Source):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options = path, options
        if options.format not in (None, *_SUFFIXES):
            known = ", ".join(_SUFFIXES)
            raise InputError(
                f"--format takes {known}, not {options.format!r}.{suggest(options.format or '', _SUFFIXES)}"
            )
        try:
            self.name, self.size, self.version = str(path), path.stat().st_size, checksum(path)
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from None

    def documents(self, drops: Drops) -> Iterator[Document]:
        with self._path.open("rb") as file:
            for number, document in enumerate(self._read(file, drops) if self.size else ()):
                if number % 16 == 0:
                    self.done = file.tell() / self.size
                yield document

    def _read(self, file: IO[bytes], drops: Drops) -> Iterator[Document]:
        options, kind = self._options, self._options.format or _named_format(self._path) or "text"
        if kind == "text" and options.text_column and not self._path.name.startswith("wiki_"):
            kind = "table"
        if kind == "xml":
            with open_bytes(file, self.name) as content:
                yield from read_dump(content, self, options, drops)
        elif kind == "parquet":
            yield from records.from_records(records.parquet_records(file, self.name), self.name, options, drops)
        elif kind == "table":
            yield from records.from_records(records.table_records(self._path, options), self.name, options, drops)
        elif kind != "json" and options.phoneme_column:
            raise InputError(f"{self.name} has no columns, so --phoneme-column can't apply. Give --text-column too.")
        else:
            readers: dict[str, Callable[[IO[str], str, ReadOptions, Drops], Iterator[Document]]] = {
                "json": records.read_json_lines,
                "markdown": prose.read_markdown,
                "subtitles": prose.read_subtitles,
            }
            with open_text(file, options.encoding, self.name) as text:
                yield from readers.get(kind, prose.read_lines)(text, self.name, options, drops)


def is_source(path: Path, options: ReadOptions) -> bool:
    """Whether a file that was found in a folder is to be read. A folder's README is about its text, not part of it."""
    if (_named_format(path) or options.format) and path.name.lower() != "readme.md":
        return True
    tell(f"Passing over {path}: not a known kind of text file. Name it with --source to read it.")
    return False


def _named_format(path: Path) -> str | None:
    """The format that a file's name implies, including the names that wikiextractor and Wikimedia use."""
    if re.search(r"\.xml-p\d+p\d+", path.name):
        return "xml"
    return _BY_SUFFIX.get(plain_suffix(path)) or ("text" if re.match(r"wiki_\d+", path.name) else None)
