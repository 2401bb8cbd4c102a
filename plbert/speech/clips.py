"""Recordings with their text, as people keep them: an LJSpeech folder, a TTS list, or audio beside text files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from plbert.console import warn
from plbert.decoding import read_text
from plbert.errors import InputError
from plbert.speech.transcripts import AUDIO_FILE, Transcript, read_transcripts
from plbert.text.pipeline import Pipeline
from plbert.text.utterance import Utterance

METADATA = "metadata.csv"
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")
TEXT_SUFFIXES = (".normalized.txt", ".lab", ".txt")  # the first that a recording has counts
_AUDIO_FOLDERS = ("", "wavs", "wav", "clips", "audio")
_ONLY_IN_PHONEMES = re.compile("[ˈ↓↘]")


@dataclass(frozen=True)
class Clip:
    name: str  # a relative path without a suffix, whose folder stands for the speaker
    text: str
    audio: Path


@dataclass
class Skipped:
    """The recordings that were passed over, by the reason."""

    names: dict[str, list[str]] = field(default_factory=dict)
    quiet: bool = False

    def add(self, reason: str, name: object) -> None:
        self.names.setdefault(reason, []).append(str(name))

    def report(self) -> None:
        for reason, names in () if self.quiet else self.names.items():
            more = f" and {len(names) - 5:,} more" * (len(names) > 5)
            warn(f"skipped {len(names):,} recording(s), because {reason}: {', '.join(names[:5])}{more}")


def spoken(text: str, pipeline: Pipeline) -> Utterance:
    """A finished TTS list holds phonemes, which are taken as they are."""
    return pipeline.adopt(None, text) if _ONLY_IN_PHONEMES.search(text) else pipeline.line(text)


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))


def read_transcript(path: Path) -> str:
    return " ".join(read_text(path).split())


def find_clips(
    source: Path,
    skipped: Skipped,
    audio_root: Path | None = None,
    encoding: str | None = None,
    columns: str | None = None,
) -> list[Clip]:
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    if audio_root and not audio_root.is_dir():
        raise InputError(f"--audio-root {audio_root} is not a folder.")
    files = files_under(source) if source.is_dir() else []
    lists = [path for path in files if path.name.lower() == METADATA] if source.is_dir() else [source]
    clips: dict[str, Clip] = {}
    for path in lists:
        folder = path.parent.relative_to(source) if source.is_dir() else Path()
        for clip in _listed(read_transcripts(path, encoding, columns), folder, audio_root or path.parent, skipped):
            if clips.setdefault(clip.name, clip) is not clip:
                skipped.add("an earlier row names the same recording", clip.name)
    listed = {clip.audio for clip in clips.values()}
    for audio in (path for path in files if path.suffix.lower() in AUDIO_SUFFIXES and path not in listed):
        name = audio.relative_to(source).with_suffix("").as_posix()
        beside = next(filter(Path.is_file, (audio.with_name(audio.stem + suffix) for suffix in TEXT_SUFFIXES)), None)
        if not beside or name in clips:
            skipped.add("another file has its name" if beside else "it has no text", audio)
            continue
        try:
            clips[name] = Clip(name, " ".join(read_text(beside, encoding).split()), audio)
        except InputError:
            skipped.add("its text is not Unicode (--encoding names another encoding)", beside)
    if not clips:
        skipped.report()
        raise InputError(
            f"{source} has no recordings with text. Give a folder with a {METADATA} and wavs/, a folder of audio "
            "with a .txt or .lab beside each file, or a TTS list with --audio-root."
        )
    return list(clips.values())


def _listed(rows: list[Transcript], folder: Path, root: Path, skipped: Skipped) -> Iterator[Clip]:
    has_speakers = len({row.speaker for row in rows}) > 1
    for row in rows:
        written = row.audio.replace("\\", "/")
        names = [written] if AUDIO_FILE.search(written) else [written + suffix for suffix in AUDIO_SUFFIXES]
        if not (audio := next(filter(os.path.isfile, (root / sub / n for sub in _AUDIO_FOLDERS for n in names)), None)):
            skipped.add(f"its audio is not in {root}", row.audio)
            continue
        parts = [row.speaker.replace("/", "_")] * has_speakers + [*PurePosixPath(AUDIO_FILE.sub("", written)).parts]
        inside = [part for part in parts if part not in ("/", ".", "..")]  # the name becomes a path under --out
        yield Clip(folder.joinpath(*inside).as_posix(), row.text, audio)
