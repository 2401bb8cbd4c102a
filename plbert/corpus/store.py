"""A corpus on disk: memory-mapped Arrow in the layout of `datasets`, which is not needed to read it.

A block is 512 sentences. Blocks are what training shuffles, and their bounds follow from the content alone.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from plbert.core.errors import InputError, MismatchError, suggest
from plbert.core.files import PathLike, read_json, visible_entries, write_json
from plbert.corpus.manifest import MANIFEST, Manifest
from plbert.maps import Maps
from plbert.text.spec import TextSpec
from plbert.text.utterance import Utterance

SPLITS = ("train", "validation")
ROW_SCHEMA = pa.schema(
    {
        "text": pa.string(),
        "phonemes": pa.string(),
        "words": pa.list_(pa.string()),
        "starts": pa.list_(pa.uint16()),
        "ends": pa.list_(pa.uint16()),
        "ids": pa.list_(pa.uint16()),
        "word_index": pa.list_(pa.int16()),  # for each id, its word in `words`, or -1 for a separator
        "classes": pa.list_(pa.int32()),  # for each word
    }
)
_BLOCK_ROWS = 512
_FILE_BLOCKS = 128


@dataclass(frozen=True)
class Block:
    """Sentences end to end: `offsets` bounds them in `ids` and `word_index`, and `word_offsets` in `classes`."""

    ids: np.ndarray
    word_index: np.ndarray
    offsets: np.ndarray
    classes: np.ndarray
    word_offsets: np.ndarray

    @classmethod
    def of(cls, rows: pa.RecordBatch) -> "Block":
        # Arrow's own `to_numpy` imports pandas, which takes half a second.
        ids, word_index, classes = (np.from_dlpack(rows[name].flatten()) for name in ("ids", "word_index", "classes"))
        offsets, word_offsets = (np.from_dlpack(rows[name].offsets) for name in ("ids", "classes"))
        return cls(ids, word_index, offsets - offsets[0], classes, word_offsets - word_offsets[0])


class _Translation(NamedTuple):
    """For each id and class of a corpus, the one in other maps. The last entry is out of range, for any that was."""

    symbols: np.ndarray
    classes: np.ndarray

    @classmethod
    def between(cls, stored: Maps, other: Maps) -> "_Translation":
        ids, classes, beyond = other.symbols.ids, other.tokens.classes, len(other.symbols)
        symbols = [0, *(ids.get(symbol, beyond) for symbol in stored.symbols.symbols[1:]), beyond]
        words = [*(classes[word] for word in stored.tokens.words), len(other.tokens)]
        return cls(np.array(symbols, np.uint16), np.array(words, np.int32))


class _Version:
    """Files are read long after a corpus is opened, and `build-map --force` may have replaced it by then."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._manifest, self._fingerprint = folder / MANIFEST, fingerprint
        self._stamp: tuple[int, int] | None = None

    def check(self) -> None:
        with suppress(OSError, InputError):
            status = self._manifest.stat()
            stamp = status.st_ino, status.st_mtime_ns
            if stamp == self._stamp or Manifest.read(self._manifest).fingerprint == self._fingerprint:
                self._stamp = stamp
                return
        raise MismatchError(
            [f"{self._manifest.parent} was replaced or removed while it was in use."],
            "Put the old corpus back to resume, or start a new --run with --init-from the old one.",
        )

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """A context that raises if the corpus was replaced while its files were being read."""
        try:
            yield
        finally:
            self.check()


class Split:
    """Files are opened when first read, so opening a large corpus costs no more than opening a small one."""

    def __init__(self, folder: Path, version: _Version, translation: _Translation | None) -> None:
        self.folder, self._version, self._translation = folder, version, translation
        with version.pinned():
            self.block_sizes = np.array(read_json(folder / "blocks.json")["phonemes"], np.int64)
        self._batches = lru_cache(maxsize=256)(read_batches)

    def block(self, index: int) -> Block:
        block = Block.of(self._rows(index))
        if not self._translation:
            return block
        symbols, classes = self._translation
        return replace(
            block, ids=symbols.take(block.ids, mode="clip"), classes=classes.take(block.classes, mode="clip")
        )

    def sample(self, count: int) -> Iterator[Block]:
        """Up to `count` blocks from all over the split, the same ones every time."""
        return map(self.block, np.random.default_rng(0).permutation(len(self.block_sizes))[:count].tolist())

    def utterances(self, blocks: Iterable[int] | None = None) -> Iterator[Utterance]:
        for index in range(len(self.block_sizes)) if blocks is None else blocks:
            for row in self._rows(index).select(["text", "phonemes", "words", "starts", "ends"]).to_pylist():
                yield Utterance(**row)

    def spoken_words(self) -> Iterator[tuple[str, str]]:
        """Each word as it is written, with its phonemes there."""
        for index in range(len(self.block_sizes)):
            rows = self._rows(index).select(["phonemes", "words", "starts", "ends"]).to_pydict()
            for phonemes, words, starts, ends in zip(*rows.values(), strict=True):
                yield from zip(words, map(phonemes.__getitem__, map(slice, starts, ends)), strict=True)

    def _rows(self, index: int) -> pa.RecordBatch:
        file, place = divmod(index, _FILE_BLOCKS)
        with self._version.pinned():
            return self._batches(self.folder / _file_name(file))[place]


