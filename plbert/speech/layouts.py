"""The usual layouts of recordings. Each has a small reader, which knows its own files by name and yields `Clip`s."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.speech.audio import AUDIO_SUFFIXES, SAMPLE_RATE, Span, UnreadableAudioError, read_blocks
from plbert.speech.clips import Clip, Skipped
from plbert.speech.transcripts import AUDIO_FILE, column_roles, read_transcripts

TEXT_SUFFIXES = (".normalized.txt", ".txt", ".lab")
CLIP_LIST_SUFFIX = ".clips.tsv"  # of plbert's own list of the clips that it has cut
_AUDIO_FOLDERS = ("", "wavs", "wav", "clips", "audio")
_TO_THE_END = -1  # as Kaldi writes it
_OUR_RECORDS = {"alignment.json", "export.json"}  # a folder that has one holds plbert's own output
K = TypeVar("K")


@dataclass(frozen=True)
class Source:
    """A folder or a list of recordings, with the flags that say how to read it."""

    path: Path
    audio_root: Path | None = None
    columns: str | None = None
    encoding: str | None = None

    @property
    def name(self) -> str:
        """That of the folder or the list. A list that is called "metadata" goes by its folder."""
        path = Path(os.path.normpath(self.path.absolute()))  # a link keeps its own name
        return path.parent.name if path.is_file() and path.stem.lower() == "metadata" else path.name

    @property
    def root(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @property
    def is_audio(self) -> bool:
        return self.path.suffix.lower() in AUDIO_SUFFIXES and self.path.is_file()

    @property
    def stem(self) -> str:
        return self.name.removesuffix(self.path.suffix) if self.path.is_file() else self.name


@dataclass
class Folder:
    """What a layout's reader works with."""

    source: Source
    skipped: Skipped
    _listings: dict[Path, dict[str, Path]] = field(default_factory=dict)
    _groups: dict[Path, dict[str, list[Path]]] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return self.source.root

    def read(self, file: Path) -> str:
        return read_text(file, self.source.encoding)

    def lines(self, file: Path) -> list[str]:
        return [line.strip() for line in self.read(file).split("\n") if line.strip()]

    def listing(self, folder: Path) -> dict[str, Path]:
        """Its files, by their names in lower case."""
        if folder not in self._listings:
            files = folder.iterdir() if os.path.isdir(folder) else ()  # noqa: PTH112 (any name is fine)
            self._listings[folder] = {file.name.lower(): file for file in files if file.is_file()}
        return self._listings[folder]

    def by_first_word(self, folder: Path) -> dict[str, list[Path]]:
        """Its files, by what their names have before the first full stop."""
        if folder not in self._groups:
            self._groups[folder] = _grouped(
                self.listing(folder).values(), lambda file: file.name.lower().partition(".")[0]
            )
        return self._groups[folder]

    def existing(self, path: Path) -> Path | None:
        """The file of that name, in whatever case it is written."""
        similar = self.listing(path.parent).get(path.name.lower())
        return path if similar and path.is_file() else similar

    def clip(self, listed_in: Path, written: str, text: str, speaker: str, span: Span | None = None) -> Iterator[Clip]:
        """The clip whose audio a list in the folder `listed_in` names. Yields none if the audio is not there."""
        written = written.replace("\\", "/")
        names = [written] if AUDIO_FILE.search(written) else [written + suffix for suffix in AUDIO_SUFFIXES]
        base = self.source.audio_root or listed_in
        candidates = (self.existing(base / folder / name) for folder in _AUDIO_FOLDERS for name in names)
        audio = next(filter(None, candidates), None)
        if not audio:
            audio, listed_in = self._moved(names), self.root
            written = audio.relative_to(self.source.audio_root or self.root).as_posix() if audio else written
        if audio:
            yield from self.clip_of(audio, listed_in, written, text, speaker, span)
        else:
            self.skipped.add(f"its audio is not in {base}", written)

    def _moved(self, names: list[str]) -> Path | None:
        """A path from another machine or folder means the one file here whose path ends most like it."""
        written = names[0].lower().split("/")[-2::-1]

        def shared_folders(file: Path) -> int:
            pairs = zip(written, file.as_posix().lower().split("/")[-2::-1], strict=False)
            return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

        files = [file for name in names for file in self._audio_by_name.get(name.lower().rpartition("/")[2], ())]
        by_likeness = _grouped(files, shared_folders)
        best = by_likeness[max(by_likeness)] if files else []
        return best[0] if len(best) == 1 else None

    @cached_property
    def _audio_by_name(self) -> dict[str, list[Path]]:
        return _grouped(files_under(self.source.audio_root or self.root), lambda file: file.name.lower())

    def clip_of(
        self, audio: Path, listed_in: Path, written: str, text: str, speaker: str, span: Span | None
    ) -> Iterator[Clip]:
        if span and span[1] == _TO_THE_END:
            with suppress(UnreadableAudioError):
                span = span[0], sum(map(len, read_blocks(audio))) / SAMPLE_RATE
        if span and not 0 <= span[0] < span[1] < math.inf:
            self.skipped.add("its start and end mark no stretch of its audio", f"{written} at {span[0]:g} s")
            return
        place = PurePosixPath(os.path.relpath(listed_in, self.root), AUDIO_FILE.sub("", written))
        name = "/".join(part for part in place.parts if part not in ("/", ".."))  # it becomes a path under --out
        yield Clip(f"{name}_{round(span[0] * 1000):08d}" if span else name, text, audio, speaker, span)

    def speaker_by_folder(self, folder: Path) -> str:
        parts = folder.relative_to(self.root).parts
        return "/".join(part for part in parts if part.lower() not in _AUDIO_FOLDERS)


