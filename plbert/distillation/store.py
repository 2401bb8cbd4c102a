"""A text teacher's vector for each word of the blocks that runs read, kept in the corpus's folder."""

import os
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from plbert.config import Distillation
from plbert.corpus.store import Corpus
from plbert.errors import MismatchError
from plbert.files import fingerprint
from plbert.records import Record
from plbert.text.language import base_language

SCALE = 32  # whitened vectors are kept as 8-bit multiples of its inverse
HELD_OUT_SENTENCES = 64  # the first of the validation split, which get vectors too
BASIS, HELD_OUT = "basis.npy", "validation.int8"


class VectorRecord(Record):
    model: str
    layer: int | None
    dimensions: int
    fingerprint: str  # of the teacher's weights
    files: str | None  # a fingerprint of its files, if it is a local folder
    words: int
    bytes: int
    seconds: float
    variance: float  # the share of the teacher's that the dimensions hold
    checksums: list[int | None]  # of each block's file; None for a block that no run has needed yet


class VectorStore:
    def __init__(self, corpus: Corpus, settings: Distillation, wanted: set[int] | None = None) -> None:
        """`wanted` are the blocks that a run will read, if not all."""
        # Named after the training text rather than the maps, so that a rebuild with other maps finds it.
        key = [corpus.manifest.text_fingerprint, settings.model, settings.layer, settings.dimensions]
        self.axes_from = settings.axes_from.get(base_language(corpus.manifest.language), key[0])
        key += [self.axes_from] * (self.axes_from != key[0])
        self.folder = corpus.path / "teachers" / fingerprint(key)[:16]
        self.record_file = self.folder / "teacher.json"
        self.corpus, self.settings, self._wanted = corpus, settings, wanted

    @property
    def exists(self) -> bool:
        return self.record_file.is_file()

    @cached_property
    def record(self) -> VectorRecord:
        return VectorRecord.read(self.record_file)

    @property
    def made(self) -> set[int]:
        return {index for index, crc in enumerate(self.record.checksums if self.exists else ()) if crc is not None}

    @property
    def missing(self) -> set[int]:
        return (set(range(len(self.corpus.train.block_sizes))) if self._wanted is None else self._wanted) - self.made

    def block_file(self, index: int) -> Path:
        return self.folder / f"{index:06d}.int8"

    def block(self, index: int) -> np.ndarray:
        """A row for each word of that block. All zeros stands for no vector."""
        path = self.block_file(index)
        if self.record.checksums[index] is None:  # it may have been made since
            del self.record
        data = path.read_bytes() if path.is_file() else b""
        if zlib.crc32(data) != self.record.checksums[index]:
            raise MismatchError([f"{path} is missing or damaged."], f"Delete {self.folder}; `train` makes it again.")
        return np.frombuffer(data, np.int8).reshape(-1, self.settings.dimensions)

    def held_out(self) -> np.ndarray | None:
        """Vectors made by versions up to 0.2.0 have none."""
        path = self.folder / HELD_OUT
        return np.fromfile(path, np.int8).reshape(-1, self.settings.dimensions) if path.is_file() else None

    def check(self) -> None:
        for index in self.made:
            self.block(index)


def shared_axes(corpora: Iterable[Corpus]) -> dict[str, str]:
    """`teacher.axes_from` for corpora that are trained on together: of each language, the largest gives the PCA."""
    by_language: dict[str, list[Corpus]] = {}
    for corpus in sorted(corpora, key=lambda own: (-own.manifest.counts.train.words, own.fingerprint)):
        by_language.setdefault(base_language(corpus.manifest.language), []).append(corpus)
    return {language: own[0].manifest.text_fingerprint for language, own in by_language.items() if len(own) > 1}


def teacher_name(name: str) -> str:
    """One spelling for a folder: `t` for `./t/`."""
    return os.path.normpath(name) if Path(name).exists() else name
