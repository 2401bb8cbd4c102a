"""Any text as a voice takes it: in pieces that fit the encoder, cut at the ends of sentences where that is possible."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from plbert.config import MAX_SYMBOLS
from plbert.core.console import warn
from plbert.core.errors import InputError
from plbert.maps import SymbolTable
from plbert.text.pipeline import Pipeline
from plbert.text.utterance import Utterance

_JOINED_FOR_SPEECH = 150  # symbols


@dataclass(frozen=True)
class Phonemes:
    """`ids` has one for each symbol of `phonemes` that the table has, and id 0 at both ends."""

    text: str
    phonemes: str
    words: list[dict[str, Any]]
    ids: list[int]


def phonemize_texts(text: str | Sequence[str], pipeline: Pipeline, table: SymbolTable, for_speech: bool = False) -> Any:
    """The pieces of one text, or a list of them for each of several."""
    if isinstance(text, str) and for_speech:
        return sentences_to_speak(text, pipeline, table)
    if isinstance(text, str):
        return [_encoded(piece, table) for piece in _pieces(text, pipeline, MAX_SYMBOLS)]
    if not isinstance(text, Sequence) or not all(isinstance(item, str) for item in text):
        raise InputError(f"phonemize takes a string or a list of strings, not {text!r:.60}.")
    return [phonemize_texts(item, pipeline, table, for_speech) for item in text]


def sentences_to_speak(text: str, pipeline: Pipeline, table: SymbolTable) -> list[Phonemes]:
    """Only short sentences are joined. A voice has learned from single sentences, and rushes through long passages."""
    return [_encoded(piece, table) for piece in _pieces(text, pipeline, _JOINED_FOR_SPEECH)]


def _pieces(text: str, pipeline: Pipeline, joined_up_to: int) -> Iterator[Utterance]:
    def leave_out(word: str) -> None:
        warn(f"{word!r:.60} can't be read, and is left out.")

    for paragraph in pipeline.paragraphs(text):
        piece = Utterance()
        for sentence in paragraph:
            for part in pipeline.speak(sentence, leave_out).pieces(MAX_SYMBOLS):
                if len(part.phonemes) > MAX_SYMBOLS:  # a single word
                    leave_out(part.text)
                    continue
                if len(piece.phonemes) + len(part.phonemes) >= joined_up_to:
                    if piece.words:
                        yield piece
                    piece = Utterance()
                if part.phonemes:
                    piece.extend(part)
        if piece.words:
            yield piece


def _encoded(spoken: Utterance, table: SymbolTable) -> Phonemes:
    unknown = sorted({symbol for _, symbol in table.locate(spoken.phonemes)} - table.ids.keys())
    if unknown:
        warn(f"the symbol table has no {', '.join(map(repr, unknown))}, so the ids of {spoken.text!r:.60} lack it.")
    return Phonemes(**spoken.as_json(), ids=table.bounded_ids(spoken.phonemes))