def table(file: Path, folder: Folder) -> Iterator[Clip]:
    """LJSpeech, Piper, Coqui, Hugging Face's CSV, Common Voice, and TTS lists."""
    for row in read_transcripts(file, folder.source.encoding, folder.source.columns):
        yield from folder.clip(file.parent, row.audio, row.text, row.speaker or folder.speaker_by_folder(file.parent))


def json_lines(file: Path, folder: Folder) -> Iterator[Clip]:
    """Hugging Face's `metadata.jsonl`, and NeMo's manifests."""
    return _records(file, folder.lines(file), json.loads, folder)


def parquet(file: Path, folder: Folder) -> Iterator[Clip]:
    """Hugging Face's `metadata.parquet`."""
    import pyarrow
    import pyarrow.parquet

    try:
        return _records(file, pyarrow.parquet.read_table(file).to_pylist(), dict, folder)
    except pyarrow.ArrowException as error:
        raise InputError(f"{file} is not a Parquet file ({error!s:.80}).") from None


def _records(file: Path, rows: Iterable[Any], parse: Callable[[Any], Any], folder: Folder) -> Iterator[Clip]:
    for number, written in enumerate(rows, start=1):
        try:
            record = parse(written)
            row = dict(zip(column_roles(list(record)), record.values(), strict=True))
            start = record.get("offset")
            span = None if start is None else (float(start), float(start) + float(record["duration"]))
            audio, text = str(row["audio"]), str(row.get("normalized") or row["text"] or "")
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{file}, record {number}: expected one JSON object with the audio's file and the text, such as "
                f'{{"file_name": "a.wav", "text": "…"}}, and found {written!r:.60}.'
            ) from None
        speaker = str(row.get("speaker", folder.speaker_by_folder(file.parent)))
        yield from folder.clip(file.parent, audio, text, speaker, span)


def librispeech(file: Path, folder: Folder) -> Iterator[Clip]:
    for name, text in _keyed(file, folder).items():
        yield from folder.clip(file.parent, name, text, speaker=name.partition("-")[0])


def festival(file: Path, folder: Folder) -> Iterator[Clip]:
    """`etc/txt.done.data`, beside `wav/`."""
    home = Path(os.path.normpath(file.parent / ".."))
    for line in folder.lines(file):
        row = re.fullmatch(r'\(\s*(\S+)\s+"(.*)"\s*\)', line)
        if not row:
            raise InputError(f'{file}: expected ( name "text" ), and found {line!r:.60}.')
        yield from folder.clip(home, row[1], row[2].replace('\\"', '"'), speaker="")


