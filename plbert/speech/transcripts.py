"""Lists of recordings with their text and speaker. Columns go by the header, by `--columns`, or by a fixed order."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from plbert.core.console import tell
from plbert.core.errors import InputError, suggest
from plbert.core.tables import Row, Table, column_name
from plbert.speech.audio import AUDIO_SUFFIXES

AUDIO_FILE = re.compile(f"({'|'.join(map(re.escape, AUDIO_SUFFIXES))})$", re.IGNORECASE)
_HEADINGS = {
    "audio": (
        "audio file file_name filename path wav audio_file audio_path audio_filepath wav_filename wav_path id name"
    ),
    "text": "text transcript transcription sentence raw_text phonemes",
    "normalized": "normalized normalised normalized_text normalised_text text_normalized normalized_transcription",
    "speaker": "speaker speaker_id speaker_name client_id spk",
}
_UNUSED_HEADINGS = (
    "id",
    "duration",
    "length",
    "seconds",
    "wav_filesize",
    "gender",
    "age",
    "language",
    "locale",
    "split",
)
_SENTENCE_END = re.compile(r"[.!?…,;।。？！][\"”»']?$")
_EXAMPLE = "--columns audio,text,speaker, --columns audio,speaker,text or --columns audio,text,normalized"


class Transcript(NamedTuple):
    line: int
    audio: str
    text: str  # empty if the row has none
    speaker: str  # empty if the list names none


def read_transcripts(path: Path, encoding: str | None = None, columns: str | None = None) -> list[Transcript]:
    table = _table(path, encoding)
    header = table.find_header(f"{_HEADINGS['text']} {_HEADINGS['normalized']}".split())
    if any(map(AUDIO_FILE.search, table.header.cells)):  # someone says just "Text"
        header, table.header = None, Row(0, [])
    rows = list(table.rows(may_lack_cells=True))
    if not rows:
        raise InputError(f"{path} is empty.")
    if not header and _lacks_the_audio_of_the_rest(rows):
        if not columns:
            raise InputError(f"{path}, line {rows[0].line}: is this a header? Name its columns, as in {_EXAMPLE}.")
        rows = rows[1:]
    roles = _stated(columns) if columns else _by_header(path, header) if header else _by_order(path, rows)
    if len(roles) < len(rows[0].cells) or "audio" not in roles or not {"text", "normalized"} & set(roles):
        raise InputError(
            f"{path} has {len(rows[0].cells)} column(s), as in {rows[0].cells!r:.100}. One must be the audio and one "
            f"the text. Name them all, as in {_EXAMPLE}, with - for any other."
        )
    transcripts = []
    for line, cells in rows:
        row = dict(zip(roles, cells, strict=False))
        text = row.get("normalized") or row.get("text", "")
        if not row.get("audio") or (text and row.get("speaker") == ""):
            raise InputError(f"{path}, line {line}: the audio or the speaker is missing in {cells!r:.100}.")
        if AUDIO_FILE.search(text) and not AUDIO_FILE.search(row["audio"]):
            raise InputError(
                f"{path}, line {line}: the text is {text!r:.60}, a file. Name the columns, as in {_EXAMPLE}."
            )
        transcripts.append(Transcript(line, row["audio"], text, row.get("speaker", "")))
    return transcripts


def column_roles(names: Sequence[str]) -> list[str]:
    """For each column of a header: audio, text, normalized, speaker, or - for any other."""
    header = [re.sub(".+_file_name$", "file_name", column_name(name)) for name in names]
    roles = ["-"] * len(header)
    for role, headings in _HEADINGS.items():
        present = [heading for heading in headings.split() if heading in header]
        if present:
            roles[header.index(present[0])] = role
    return roles


def _table(path: Path, encoding: str | None) -> Table:
    return Table(path, encoding, comments=("# ", "##"))


def _lacks_the_audio_of_the_rest(rows: Sequence[Row]) -> bool:
    first, *rest = (any(map(AUDIO_FILE.search, row.cells)) for row in rows)
    return not first and bool(rest) and all(rest)


def _stated(columns: str) -> list[str]:
    roles = [column_name(name) or "-" for name in columns.split(",")]
    for role in roles:
        if role != "-" and (role not in _HEADINGS or roles.count(role) > 1):
            raise InputError(
                f"--columns takes each of {', '.join(_HEADINGS)} once, and - for any other column, not {role!r}."
                f"{suggest(role, _HEADINGS) if role not in _HEADINGS else ''}"
            )
    return roles


def _by_header(path: Path, header: list[str]) -> list[str]:
    roles = column_roles(header)
    # A column that we don't know might be the speaker, or the audio, under another name.
    is_sure = "speaker" in roles and "audio" in roles and header[roles.index("audio")] not in ("id", "name")
    unknown = [name for name, role in zip(header, roles, strict=True) if role == "-" and name not in _UNUSED_HEADINGS]
    if unknown and not is_sure and "file_name" in header:  # Hugging Face's layout, which allows any further columns
        tell(f"{path}: the column(s) {', '.join(unknown)} are not used. If one is the speaker, say so with --columns.")
        return roles
    return roles if is_sure or not unknown else []


def _by_order(path: Path, rows: Sequence[Row]) -> list[str]:
    """StyleTTS2's `audio|text|speaker`, or LJSpeech's `id|text|normalized`, whose last two are often the same.

    Another order is taken only where the cells leave no doubt: GPT-SoVITS's, Piper's, or Mimic Recording Studio's.
    """
    if all(len(row.cells) == 4 and re.fullmatch("[A-Za-z]{2,3}", row.cells[2]) for row in rows):
        return ["audio", "speaker", "-", "text"]
    if len(rows[0].cells) != 3:
        return ["audio", "text"]
    _, texts, thirds = zip(*(row.cells for row in rows), strict=True)
    if _has_speakers_second(texts, thirds):
        return ["audio", "speaker", "text"]
    if _are_lengths(thirds, texts):
        return ["audio", "text", "-"]
    if 2 * sum(not third or third.isdecimal() for third in thirds) >= len(rows):
        return ["audio", "text", "speaker"]
    if 2 * sum(text == third for text, third in zip(texts, thirds, strict=True)) >= len(rows):
        return ["audio", "text", "normalized"]
    if all(re.fullmatch(r"\d*[.,:]\d+|\d*", third) for third in thirds):
        raise InputError(
            f"{path}, line {rows[0].line}: {thirds[0]!r} is neither a speaker nor a text. To pass over that column, "
            "give --columns audio,text,-"
        )
    if _may_be_speech(rows, texts, thirds):
        raise InputError(
            f"{path}, line {rows[0].line}: is {thirds[0]!r:.60} the speaker or the text? Say so with {_EXAMPLE}."
        )
    return ["audio", "text", "speaker"]


def _has_speakers_second(seconds: Sequence[str], thirds: Sequence[str]) -> bool:
    """The second cells are names that recur, and the third ones are sentences that don't."""
    recur = 2 * len(set(seconds)) <= len(seconds) < 2 * len(set(thirds))
    return recur and not any(map(_SENTENCE_END.search, seconds)) and any(" " in third for third in thirds)


def _are_lengths(numbers: Sequence[str], texts: Sequence[str]) -> bool:
    fit = [
        number.isdecimal() and abs(int(number) - len(text)) <= 2 for number, text in zip(numbers, texts, strict=True)
    ]
    return 2 * sum(fit) > len(fit) and len(set(numbers)) > 2


def _may_be_speech(rows: Sequence[Row], texts: Sequence[str], thirds: Sequence[str]) -> bool:
    if any(map(_SENTENCE_END.search, thirds)) or len(set(thirds)) > len(set(texts)):
        return True
    if len(set(thirds)) < len(rows):  # speakers recur
        return False
    return not any(map(_SENTENCE_END.search, texts)) or not AUDIO_FILE.search(rows[0].cells[0])
