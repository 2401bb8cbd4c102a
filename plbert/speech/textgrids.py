"""A folder of forced alignments, as `plbert align` or the Montreal Forced Aligner writes it, with text and audio."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from praatio import textgrid
from pydantic import Field

from plbert.core.console import warn
from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.core.files import write_text
from plbert.core.records import Record
from plbert.speech.audio import AUDIO_SUFFIXES, Span
from plbert.speech.clips import Skipped, some_of
from plbert.speech.layouts import TEXT_SUFFIXES, files_under
from plbert.speech.preparing import LONGEST_SECONDS, TOO_LONG
from plbert.speech.recordings import MISFIT, Recording, Recordings
from plbert.speech.timed_words import TimedClip, TimedWord
from plbert.speech.transcripts import AUDIO_FILE, read_transcripts

T = TypeVar("T")
ALIGNMENT_RECORD, METADATA = "alignment.json", "metadata.csv"
# Silences, and noises in brackets. `<unk>` is a word that the aligner didn't know.
_NO_WORD = re.compile(r"|sil|sp|pau|h#|[#_*]+|!sil|(?!<unk>)<.*>|\[.*\]|\{.*\}", re.IGNORECASE)
_UNALIGNED = "spn"
_ROUNDING = 0.05  # seconds
_LEAST_COVERED_SHARE = 0.9


class Suspect(Record):
    """A recording whose text doesn't fit its audio."""

    name: str
    audio: str
    score: float  # 1 is the threshold
    words: list[str]  # the ones in doubt
    text: str

    @classmethod
    def of(cls, clip: Recording) -> "Suspect":
        score = round(clip.score, 2)
        return cls(name=clip.name, audio=str(clip.audio), score=score, words=clip.doubted_words, text=clip.text)


class AlignmentRecord(Record):
    """What `plbert align` leaves beside its TextGrids."""

    language: str
    seconds: float
    audio: dict[str, str]  # each aligned recording's, by its name
    spans: dict[str, Span] = Field(default_factory=dict)  # of those that are part of a longer one
    suspects: list[Suspect]
    skipped: dict[str, list[str]]  # by the reason


