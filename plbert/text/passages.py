"""Any text as a voice takes it: in pieces that fit the encoder, cut at the ends of sentences where that is possible."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from plbert.config import MAX_SYMBOLS
from plbert.core.console import warn
from plbert.core.errors import InputError
from plbert.maps import SymbolTable
from plbert.text import pauses
from plbert.text.pauses import Pause
from plbert.text.pipeline import OnUnreadable, Pipeline
from plbert.text.utterance import Utterance

SHORT_SYMBOLS = 24  # a voice garbles a shorter utterance
_LONG_OPENING = 70  # symbols
_LONGEST_SPOKEN = 250  # symbols; a voice rushes through more, and its memory grows with them


@dataclass(frozen=True)
class Piece:
    """`ids` has one for each symbol of `phonemes` that the table has, and id 0 at both ends."""

    text: str
    phonemes: str
    words: list[dict[str, Any]]
    ids: list[int]
    pause: Pause = pauses.SENTENCE  # that follows it


def warn_left_out(word: str) -> None:
    warn(f"{word!r:.60} can't be read, and is left out.")


def phonemize_texts(text: str | Sequence[str], pipeline: Pipeline, table: SymbolTable, for_speech: bool = False) -> Any:
    """The pieces of one text, or a list of them for each of several."""
    if isinstance(text, str) and for_speech:
        return [piece for piece in pieces_to_speak(text, pipeline, table) if piece.words]
    if isinstance(text, str):
        paragraphs = (
            _parts(sentences, pipeline, warn_left_out, MAX_SYMBOLS) for sentences in pipeline.paragraphs(text)
        )
        return [_encoded(piece, table) for parts in paragraphs for piece in _joined(parts, MAX_SYMBOLS)]
    if not isinstance(text, Sequence) or not all(isinstance(item, str) for item in text):
        raise InputError(f"phonemize takes a string or a list of strings, not {text!r:.60}.")
    return [phonemize_texts(item, pipeline, table, for_speech) for item in text]


def pieces_to_speak(
    text: str,
    pipeline: Pipeline,
    table: SymbolTable,
    leave_out: OnUnreadable = warn_left_out,
    speed: float = 1,
    starts_early: bool = False,
) -> Iterator[Piece]:
    """A sentence at a time, since a voice has learned from single ones. A pause at the start is a piece without words.

    With `starts_early`, a long first sentence is cut at a comma, so that the speech begins sooner.
    """
    last, pause = Piece("", "", [], []), Pause(0)
    for block in pipeline.blocks(text):
        if isinstance(block, Pause):
            if pause.then(block).seconds > pauses.LONGEST_SECONDS:  # a long silence comes in parts, to spare memory
                yield replace(last, pause=pause)
                last, pause = Piece("", "", [], []), Pause(0)
            pause = pause.then(block)
            continue
        pause = pause.then(pauses.PARAGRAPH)
        for spoken in _joined(
            _parts(block, pipeline, leave_out, round(_LONGEST_SPOKEN * min(1, speed))), SHORT_SYMBOLS
        ):
            for part in _cut_early(spoken) if starts_early and not last.words else [spoken]:
                if last.words or pause.is_stated:
                    yield replace(last, pause=pause)
                last = _encoded(part, table)
                pause = pauses.CLAUSE if re.search(r"[^.!?…\"”»]$", part.phonemes) else pauses.SENTENCE
    if last.words or pause.is_stated:
        yield replace(last, pause=pause if pause.is_stated else pauses.SENTENCE)


def _parts(sentences: Sequence[str], pipeline: Pipeline, leave_out: OnUnreadable, longest: int) -> Iterator[Utterance]:
    for sentence in sentences:
        for part in pipeline.speak(sentence, leave_out).pieces(longest):
            if len(part.phonemes) > MAX_SYMBOLS:  # a single word
                leave_out(part.text)
            elif part.phonemes:
                yield part


def _joined(parts: Iterable[Utterance], enough: int) -> Iterator[Utterance]:
    """A piece takes in the next part while it has under `enough` symbols."""
    piece = Utterance()
    for part in parts:
        is_full = len(piece.phonemes) >= enough and part.words
        if is_full or len(piece.phonemes) + len(part.phonemes) >= MAX_SYMBOLS:
            if piece.words:
                yield piece
            piece = Utterance()
        piece.extend(part)
    if piece.words:
        yield piece


def _cut_early(spoken: Utterance) -> list[Utterance]:
    if len(spoken.phonemes) > _LONG_OPENING:
        for word, start in enumerate(spoken.starts[1:], start=1):
            follows_comma = re.search("[,;:—]", spoken.phonemes[spoken.ends[word - 1] : start])
            if follows_comma and SHORT_SYMBOLS <= start <= len(spoken.phonemes) - SHORT_SYMBOLS:
                return list(spoken.cut_before([word]))
    return [spoken]


def _encoded(spoken: Utterance, table: SymbolTable) -> Piece:
    unknown = sorted({symbol for _, symbol in table.locate(spoken.phonemes)} - table.ids.keys())
    if unknown:
        warn(f"the symbol table has no {', '.join(map(repr, unknown))}, so the ids of {spoken.text!r:.60} lack it.")
    return Piece(**spoken.as_json(), ids=table.bounded_ids(spoken.phonemes))
