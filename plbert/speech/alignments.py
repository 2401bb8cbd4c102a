"""A folder of forced alignments, as the Montreal Forced Aligner writes it, with whatever text and audio lie beside."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from praatio import textgrid

from plbert.console import warn
from plbert.decoding import read_text
from plbert.errors import InputError
from plbert.speech.transcripts import AUDIO_FILE, read_transcripts

_AUDIO, _TEXTS = (".wav", ".flac", ".mp3"), (".lab", ".txt")
_METADATA = "metadata.csv"
_SILENCE = re.compile(r"|sil|sp|<eps>|<sil>|<p:>", re.IGNORECASE)
_UNALIGNED = "spn"
_ROUNDING = 0.05  # seconds


class TimedWord(NamedTuple):
    text: str
    start: float
    end: float
    aligned: bool  # the aligner knew the word, so its bounds can be trusted


@dataclass(frozen=True)
class Recording:
    name: str
    speaker: str  # its subfolder, which is how the aligner tells speakers apart
    text: str | None  # as written, with punctuation
    words: list[TimedWord]
    audio: Path | None


def read_alignments(folder: Path) -> list[Recording]:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    grids = [path for path in files if path.suffix.lower() == ".textgrid"]
    if not grids:
        raise InputError(f"{folder} holds no .TextGrid files. A folder as --probe is one of forced alignments.")
    by_name: dict[str, list[Path]] = {}
    for path in files:
        by_name.setdefault(path.stem, []).append(path)
    listed = {name: text for path in files if path.name.lower() == _METADATA for name, text in _listed(path).items()}

    def companion(grid: Path, suffixes: tuple[str, ...]) -> Path | None:
        """Beside the TextGrid, or else the only such file of that name."""
        found = [path for path in by_name[grid.stem] if path.suffix.lower() in suffixes]
        beside = [path for path in found if path.parent.name == grid.parent.name]
        return beside[0] if beside else found[0] if len(found) == 1 else None

    recordings = []
    for grid in grids:
        transcript = companion(grid, _TEXTS)
        text = listed.get(grid.stem) or (" ".join(read_text(transcript).split()) if transcript else None)
        speaker = grid.parent.relative_to(folder).as_posix()
        recordings.append(Recording(grid.stem, speaker, text, _words(grid), companion(grid, _AUDIO)))
    if listed and not any(recording.name in listed for recording in recordings):
        raise InputError(f"No line of {_METADATA} in {folder} names one of its TextGrids, such as {grids[0].stem}.")
    if textless := [recording.name for recording in recordings if not recording.text]:
        warn(
            f"{len(textless):,} of {len(recordings):,} recordings in {folder} have no text, such as {textless[0]}. "
            "Their word tier is read instead, which has no punctuation."
        )
    return recordings


def _listed(path: Path) -> dict[str, str]:
    """Each recording's text; with its numbers written out where the list has that too, since that was aligned."""
    try:
        rows = read_transcripts(path)
    except InputError as error:
        raise InputError(f"{error} For --probe, a header such as audio|text takes the place of --columns.") from None
    return {AUDIO_FILE.sub("", re.split(r"[/\\]", row.audio)[-1]): row.text for row in rows}


def _words(path: Path) -> list[TimedWord]:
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
        if not _SILENCE.fullmatch(label)
    ]
