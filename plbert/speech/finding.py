"""Finds the clips of a folder or a list. Every audio file becomes a clip, or is named under a reason."""

import re
from dataclasses import replace
from pathlib import Path

from plbert.core.errors import InputError
from plbert.speech import layouts
from plbert.speech.audio import AUDIO_SUFFIXES
from plbert.speech.clips import Clip, Skipped
from plbert.speech.layouts import Folder, Source

_NOT_UNICODE = "its text is not Unicode (--encoding names another encoding)"


def find_clips(source: Source, skipped: Skipped, quiet: bool = False) -> list[Clip]:
    if not source.path.exists():
        raise InputError(f"{source.path} does not exist.")
    if source.audio_root and not source.audio_root.is_dir():
        raise InputError(f"--audio-root {source.audio_root} is not a folder.")
    folder = Folder(source, skipped)
    files = layouts.files_under(source.path) if source.path.is_dir() else []
    candidates = [clip for file in files or [source.path] for clip in _listed_in(file, folder)]
    in_parts = {clip.audio.resolve() for clip in candidates if clip.span}
    listed = {clip.audio.resolve(): clip for clip in candidates}
    for audio in files:
        if audio.suffix.lower() in AUDIO_SUFFIXES and audio.resolve() not in in_parts:
            candidates += _with_text_beside(audio, listed.get(audio.resolve()), folder)
    clips = _unambiguous(candidates, skipped)
    if not clips:
        if not quiet:
            skipped.report()
        raise InputError(
            f"{source.path} has no recordings with text. Give a folder with a metadata.csv and wavs/, a folder of "
            "audio with a .txt beside each file, a TTS list with --audio-root, or another layout of docs/recordings.md."
        )
    return clips


def looks_like_a_list(file: Path) -> bool:
    return any(re.fullmatch(pattern, file.name, re.IGNORECASE) for pattern in layouts.LISTS)


def _listed_in(file: Path, folder: Folder) -> list[Clip]:
    for pattern, reader in layouts.LISTS.items():
        if re.fullmatch(pattern, file.name, re.IGNORECASE):
            return list(reader(file, folder))
    if file == folder.source.path and file.is_file():
        reader = layouts.json_lines if file.suffix.lower() in (".json", ".jsonl") else layouts.table
        return list(reader(file, folder))
    return []


def _with_text_beside(audio: Path, listed: Clip | None, folder: Folder) -> list[Clip]:
    """A clip for each of the audio's text files. Those of a listed clip are only there to be compared with it."""
    clips = []
    text_files = layouts.text_files_of(audio, folder)
    for text_file in text_files:
        try:
            clip = layouts.beside(audio, text_file, folder)
        except InputError:
            folder.skipped.add(_NOT_UNICODE, text_file)
            return []
        clips.append(replace(listed, text=clip.text) if listed else clip)
    if not text_files and not listed:
        folder.skipped.add("it has no text", audio)
    return clips


def _unambiguous(candidates: list[Clip], skipped: Skipped) -> list[Clip]:
    """One clip for each stretch of audio and each name."""
    by_audio: dict[object, list[Clip]] = {}
    for clip in candidates:
        by_audio.setdefault((clip.audio.resolve(), clip.span), []).append(clip)
    clips: dict[str, Clip] = {}
    for clip, *others in by_audio.values():
        if any(_differ(clip.text, other.text) for other in others):
            skipped.add("it has two transcripts that differ; delete or mend one", clip.audio)
        elif clip.name in clips:
            skipped.add("another file has its name", clip.audio)
        else:
            clips[clip.name] = replace(clip, text=" ".join(clip.text.split()), audio=clip.audio.absolute())
    return list(clips.values())


def _differ(text: str, other: str) -> bool:
    """Capitals and punctuation don't count, and neither does a text whose numbers the other has written out."""
    if bool(re.search(r"\d", text)) != bool(re.search(r"\d", other)):
        return False
    return re.sub(r"\W", "", text.casefold()) != re.sub(r"\W", "", other.casefold())
