"""Text with times, beside a long recording: subtitles, Audacity's labels, and Whisper's JSON and TSV."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from plbert.core.errors import InputError

_LABEL_ROW = re.compile(r"(\d+(?:[.,]\d+)?)\t(\d+(?:[.,]\d+)?)\t(.*)")
_SPEAKER = re.compile(r"\s*(?:\[([^][]{1,40})\]:|<v(?:\.\S+)? ([^<>]+)>|(SPEAKER_\d+|Speaker \d+):)\s*")


class Cue(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str = ""


def read_cues(file: Path, content: str) -> list[Cue]:
    """Empty if the file is of another kind than its suffix may mean."""
    cues = []
    for cue in READERS[file.suffix.lower()](file, content):
        label = _SPEAKER.match(cue.text)
        cues.append(cue._replace(text=cue.text[label.end() :], speaker=label[label.lastindex or 0]) if label else cue)
    return cues


def _subtitles(file: Path, content: str) -> list[Cue]:
    import pysubs2

    try:
        events = pysubs2.SSAFile.from_string(re.sub(r"<v(?:\.\S+)? ([^<>]+)>", r"[\1]: ", content))
    except pysubs2.Pysubs2Error as error:
        raise InputError(f"{file} is not a subtitle file ({error}).") from None
    return [Cue(event.start / 1000, event.end / 1000, event.plaintext, event.name) for event in events if event.is_text]


def _labels(_file: Path, content: str) -> list[Cue]:
    """Audacity's rows are in seconds. Whisper's have a header, and are in milliseconds."""
    lines = [line.strip("\r") for line in content.split("\n") if line.strip() and not line.startswith("\\")]
    has_header = lines[:1] == ["start\tend\ttext"]
    rows = [_LABEL_ROW.fullmatch(line) for line in lines[has_header:]]
    if not all(rows):
        return []
    unit = 1000 if has_header and all(row[1].isdecimal() for row in rows if row) else 1
    return [Cue(_number(row[1]) / unit, _number(row[2]) / unit, row[3]) for row in rows if row]


def _segments(_file: Path, content: str) -> list[Cue]:
    try:
        rows = json.loads(content)
        if "transcription" in rows:  # whisper.cpp
            return [
                Cue(row["offsets"]["from"] / 1000, row["offsets"]["to"] / 1000, row["text"])
                for row in rows["transcription"]
            ]
        rows = rows["segments"] if isinstance(rows, dict) else rows
        return [Cue(float(row["start"]), float(row["end"]), row["text"], str(row.get("speaker") or "")) for row in rows]
    except (ValueError, KeyError, TypeError):
        return []


def _number(written: str) -> float:
    return float(written.replace(",", "."))


# Of several for one recording, the first is read.
READERS: dict[str, Callable[[Path, str], list[Cue]]] = {
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa"), _subtitles),
    ".json": _segments,
    **dict.fromkeys((".tsv", ".txt"), _labels),
}
