"""A text model's vector for each word of a corpus's training split, kept in the corpus's folder."""

import zlib
from pathlib import Path

import numpy as np

from plbert.config import Teaching
from plbert.corpus.store import Corpus
from plbert.errors import MismatchError
from plbert.files import fingerprint, read_json

FOLDER, RECORD = "teachers", "teacher.json"


def vectors_folder(corpus: Corpus, settings: Teaching) -> Path:
    """Named after the training text rather than the maps, so a rebuild with other maps finds it."""
    key = [corpus.manifest["text_fingerprint"], settings.model, settings.layer, settings.dimensions]
    return corpus.path / FOLDER / fingerprint(key)[:16]


def block_file(folder: Path, index: int) -> Path:
    return folder / f"{index:06d}.int8"


class TeacherVectors:
    def __init__(self, corpus: Corpus, settings: Teaching) -> None:
        self._folder, self._dimensions = vectors_folder(corpus, settings), settings.dimensions
        self.record = read_json(self._folder / RECORD)

    def block(self, index: int) -> np.ndarray:
        """A row for each word of that block. All zeros stands for no vector."""
        path = block_file(self._folder, index)
        data = path.read_bytes() if path.is_file() else b""
        if zlib.crc32(data) != self.record["checksums"][index]:
            raise MismatchError([f"{path} is missing or damaged."], f"Delete {self._folder}; `train` makes it again.")
        return np.frombuffer(data, np.int8).reshape(-1, self._dimensions)