def kaldi(file: Path, folder: Folder) -> Iterator[Clip]:
    """`wav.scp` and `text`, and perhaps `utt2spk` and `segments`."""
    if not file.with_name("text").is_file():  # its audio then counts as untranscribed
        return
    audio, texts = _keyed(file, folder), _keyed(file.with_name("text"), folder)
    segments_file = file.with_name("segments")
    optional = (file.with_name("utt2spk"), segments_file)
    speakers, segments = (_keyed(path, folder) if path.is_file() else {} for path in optional)
    for name, text in texts.items():
        recording, span = _segment(segments[name], segments_file) if name in segments else (name, None)
        if recording not in audio:
            folder.skipped.add(f"{file} doesn't list its audio", name)
        elif audio[recording].endswith("|"):
            folder.skipped.add(f"{file} gives a command for it, and commands are never run", name)
        else:
            home = folder.root if folder.existing(folder.root / audio[recording]) else file.parent
            yield from folder.clip(home, audio[recording], text, speakers.get(name, ""), span)


Reader = Callable[[Path, Folder], Iterator[Clip]]
# By the name of the file that lists the clips.
LISTS: dict[str, Reader] = {
    r"metadata.*\.(csv|tsv)|validated\.tsv": table,
    r"metadata.*\.jsonl|.*manifest.*\.jsonl?": json_lines,
    r"metadata.*\.parquet": parquet,
    r".*\.trans\.txt": librispeech,
    r"txt\.done\.data": festival,
    r"wav\.scp": kaldi,
}


def text_files_of(audio: Path, folder: Folder) -> list[Path]:
    """Text beside the audio, as in LibriTTS and for the Montreal Forced Aligner, or in VCTK's parallel tree."""
    files = [audio.with_name(audio.stem + suffix) for suffix in TEXT_SUFFIXES]
    if audio.parent.parent.name.startswith("wav48"):
        files.append(audio.parents[2] / "txt" / audio.parent.name / f"{audio.stem.removesuffix('_mic1')}.txt")
    return [file for file in map(folder.existing, files) if file]


def beside(audio: Path, text_file: Path, folder: Folder) -> Clip:
    name = audio.relative_to(folder.root).with_suffix("").as_posix()
    speaker = folder.speaker_by_folder(audio.parent)
    if text_file.name.endswith(".normalized.txt") and re.match(r"\d+_\d+_", audio.name):  # LibriTTS
        speaker = audio.name.partition("_")[0]
    elif text_file.parent != audio.parent:  # VCTK
        speaker = audio.parent.name
    return Clip(name, folder.read(text_file), audio, speaker)


def files_under(folder: Path) -> list[Path]:
    """Links to folders are followed, once each. Hidden files and folders are left out, as a file manager does."""
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        is_our_output = Path(parent) != folder and _OUR_RECORDS & set(names)
        if is_our_output or os.path.realpath(parent) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        files += [
            Path(parent, name) for name in names if not name.startswith(".") and not name.endswith(CLIP_LIST_SUFFIX)
        ]
    return sorted(files)


def _grouped(files: Iterable[Path], key: Callable[[Path], K]) -> dict[K, list[Path]]:
    groups: dict[K, list[Path]] = {}
    for file in files:
        groups.setdefault(key(file), []).append(file)
    return groups


def _segment(written: str, file: Path) -> tuple[str, Span]:
    try:
        recording, start, end, *_ = written.split()
        return recording, (float(start), float(end))
    except ValueError:
        raise InputError(f"{file}: expected a recording, a start and an end, and found {written!r:.60}.") from None


def _keyed(file: Path, folder: Folder) -> dict[str, str]:
    """Lines of a name, white space, and the rest."""
    rows = ([*line.split(maxsplit=1), ""] for line in folder.lines(file))
    return {row[0]: row[1] for row in rows}
