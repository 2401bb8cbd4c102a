"""Turns what a user gives as `--source` into readers of documents."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from plbert.build.sources.document import ReadOptions, Source
from plbert.build.sources.files import FileSource, is_source
from plbert.build.sources.hub import HubSource, SavedDataset
from plbert.core.errors import InputError, suggest
from plbert.core.files import PathLike, visible_entries
from plbert.corpus.manifest import SourceRecord


def find_sources(
    names: Sequence[PathLike], options: ReadOptions, begun_with: Sequence[SourceRecord] = ()
) -> list[Source]:
    """The readers of the named sources. With no names, it is Wikipedia, in the dump of `begun_with` if any."""
    if not names:
        from plbert.build.sources.wikipedia import dump_parts  # only this one needs the network libraries

        return dump_parts(options, begun_with)
    return [source for name in names for source in _expand(os.fspath(name), options)]


def _expand(name: str, options: ReadOptions) -> list[Source]:
    if name.startswith("hf:"):
        return [HubSource(name, options)]
    path = Path(name).expanduser()
    if path.is_file():
        return [FileSource(path, options)]
    matches = [path] if path.is_dir() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        near = suggest(path.name, [entry.name for entry in visible_entries(path.parent)])
        hint = " Download it first: a source is a local path or hf:NAME." if "://" in name else near
        raise InputError(f"The source {name} does not exist.{hint}")
    matched = [source for match in matches for source in _walk(match, options, named=match.is_file())]
    if not matched:
        raise InputError(f"The source {name} is empty: it has no text, JSON Lines, CSV, TSV, Parquet or XML files.")
    for source in matched:
        source.one_of_many = len(matched) > 1
    return matched


def _walk(path: Path, options: ReadOptions, named: bool = False) -> list[Source]:
    if SavedDataset.is_one(path):
        return [SavedDataset(path, options)]
    if path.is_dir():
        return [source for entry in visible_entries(path) for source in _walk(entry, options)]
    return [FileSource(path, options)] if named or is_source(path, options) else []
