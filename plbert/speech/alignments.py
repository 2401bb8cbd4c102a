"""A folder of forced alignments, as the Montreal Forced Aligner writes it, with whatever text and audio lie beside."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from praatio import textgrid

from plbert.console import warn
from plbert.errors import InputError
from plbert.records import Record
from plbert.speech.clips import AUDIO_SUFFIXES, METADATA, TEXT_SUFFIXES, Skipped, files_under, read_transcript
from plbert.speech.transcripts import AUDIO_FILE, read_transcripts

T = TypeVar("T")
ALIGNMENT_RECORD = "alignment.json"
# Silences, and noises in brackets. `<unk>` is a word that the aligner didn't know.
_NO_WORD = re.compile(r"|sil|sp|pau|h#|[#_*]+|!sil|(?!<unk>)<.*>|\[.*\]|\{.*\}", re.IGNORECASE)
_UNALIGNED = "spn"
_ROUNDING = 0.05  # seconds


class Suspect(Record):
    """A recording whose text doesn't fit its audio."""

    name: str
    audio: str
    score: float  # 1 is the threshold
    words: list[str]  # the ones in doubt
    text: str


class AlignmentRecord(Record):
    """What `plbert align` leaves beside its TextGrids."""

    language: str
    seconds: float
    audio: dict[str, str]  # each aligned recording's, by its name
    suspects: list[Suspect]
    skipped: dict[str, list[str]]  # by the reason


class TimedWord(NamedTuple):
    text: str
    start: float
    end: float
    aligned: bool  # the aligner knew the word, so its bounds can be trusted


@dataclass(frozen=True)
class Recording:
    name: str  # its file's, without the suffix
    speaker: str  # its subfolder, which is how the aligner tells speakers apart
    text: str | None  # as written, with punctuation
    words: list[TimedWord]
    audio: Path | None


def textgrids_in(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if path.suffix.lower() == ".textgrid"]


def read_alignments(folder: Path, skipped: Skipped | None = None) -> list[Recording]:
    skipped = skipped or Skipped()
    files = [path.relative_to(folder) for path in files_under(folder)]
    grids = [path.relative_to(folder).with_suffix("") for path in textgrids_in(folder)]
    rows = [row for path in files if path.name.lower() == METADATA for row in _listed(folder, path)]

    def with_suffix(suffix: str) -> dict[Path, Path]:
        named = (
            (path.with_name(path.name[: -len(suffix)]), folder / path)
            for path in files
            if path.name.lower().endswith(suffix)
        )
        return _paired(grids, named)

    listed, transcripts = _paired(grids, rows), [*map(with_suffix, TEXT_SUFFIXES)]
    audio = {grid: path for suffix in reversed(AUDIO_SUFFIXES) for grid, path in with_suffix(suffix).items()}
    if rows and not listed:
        raise InputError(f"No line of {METADATA} in {folder} names one of its TextGrids, such as {grids[0].name}.")
    suspects: set[Path] = set()
    if (folder / ALIGNMENT_RECORD).is_file():
        record = AlignmentRecord.read(folder / ALIGNMENT_RECORD)
        audio |= {Path(name): Path(path) for name, path in record.audio.items() if Path(path).is_file()}
        suspects = {Path(suspect.name) for suspect in record.suspects}
        skipped.names |= record.skipped

    recordings = []
    for grid, file in zip(grids, textgrids_in(folder), strict=True):
        transcript = next((own[grid] for own in transcripts if grid in own), None)
        text = listed.get(grid) or (read_transcript(transcript) if transcript else None)
        if grid in suspects:
            skipped.add("its text doesn't fit its audio", grid)
        elif not (words := read_words(file)):
            skipped.add("its TextGrid has no words", grid)
        else:
            recordings.append(Recording(grid.name, grid.parent.as_posix(), text, words, audio.get(grid)))
    if textless := [recording.name for recording in recordings if not recording.text]:
        warn(
            f"{len(textless):,} of {len(recordings):,} recordings in {folder} have no text, such as {textless[0]}. "
            "Their word tier is read instead, which has no punctuation."
        )
    return recordings


def _paired(grids: Sequence[Path], things: Iterable[tuple[Path, T]]) -> dict[Path, T]:
    """For each TextGrid, the thing at its own path, or at that path in a parallel tree such as `wavs/`.

    A folder's name that only some TextGrids lie under is a speaker's. A thing under it is never another speaker's.
    """
    under = Counter(name for grid in grids for name in set(grid.parent.parts))
    speakers = {name for name, count in under.items() if count < len(grids)}

    def key(path: Path) -> tuple[str, ...]:
        return *(part for part in path.parent.parts if part in speakers), path.name

    at, by_key, names = dict(things), dict[tuple[str, ...], list[T]](), Counter(grid.name for grid in grids)
    for path, thing in at.items():
        by_key.setdefault(key(path), []).append(thing)
    found = {}
    for grid in grids:
        fitting = [at[grid]] if grid in at else by_key.get(key(grid), [])
        fitting = fitting or (by_key.get((grid.name,), []) if names[grid.name] == 1 else [])
        if len(fitting) == 1:
            found[grid] = fitting[0]
    return found


def _listed(folder: Path, path: Path) -> list[tuple[Path, str]]:
    """Each recording's text; with its numbers written out where the list has that too, since that was aligned."""
    try:
        rows = read_transcripts(folder / path)
    except InputError as error:
        raise InputError(f"{error} For --probe, a header such as audio|text takes the place of --columns.") from None
    return [(path.parent / AUDIO_FILE.sub("", row.audio.replace("\\", "/")), row.text) for row in rows]


def read_words(path: Path) -> list[TimedWord]:
    try:
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=True, reportingMode="silence")
    except Exception as error:  # a cut-off file fails in many ways
        raise InputError(f"{path} is cut off, or is no TextGrid ({type(error).__name__}).") from error

    def tiers(kind: str) -> list[textgrid.IntervalTier]:
        named = (tier for tier in grid.tiers if re.search(rf"\b{kind}s?$", tier.name, re.IGNORECASE))
        return [tier for tier in named if isinstance(tier, textgrid.IntervalTier)]

    if len(words := tiers("word")) != 1:
        raise InputError(f"{path} must have one tier named 'words', and has: {', '.join(grid.tierNames) or 'none'}.")
    if any(not tier.entries or tier.entries[-1].end < tier.maxTimestamp - _ROUNDING for tier in words):
        raise InputError(f"{path} is cut off: its words end before the recording does.")
    unknown = [
        (start + end) / 2 for tier in tiers("phone") for start, end, label in tier.entries if label == _UNALIGNED
    ]
    return [
        TimedWord(label, start, end, not any(start <= middle <= end for middle in unknown))
        for start, end, label in words[0].entries
        if not _NO_WORD.fullmatch(label)
    ]
