"""StyleTTS2's training lists, `wav|phonemes|speaker`: reading them, and making them from text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from plbert.config import MAX_SYMBOLS
from plbert.core.console import tell
from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.maps import SymbolTable
from plbert.speech.clips import speaker_number
from plbert.speech.transcripts import AUDIO_FILE, Transcript, read_transcripts
from plbert.text.garbled import is_garbled
from plbert.text.pipeline import Pipeline
from plbert.text.utterance import Utterance

_NOT_SPEECH = re.compile(r"</?[A-Za-z][^<>]*>|&#?\w+;|\x1b\[|\ufffd")
_OOD_LINES, _OOD_SHORTEST = 100_000, 50  # StyleTTS2 draws again until a text has 50 symbols


def read_list(path: Path) -> list[Transcript]:
    """A finished list, split as StyleTTS2 splits it: at bars, with no header and no quotes."""
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        line = line.replace("\ufeff", "")
        if line.strip("| \t\x1a"):
            fields = [field.strip() for field in line.split("|")]
            if len(fields) not in (2, 3) or not all(fields[:2]):
                raise InputError(f"{path}, line {number}: expected wav|phonemes|speaker, found {fields!r:.100}.")
            rows.append(Transcript(number, fields[0], fields[1], fields[2] if fields[2:] else "0"))
    if not rows:
        raise InputError(f"{path} is empty.")
    return rows


def phonemize_list(
    path: Path, pipeline: Pipeline, table: SymbolTable | None, encoding: str | None = None, columns: str | None = None
) -> list[tuple[str, Utterance, str]]:
    """Audio file, utterance and speaker number for each row. Rows that StyleTTS2 would misread are an error."""
    transcripts = read_transcripts(path, encoding, columns)
    _check_speakers(path, transcripts)
    rows, problems = [], []
    for line, audio, text, speaker in transcripts:
        try:
            markup = _NOT_SPEECH.search(text)
            if markup:
                raise InputError(f"It holds {markup[0]!r}, which would be read aloud.")
            if is_garbled(text, pipeline.spec.language):
                raise InputError(f"{text!r:.60} was decoded wrongly. Check --encoding, or the file.")
            spoken = pipeline.line(text)
            length = len(table.encode(spoken.phonemes) if table else spoken.phonemes)
            if not spoken.words or length > MAX_SYMBOLS:
                raise InputError(f"It has {length} symbols and {len(spoken.words)} words; the limit is {MAX_SYMBOLS}.")
        except InputError as error:
            problems.append(f"  line {line}: {error}")
            continue
        rows.append((audio if AUDIO_FILE.search(audio) else f"{audio}.wav", spoken, str(speaker_number(speaker))))
    if problems:
        raise InputError("\n".join([f"{len(problems)} row(s) of {path} need mending or removing:", *problems[:30]]))
    return rows


def _check_speakers(path: Path, transcripts: Sequence[Transcript]) -> None:
    speakers = {row.speaker: row.line for row in reversed(transcripts) if row.speaker}
    names = sorted(name for name in speakers if not name.isdecimal())
    if names and len(names) < len(speakers):
        raise InputError(f"{path}, line {speakers[names[0]]}: the speaker is {names[0]!r}, but others are numbers.")
    if names:
        numbers = ", ".join(f"{name} is {speaker_number(name)}" for name in names[:20])
        tell(f"StyleTTS2 needs speakers as numbers: {numbers}.")


def out_of_distribution_lines(texts: Iterable[str], count: int) -> Iterator[str]:
    """For StyleTTS2's `OOD_data`, from all over `count` texts.

    Adds a speaker column, so that the newline isn't read as a phoneme.
    """
    sampled = islice(texts, 0, None, max(1, count // _OOD_LINES))
    return islice((f"{phonemes}|0" for phonemes in sampled if len(phonemes) >= _OOD_SHORTEST), _OOD_LINES)
