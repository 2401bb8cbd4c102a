"""Each recording's text as an encoder reads it, with the span of each aligned word among its symbols."""

from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from plbert.config import MAX_SYMBOLS
from plbert.maps import SymbolTable
from plbert.speech.scripts import spoken
from plbert.speech.timed_words import TimedClip
from plbert.text.pipeline import Pipeline, UnspeakableError


@dataclass(frozen=True)
class Reading:
    ids: list[int]
    spans: np.ndarray  # for each aligned word, its start and end in `ids`; empty if the text doesn't have it


def read_recording(recording: TimedClip, pipeline: Pipeline, table: SymbolTable) -> Reading | None:
    """None if the text can't be spoken or is too long."""
    try:
        said = spoken(
            recording.text or " ".join(word.text for word in recording.words if word.text[0] != "<"), pipeline
        )
    except UnspeakableError:
        return None
    ids, word_spans = table.ids_and_spans(said.phonemes, said.starts, said.ends)
    if not 0 < len(ids) - 2 <= MAX_SYMBOLS:
        return None
    written_spans = np.array(word_spans)

    def letters(word: str) -> str:
        return "".join(filter(str.isalnum, pipeline.spec.rules.fold(word)))

    aligned, written = [letters(word.text) for word in recording.words], [*map(letters, said.words)]
    spans = np.zeros((len(aligned), 2), np.int64)
    for kind, start, end, first, last in SequenceMatcher(None, aligned, written, autojunk=False).get_opcodes():
        if kind == "equal":
            spans[start:end] = written_spans[first:last]
        elif aligned[start:end] == ["".join(written[first:last])] and last > first:  # a compound, aligned as one word
            spans[start] = written_spans[first, 0], written_spans[last - 1, 1]
    return Reading(ids, spans)
