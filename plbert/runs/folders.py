"""The folders that hold an encoder but no training: exports, imports and other people's.

Each kind of folder has `damage()`, which compares its files with its own record of them.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import Field

from plbert.config import Shape
from plbert.core.errors import InputError
from plbert.core.files import NewerFormatError, checksum, fingerprint, read_json
from plbert.core.records import Record, is_absent
from plbert.corpus.manifest import CorpusIdentity
from plbert.maps import SymbolTable, TokenMap
from plbert.runs import migrations
from plbert.runs.state import STATE, ImportedState
from plbert.text.spec import spec_files

EXPORT_RECORD, SOUND_MAP, STYLE_FOLDER = "export.json", "sound_map.json", "voices"
KOKORO = "kokoro"
RUNTIMES = KOKORO_ONNX, SHERPA_ONNX = "kokoro-onnx", "sherpa-onnx"  # their exports hold a graph, and no encoder


class BranchRecord(Record):
    """A text branch, and how well it reads the corpus's held-out sentences."""

    model: str
    licence: str | None
    layer: int
    known_words: int
    pieces: int
    words_right: float  # the share that is spelled as it was written, capitals aside
    unknown_pieces: float
    pieces_a_word: float


class Adaptation(Record):
    """What a voice has learned from. It names no file and holds no text, since a voice is shared."""

    speakers: list[str]  # the names of their styles
    summary: str = ""
    figures: list[list[str]] = Field(default_factory=list)  # a table with its header
    inputs: str = ""  # a fingerprint of the recordings and the flags


class ExportRecord(Record):
    plbert: str
    to: str
    step: int
    encoder_sha256: str  # of the tensors, whichever file format holds them
    shape: Shape | None = Field(None, exclude_if=is_absent)
    fingerprints: dict[str, str]  # of the maps and pipelines
    corpora: dict[str, CorpusIdentity]
    files: list[str]
    checksums: dict[str, str]  # of those of `files` that have one
    tts_checkpoints: dict[str, str]  # each patched one, with the `encoder_sha256` of its encoder
    voice: str | None = Field(None, exclude_if=is_absent)  # the checkpoint that the encoder was put into
    text_branch: BranchRecord | None = Field(None, exclude_if=is_absent)
    tuned: bool = False  # its voice has learned from recordings, so only its own styles suit it
    styles: list[str] = Field(default_factory=list)  # in STYLE_FOLDER; the first is the default
    adaptations: list[Adaptation] = Field(default_factory=list)  # the earliest first
    voice_sha256: str | None = Field(None, exclude_if=is_absent)  # of the weights and styles that a graph was made from


@dataclass(frozen=True)
class Export:
    """Its tensors take torch to read, so `open_encoder` compares those with the record."""

    path: Path

    @cached_property
    def record(self) -> ExportRecord:
        return ExportRecord.read(self.path / EXPORT_RECORD, migrations.read_export_record)

    def damage(self) -> str | None:
        """The first damage found in the maps, the pipelines or the text branch, or None."""
        return next(iter(self.problems([name for name in self.record.files if name.startswith("text_branch.")])), None)

    def problems(self, names: Collection[str]) -> list[str]:
        """What is wrong with the maps, the pipelines and these files."""
        checksums = {name: self.record.checksums[name] for name in names if name in self.record.checksums}
        with noting_damage() as problems:
            problems += changed_files(self.path, self.record.fingerprints, checksums)
        unchecked = (name for name in names if name not in checksums)
        return problems + [f"{name} is missing" for name in unchecked if not (self.path / name).exists()]


@dataclass(frozen=True)
class Imported:
    path: Path

    @cached_property
    def state(self) -> ImportedState:
        return ImportedState.read(self.path / STATE)

    def damage(self) -> str | None:
        with noting_damage() as problems:
            problems += changed_files(self.path, self.state.fingerprints, self.state.checksums)
        return next(iter(problems), None)


@dataclass(frozen=True)
class Foreign:
    """A folder or a file that plbert didn't write, and so has no record of."""

    path: Path

    def damage(self) -> None:
        return None


def content_fingerprints(folder: Path) -> dict[str, str]:
    """Of the maps and pipelines that the folder has. They go by content, so a reformatted file still matches."""
    actual = {file.stem: fingerprint(read_json(file)) for file in spec_files(folder)}
    if (folder / "symbols.json").is_file():
        actual["symbols"] = SymbolTable.load(folder / "symbols.json").fingerprint
    if (folder / "token_map.json").is_file():
        actual["token_map"] = TokenMap.load(folder / "token_map.json").fingerprint
    if (folder / SOUND_MAP).is_file():
        actual["sound_map"] = fingerprint(read_json(folder / SOUND_MAP))
    return actual


def changed_files(folder: Path, fingerprints: Mapping[str, str], checksums: Mapping[str, str]) -> Iterator[str]:
    actual = content_fingerprints(folder)
    for name, expected in fingerprints.items():
        if actual.get(name) != expected:
            yield f"{name}.json doesn't match its fingerprint" if name in actual else f"{name}.json is missing"
    for name, expected in checksums.items():
        if not (folder / name).is_file():
            yield f"{name} is missing"
        elif checksum(folder / name) != expected:
            yield f"{name} doesn't match its checksum"


@contextmanager
def noting_damage() -> Iterator[list[str]]:
    """Yields a list of findings, to which it adds any file that can't be read. A newer format is no damage."""
    problems: list[str] = []
    try:
        yield problems
    except NewerFormatError:
        raise
    except (InputError, FileNotFoundError) as error:
        problems.append(str(error).rstrip("."))
