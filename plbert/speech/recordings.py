"""`Recordings`: a user's clips, read once. Aligning, probing, adapting and a fine-tune's lists all start from it.

It lies in the cache, in a folder for each source and pipeline. `preparing.py` brings it up to date.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from plbert.config import MAX_SYMBOLS
from plbert.core.files import fingerprint
from plbert.core.records import Record
from plbert.maps import SymbolTable
from plbert.speech.aligner import Aligner
from plbert.speech.audio import Span
from plbert.speech.clips import Skipped
from plbert.speech.features import Features
from plbert.speech.split import held_out_names

INDEX = "recordings.json"
MISFIT = "its text doesn't fit its audio"
GUEST = "it is not the main speaker's voice"


class Recording(Record):
    """One clip. Its arrays are in files of their own, so that memory doesn't grow with the hours."""

    name: str
    speaker: str
    audio: Path
    span: Span | None
    seconds: float
    text: str  # as it is spoken: without any note such as [laughs]
    phonemes: str
    words: list[str]
    score: float  # over 1, the text doesn't fit the audio
    doubted_words: list[str]
    audio_fingerprint: str  # of the file's bytes and the span
    fingerprint: str  # of that, the transcript, the pipeline and the aligner

    @property
    def is_suspect(self) -> bool:
        return self.score > 1


@dataclass(frozen=True)
class Phones:
    """A row for each phone of a clip."""

    labels: np.ndarray
    offsets: np.ndarray  # in the clip's phonemes
    words: np.ndarray  # the index of its word
    times: np.ndarray  # [phones, 2]: the start and the end, in seconds

    @property
    def word_times(self) -> np.ndarray:
        """[words, 2]"""
        indices = np.arange(self.words[-1] + 1)
        firsts = np.searchsorted(self.words, indices)
        lasts = np.searchsorted(self.words, indices, "right") - 1
        return np.column_stack([self.times[firsts, 0], self.times[lasts, 1]])


class Index(Record):
    language: str
    clips: list[Recording]
    skipped: dict[str, list[str]]  # by the reason
    aligner: str  # names its file
    learned_from: list[str]  # the fingerprints of those clips' audio and text


@dataclass(frozen=True)
class Recordings:
    folder: Path
    index: Index

    @property
    def suspects(self) -> list[Recording]:
        """The worst first."""
        return sorted((clip for clip in self.index.clips if clip.is_suspect), key=lambda clip: -clip.score)

    def skip_suspects(self, skipped: Skipped) -> None:
        for clip in self.suspects:
            skipped.add(MISFIT, clip.name)

    @property
    def good(self) -> list[Recording]:
        return [clip for clip in self.index.clips if not clip.is_suspect]

    @property
    def training(self) -> list[Recording]:
        return [clip for clip in self.good if clip.name not in self._held_out]

    @property
    def held_out(self) -> list[Recording]:
        return [clip for clip in self.good if clip.name in self._held_out]

    @property
    def fingerprint(self) -> str:
        return fingerprint([[clip.name, clip.speaker, clip.fingerprint] for clip in self.good])

    @cached_property
    def _held_out(self) -> set[str]:
        return held_out_names({clip.name: clip.speaker for clip in self.good})

    def features(self, clip: Recording) -> Features:
        return read_features(self.folder, clip.audio_fingerprint)

    def phones(self, clip: Recording) -> Phones:
        with np.load(phones_file(self.folder, clip.fingerprint)) as saved:
            return Phones(**saved)

    @property
    def aligner(self) -> Aligner:
        return Aligner.load(self.folder / self.index.aligner)


def features_file(folder: Path, audio_fingerprint: str) -> Path:
    return folder / f"features-{audio_fingerprint}.npz"


def phones_file(folder: Path, clip_fingerprint: str) -> Path:
    return folder / f"phones-{clip_fingerprint}.npz"


def read_features(folder: Path, audio_fingerprint: str) -> Features:
    with np.load(features_file(folder, audio_fingerprint)) as saved:
        return Features(**saved)


def symbol_fault(clip: Recording, table: SymbolTable) -> str | None:
    """Why a voice with this table can't learn from the clip, if it can't."""
    symbols = [symbol for _, symbol in table.locate(clip.phonemes)]
    unknown = sorted(set(symbols) - table.ids.keys())
    if unknown:
        return f"the voice has no symbol {unknown[0]!r}"
    return f"it has over {MAX_SYMBOLS} symbols" if len(symbols) > MAX_SYMBOLS else None
