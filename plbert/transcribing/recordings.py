"""`Recordings` from any audio. What is long, or has no text, is first cut into clips, which are kept in a list."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from plbert.core.console import duration, tell
from plbert.core.errors import InputError
from plbert.speech.audio import UnreadableAudioError, is_longer_than
from plbert.speech.clips import Clip, Skipped
from plbert.speech.finding import NO_TEXT, find_any_clips, find_clips
from plbert.speech.layouts import Folder, Source
from plbert.speech.preparing import DAMAGED, LONGEST_SECONDS, prepare_clips_of
from plbert.speech.recordings import GUEST, MISFIT, Recordings
from plbert.speech.split import shuffling_key
from plbert.text.pipeline import Pipeline
from plbert.transcribing.clip_list import FOUND, Row, list_file, located, read_rows, write_rows
from plbert.transcribing.windows import windows_of

_PENDING = "it has not been transcribed, since there was enough speech"
_LEAST_LONG_TEXT = 300  # characters; a shorter text is no long recording's
_SPARE = 1.4  # times the audio that is needed, since some is skipped


def open_recordings(
    source: Source, pipeline: Pipeline, whisper: str, needed_seconds: float = math.inf, workers: int | None = None
) -> Recordings:
    """Little more than `needed_seconds` is transcribed."""
    skipped = Skipped()
    clips = find_any_clips(source, skipped)
    long = [clip for clip in clips if _is_long(clip)]
    clips = [clip for clip in clips if clip not in long]
    speakers = {located(clip.audio): clip.speaker for clip in long}
    if not clips:  # beside clips that have text, audio without any is usually what they were cut from
        for audio in map(Path, skipped.names.pop(NO_TEXT, ())):
            speakers[located(audio)] = Folder(source, skipped).speaker_by_folder(audio.parent)
    if not speakers:
        return prepare_clips_of(source, clips or find_clips(source, Skipped()), skipped, pipeline, workers)

    file = list_file(source)
    rows = read_rows(file)
    if rows:
        tell(f"Using the clips that {file} lists. Delete it to cut the audio again.")
    for audio in sorted({row.audio for row in rows} - speakers.keys()):
        skipped.add(f"{file} lists it, but it is not among the recordings", audio)
    for audio in sorted(speakers.keys() - {row.audio for row in rows}):
        try:
            rows += [Row(audio, span, speakers[audio], skipped=_PENDING) for span in windows_of(audio)]
        except UnreadableAudioError:
            skipped.add(DAMAGED, audio)
    windows = _to_transcribe([row for row in rows if row.audio in speakers], _SPARE * needed_seconds)
    if windows:
        texts = {located(clip.audio): clip.text for clip in long}
        rows = [*(set(rows) - set(windows)), *_cut(windows, texts, whisper, pipeline)]
        write_rows(file, rows)
        tell(f"The clips and their text are in {file}. You may correct it, and the next run will use it.")
    for row in sorted(rows, key=lambda row: (row.audio, row.span)):
        if row.audio in speakers and row.skipped != _PENDING:
            clip = row.clip(source.root.resolve())
            if row.skipped:
                skipped.add(row.skipped, clip.name)
            else:
                clips.append(clip)
    try:
        recordings = prepare_clips_of(source, clips, skipped, pipeline, workers)
        skipped = Skipped(recordings.index.skipped | {MISFIT: [clip.name for clip in recordings.suspects]})
        return recordings
    finally:
        note_skipped(source, skipped.names)


def note_skipped(source: Source, names: Mapping[str, Sequence[str]]) -> None:
    """Writes the reasons into the source's list of clips, if it has one."""
    file, rows = list_file(source), []
    reasons = {name: reason for reason in names for name in names[reason]}
    for row in read_rows(file):
        reason = reasons.get(row.clip(source.root.resolve()).name)
        speaker = row.speaker or FOUND + ("guest" if reason == GUEST else "main")
        rows.append(replace(row, speaker=speaker, skipped=row.skipped or (FOUND + reason if reason else "")))
    if rows:
        write_rows(file, rows)


def _is_long(clip: Clip) -> bool:
    try:
        return not clip.span and len(clip.text) >= _LEAST_LONG_TEXT and is_longer_than(clip.audio, LONGEST_SECONDS)
    except UnreadableAudioError:
        return False


def _to_transcribe(rows: Sequence[Row], seconds: float) -> list[Row]:
    """Windows from all over the recordings, so that whoever speaks most in them does so in the sample too."""
    ordered = sorted(rows, key=lambda row: (row.skipped == _PENDING, shuffling_key(row.name)))
    starts = np.cumsum([0, *(row.span[1] - row.span[0] for row in ordered)])
    has_enough = sum(row.span[1] - row.span[0] for row in rows if row.skipped != _PENDING) >= seconds / _SPARE
    chosen = [row for row, start in zip(ordered, starts, strict=False) if start < seconds and row.skipped == _PENDING]
    return [] if has_enough else chosen


def _cut(windows: Sequence[Row], texts: Mapping[Path, str], name: str, pipeline: Pipeline) -> list[Row]:
    from plbert.transcribing.cutting import cut_into_clips  # it imports torch, which clips with text don't need
    from plbert.transcribing.whisper import Whisper

    try:
        whisper = Whisper(pipeline.spec.language, name)
    except InputError as error:
        raise InputError(
            f"{error} Without Whisper, plbert needs the text of each sentence: give short clips with a .txt beside "
            "each, or subtitles beside the long recording."
        ) from error
    tell(f"Transcribing {duration(sum(row.span[1] - row.span[0] for row in windows))} of audio with {name}.")
    return cut_into_clips([replace(window, skipped="") for window in windows], texts, whisper, pipeline)