class Corpus:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if not (self.path / MANIFEST).is_file():
            near = suggest(str(self.path), map(str, corpora_in(self.path.parent) + corpora_in(self.path)))
            raise InputError(f"{self.path} is not a corpus: it has no {MANIFEST}.{near} `plbert build-map` makes one.")
        self.manifest = Manifest.read(self.path / MANIFEST)
        self.fingerprint = self.manifest.fingerprint
        self.version = _Version(self.path, self.fingerprint)
        self._translation: _Translation | None = None

    def under(self, maps: Maps) -> "Corpus":
        """The same corpus with the ids of `maps`, which must have all its words and the symbols that it uses."""
        if maps == self.maps:
            return self
        with self.version.pinned():
            view = Corpus(self.path)
        view.maps, view._translation = maps, _Translation.between(self.maps, maps)
        return view

    @property
    def has_given_symbols(self) -> bool:
        """Whether its table is a user's or a run's, rather than derived from StyleTTS2's."""
        return self.manifest.settings.symbols not in ("reuse", "extend")

    @cached_property
    def maps(self) -> Maps:
        with self.version.pinned():
            return Maps.load(self.path)

    @cached_property
    def text(self) -> TextSpec:
        with self.version.pinned():
            return TextSpec.load(self.path)

    @cached_property
    def train(self) -> Split:
        return Split(self.path / "train", self.version, self._translation)

    @cached_property
    def validation(self) -> Split:
        return Split(self.path / "validation", self.version, self._translation)

    def frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        """How often each symbol occurs in the training split, and how many phonemes each class covers."""
        with self.version.pinned():
            content = read_json(self.path / "frequencies.json")
        symbols, classes = np.array(content["symbols"]), np.array(content["classes"])
        if not self._translation:
            return symbols, classes
        sizes = len(self.maps.symbols), len(self.maps.tokens)
        symbols, classes = (
            np.bincount(new[:-1], counts, size)[:size].astype(np.int64)
            for new, counts, size in zip(self._translation, (symbols, classes), sizes, strict=True)
        )
        return symbols, classes


class SplitWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._waiting = ROW_SCHEMA.empty_table()
        self._sizes: list[int] = []
        self._files: list[str] = []
        self._file: pa.RecordBatchStreamWriter | None = None

    def __enter__(self) -> Self:
        return self

    def write(self, rows: pa.Table) -> None:
        self._waiting = pa.concat_tables([self._waiting, rows])
        while len(self._waiting) >= _BLOCK_ROWS:
            self._write_block()

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if len(self._waiting) and not error:
            self._write_block()
        if self._file:
            self._file.close()
        if error:
            return
        write_json(self._folder / "blocks.json", {"phonemes": self._sizes})
        write_json(self._folder / "dataset_info.json", {})
        state: dict[str, Any] = dict.fromkeys(["_fingerprint", "_format_columns", "_format_type", "_split"])
        state["_data_files"] = [{"filename": name} for name in self._files]
        write_json(self._folder / "state.json", state | {"_format_kwargs": {}, "_output_all_columns": False})

    def _write_block(self) -> None:
        if not self._file or len(self._sizes) % _FILE_BLOCKS == 0:
            if self._file:
                self._file.close()
            self._files.append(_file_name(len(self._files)))
            self._file = pa.ipc.new_stream(str(self._folder / self._files[-1]), ROW_SCHEMA)
        block = self._waiting.slice(0, _BLOCK_ROWS).combine_chunks().to_batches()[0]
        self._waiting = self._waiting.slice(_BLOCK_ROWS)
        self._file.write_batch(block)
        self._sizes.append(len(block["ids"].flatten()))


def read_batches(path: Path) -> list[pa.RecordBatch]:
    with pa.memory_map(str(path)) as file:
        return list(pa.ipc.open_stream(file))


def corpora_in(folder: Path) -> list[Path]:
    return [entry for entry in visible_entries(folder) if (entry / MANIFEST).is_file()]


def only_corpus() -> Path:
    """The corpus that a command means when it is given none."""
    nearby = corpora_in(Path("data"))
    if not nearby:
        raise InputError("There is no corpus under data/. Make one with `plbert build-map --lang L`, or give --data.")
    if len(nearby) > 1:
        raise InputError(f"There are several corpora: {', '.join(map(str, nearby))}. Choose one or more with --data.")
    return nearby[0]


def _file_name(index: int) -> str:
    return f"data-{index:05d}.arrow"
