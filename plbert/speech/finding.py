"""Finds the clips of a folder or a list. Every audio file becomes a clip, or is named under a reason."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from plbert.core.errors import InputError
from plbert.speech import layouts, timed_text
from plbert.speech.audio import AUDIO_SUFFIXES
from plbert.speech.clips import Clip, Skipped
from plbert.speech.layouts import Folder, Source

NO_TEXT = "it has no text"
_NOT_UNICODE = "its text is not Unicode (--encoding names another encoding)"
_LIST_SUFFIXES = (".csv", ".tsv", ".txt", ".list", ".lst", ".json", ".jsonl")
_LANGUAGE_OR_KIND = r"(\.[\w-]{2,12}){0,2}"  # as in talk.en.srt and talk.mp3.json


def find_clips(source: Source, skipped: Skipped, quiet: bool = False) -> list[Clip]:
    """Raises InputError if there are none with text."""
    clips = find_any_clips(source, skipped)
    if not clips:
        if not quiet:
            skipped.report()
        raise InputError(
            f"{source.path} has no recordings with text. Give a folder with a metadata.csv and wavs/, a folder of "
            "audio with a .txt beside each file, a TTS list with --audio-root, or another layout of docs/recordings.md."
        )
    return clips


def find_any_clips(source: Source, skipped: Skipped) -> list[Clip]:
    """Audio that has no text is skipped as NO_TEXT."""
    if not source.path.exists():
        raise InputError(f"{source.path} does not exist.")
    if source.audio_root and not source.audio_root.is_dir():
        raise InputError(f"--audio-root {source.audio_root} is not a folder.")
    folder = Folder(source, skipped)
    files = layouts.files_under(source.path) if source.path.is_dir() else [source.path]
    if source.path.suffix.lower() in timed_text.READERS and source.path.is_file():
        files = _audio_of_timed_text(source.path, folder) or files
    audio_files = [file for file in files if file.suffix.lower() in AUDIO_SUFFIXES]
    candidates = [clip for file in files for clip in _listed_in(file, folder)]
    listed = {clip.audio.resolve(): clip for clip in candidates}
    for audio in audio_files:
        clip = listed.get(audio.resolve())
        if not (clip and clip.span):
            candidates += (not clip and list(_timed(audio, folder))) or _with_text_beside(audio, clip, folder)
    found = {clip.audio.resolve() for clip in candidates}
    unread = {Path(name).with_suffix("") for name in skipped.names.get(_NOT_UNICODE, ())}
    textless = [audio for audio in audio_files if audio.resolve() not in found and audio.with_suffix("") not in unread]
    candidates += _in_other_lists(files, textless, folder) if textless else []
    found = {clip.audio.resolve() for clip in candidates}
    for audio in textless:
        if audio.resolve() not in found:
            skipped.add(NO_TEXT, audio)
    return _unambiguous(candidates, skipped)


def looks_like_a_list(file: Path) -> bool:
    return any(re.fullmatch(pattern, file.name, re.IGNORECASE) for pattern in layouts.LISTS)


def _listed_in(file: Path, folder: Folder) -> list[Clip]:
    for pattern, reader in layouts.LISTS.items():
        if re.fullmatch(pattern, file.name, re.IGNORECASE):
            is_unrelated = (
                reader is layouts.json_lines and file != folder.source.path and not _names_audio(file, folder)
            )
            return [] if is_unrelated else list(reader(file, folder))
    if file == folder.source.path and file.suffix.lower() not in AUDIO_SUFFIXES:
        return list(_reader_by_suffix(file)(file, folder))
    return []


def _reader_by_suffix(file: Path) -> layouts.Reader:
    return {".json": layouts.json_lines, ".jsonl": layouts.json_lines, ".parquet": layouts.parquet}.get(
        file.suffix.lower(), layouts.table
    )


def _names_audio(file: Path, folder: Folder) -> bool:
    return bool(
        re.search(rf"(?i)({'|'.join(map(re.escape, AUDIO_SUFFIXES))})\"|audio_filepath|file_name", folder.read(file))
    )


def _in_other_lists(files: list[Path], textless: list[Path], folder: Folder) -> list[Clip]:
    """The clips of any list, whatever its name, whose rows begin with the names of audio that has no text yet."""
    stems, wanted, clips = {audio.stem.lower() for audio in textless}, set(map(Path.resolve, textless)), []
    for file in files:
        if file.suffix.lower() in _LIST_SUFFIXES and not looks_like_a_list(file) and file != folder.source.path:
            opening = []
            with suppress(InputError):
                opening = folder.lines(file)[:50]
            cells = [re.split(r'[|\t,;"/\\]', line.lower()) for line in opening]
            naming = [row for row in cells if row[1:] and any({cell, Path(cell).stem} & stems for cell in row)]
            if len(naming) > len(opening) / 2:
                clips += [clip for clip in _reader_by_suffix(file)(file, folder) if clip.audio.resolve() in wanted]
    return clips


def _audio_of_timed_text(file: Path, folder: Folder) -> list[Path]:
    beside = folder.listing(file.parent).values()
    audio = [path for path in beside if path.suffix.lower() in AUDIO_SUFFIXES and file in _timed_files(path, folder)]
    return audio[:1]


def _timed_files(audio: Path, folder: Folder) -> list[Path]:
    """A file that the user named comes first."""
    pattern = re.compile(re.escape(audio.stem.lower()) + _LANGUAGE_OR_KIND)
    named = folder.by_first_word(audio.parent).get(audio.name.lower().partition(".")[0], ())
    others = {path.stem.lower() for path in named if path.suffix.lower() in AUDIO_SUFFIXES} - {audio.stem.lower()}
    files = [path for path in named if path.suffix.lower() in timed_text.READERS and path.stem.lower() not in others]
    order = list(timed_text.READERS)
    files = [path for path in files if pattern.fullmatch(path.stem.lower())]
    return sorted(
        files, key=lambda path: (path != folder.source.path, order.index(path.suffix.lower()), len(path.name))
    )


def _timed(audio: Path, folder: Folder) -> Iterator[Clip]:
    """Each cue is a clip."""
    files = _timed_files(audio, folder)
    for file in files:
        try:
            content = folder.read(file)
        except InputError:
            if file.suffix.lower() == ".txt":  # it is named when it is read as plain text
                continue
            raise
        cues = timed_text.read_cues(file, content)
        rivals = [other for other in files if other.suffix == file.suffix and other != file]
        if cues and rivals and file != folder.source.path and file.stem != audio.stem:
            raise InputError(
                f"{audio} has both {file.name} and {rivals[0].name}. Name the one in its language, or remove the other."
            )
        for cue in cues:
            speaker = cue.speaker or folder.speaker_by_folder(audio.parent)
            yield from folder.clip_of(audio, audio.parent, audio.name, cue.text, speaker, (cue.start, cue.end))
        if cues:
            return


def _with_text_beside(audio: Path, listed: Clip | None, folder: Folder) -> list[Clip]:
    """A clip for each of the audio's text files. Those of a listed clip are only there to be compared with it."""
    clips = []
    for text_file in layouts.text_files_of(audio, folder):
        try:
            clip = layouts.beside(audio, text_file, folder)
        except InputError:
            folder.skipped.add(_NOT_UNICODE, text_file)
            return []
        clips.append(replace(listed, text=clip.text) if listed else clip)
    return clips


def _unambiguous(candidates: list[Clip], skipped: Skipped) -> list[Clip]:
    """One clip for each stretch of audio and each name. A text keeps only the line ends between its paragraphs."""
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
            paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", clip.text.strip()))
            clips[clip.name] = replace(clip, text="\n".join(paragraphs), audio=clip.audio.absolute())
    return list(clips.values())


def _differ(text: str, other: str) -> bool:
    """Capitals and punctuation don't count, and neither does a text whose numbers the other has written out."""
    if bool(re.search(r"\d", text)) != bool(re.search(r"\d", other)):
        return False
    return re.sub(r"\W", "", text.casefold()) != re.sub(r"\W", "", other.casefold())