def write_alignments(recordings: Recordings, folder: Path) -> AlignmentRecord:
    """A TextGrid and the text of each clip, and the record."""
    aligned = []
    for clip in recordings.index.clips:
        phones = recordings.phones(clip)
        if not len(phones.times):  # its audio is too short for its text
            continue
        grid = textgrid.Textgrid()
        for tier, times, labels in (("words", phones.word_times, clip.words), ("phones", phones.times, phones.labels)):
            entries = [(start, end, str(label)) for (start, end), label in zip(times.tolist(), labels, strict=True)]
            grid.addTier(textgrid.IntervalTier(tier, entries, 0, clip.seconds))
        (folder / clip.name).parent.mkdir(parents=True, exist_ok=True)
        grid.save(str(folder / f"{clip.name}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
        write_text(folder / f"{clip.name}.lab", f"{clip.text}\n")
        aligned.append(clip)
    record = AlignmentRecord(
        language=recordings.index.language,
        seconds=round(sum(clip.seconds for clip in aligned), 1),
        audio={clip.name: str(clip.audio.resolve()) for clip in aligned},
        spans={clip.name: clip.span for clip in aligned if clip.span},
        suspects=[Suspect.of(clip) for clip in recordings.suspects],
        skipped=recordings.index.skipped,
    )
    record.write(folder / ALIGNMENT_RECORD)
    return record


def is_aligned(folder: Path) -> bool:
    """Whether the folder's own TextGrids cover its audio. If they cover only some, all of it is aligned anew."""
    files = files_under(folder)
    grids = {path.stem for path in files if path.suffix.lower() == ".textgrid"}
    audio = {path.stem for path in files if path.suffix.lower() in AUDIO_SUFFIXES}
    if grids and len(audio & grids) < _LEAST_COVERED_SHARE * len(audio):
        warn(
            f"only {len(audio & grids):,} of the {len(audio):,} recordings in {folder} have a TextGrid, "
            "so those are not used."
        )
        return False
    return bool(grids)


def read_alignments(folder: Path, skipped: Skipped) -> list[TimedClip]:
    files = [path.relative_to(folder) for path in files_under(folder)]
    grid_files = {path.with_suffix(""): folder / path for path in files if path.suffix.lower() == ".textgrid"}
    grids = list(grid_files)
    rows = [row for path in files if path.name.lower() == METADATA for row in _listed(folder, path)]

    def with_suffix(suffix: str) -> dict[Path, Path]:
        matching = (path for path in files if path.name.lower().endswith(suffix))
        return _paired(grids, ((path.with_name(path.name[: -len(suffix)]), folder / path) for path in matching))

    listed = _paired(grids, rows)
    if rows and not listed:
        raise InputError(f"No line of {METADATA} in {folder} names one of its TextGrids, such as {grids[0].name}.")
    transcripts = {grid: path for suffix in reversed(TEXT_SUFFIXES) for grid, path in with_suffix(suffix).items()}
    audio = {grid: path for suffix in reversed(AUDIO_SUFFIXES) for grid, path in with_suffix(suffix).items()}
    paired = set(audio.values())
    for path in files:
        if path.suffix.lower() in AUDIO_SUFFIXES and folder / path not in paired:
            skipped.add("it has no TextGrid", path)
    record = AlignmentRecord(language="", seconds=0, audio={}, suspects=[], skipped={})
    if (folder / ALIGNMENT_RECORD).is_file():
        record = AlignmentRecord.read(folder / ALIGNMENT_RECORD)
    audio |= {Path(name): Path(path) for name, path in record.audio.items() if Path(path).is_file()}
    moved = [path for name, path in record.audio.items() if Path(name) not in audio]
    if moved:
        warn(f"the audio of {len(moved):,} recording(s) has moved, so their pitch is not scored: {some_of(moved)}")
    skipped.names |= record.skipped
    suspects = {suspect.name for suspect in record.suspects}

    clips = []
    for grid, file in grid_files.items():
        name = grid.as_posix()
        text = listed.get(grid) or (" ".join(read_text(transcripts[grid]).split()) if grid in transcripts else None)
        words, seconds = read_textgrid(file)
        if name in suspects:
            skipped.add(MISFIT, name)
        elif not words:
            skipped.add("its TextGrid has no words", name)
        elif seconds > LONGEST_SECONDS:
            skipped.add(TOO_LONG, name)
        else:
            speaker = grid.parent.as_posix()  # which is how the Montreal Forced Aligner tells speakers apart
            clips.append(TimedClip(name, speaker, text, words, seconds, audio.get(grid), record.spans.get(name)))
    textless = [clip.name for clip in clips if not clip.text]
    if textless:
        warn(
            f"{len(textless):,} of {len(clips):,} recordings in {folder} have no text, such as {textless[0]}. "
            "Their word tier is read instead, which has no punctuation."
        )
    return clips


def _paired(grids: Sequence[Path], things: Iterable[tuple[Path, T]]) -> dict[Path, T]:
    """For each TextGrid, the thing at its own path, or at that path in a parallel tree such as `wavs/`.

    A folder's name that only some TextGrids lie under is a speaker's. A thing under it is never another speaker's.
    """
    under = Counter(name for grid in grids for name in set(grid.parent.parts))
    speakers = {name for name, count in under.items() if count < len(grids)}

    def key(path: Path) -> tuple[str, ...]:
        return *(part for part in path.parent.parts if part in speakers), path.name

    at = dict(things)
    names = Counter(grid.name for grid in grids)
    by_key: dict[tuple[str, ...], list[T]] = {}
    for path, thing in at.items():
        by_key.setdefault(key(path), []).append(thing)
    pairs = {}
    for grid in grids:
        fitting = [at[grid]] if grid in at else by_key.get(key(grid), [])
        fitting = fitting or (by_key.get((grid.name,), []) if names[grid.name] == 1 else [])
        if len(fitting) == 1:
            pairs[grid] = fitting[0]
    return pairs


def _listed(folder: Path, path: Path) -> list[tuple[Path, str]]:
    """Each recording's text; with its numbers written out where the list has that too, since that was aligned."""
    try:
        rows = read_transcripts(folder / path)
    except InputError as error:
        raise InputError(f"{error} For --probe, a header such as audio|text takes the place of --columns.") from None
    return [(path.parent / AUDIO_FILE.sub("", row.audio.replace("\\", "/")), row.text) for row in rows]


def read_textgrid(path: Path) -> tuple[list[TimedWord], float]:
    """Its words, and its length in seconds."""
    try:
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=True, reportingMode="silence")
    except Exception as error:  # a cut-off file fails in many ways
        raise InputError(f"{path} is cut off, or is no TextGrid ({type(error).__name__}).") from error

    def tiers(kind: str) -> list[textgrid.IntervalTier]:
        named = (tier for tier in grid.tiers if re.search(rf"\b{kind}s?$", tier.name, re.IGNORECASE))
        return [tier for tier in named if isinstance(tier, textgrid.IntervalTier)]

    words = tiers("word")
    if len(words) != 1:
        raise InputError(f"{path} must have one tier named 'words', and has: {', '.join(grid.tierNames) or 'none'}.")
    if any(not tier.entries or tier.entries[-1].end < tier.maxTimestamp - _ROUNDING for tier in words):
        raise InputError(f"{path} is cut off: its words end before the recording does.")
    unknown = [
        (start + end) / 2 for tier in tiers("phone") for start, end, label in tier.entries if label == _UNALIGNED
    ]
    timed = [
        TimedWord(label, start, end, not any(start <= middle <= end for middle in unknown))
        for start, end, label in words[0].entries
        if not _NO_WORD.fullmatch(label)
    ]
    return timed, grid.maxTimestamp
