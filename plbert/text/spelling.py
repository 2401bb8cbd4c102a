"""Respells phonemes for another symbol table: Kokoro's own conventions, and near sounds for those that it lacks."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from plbert.config import Settings
from plbert.core.decoding import read_yaml
from plbert.core.files import shipped
from plbert.maps.symbols import PUNCTUATION, SymbolTable, placeholder
from plbert.text.espeak import APART, TIE
from plbert.text.language import base_language
from plbert.text.utterance import Utterance

KOKORO = "kokoro"
NO_PLACE = -1
BOUNDARY = "\n"  # stands for an id 0 between two utterances
_MAX_KNOWN_WORDS = 200_000
_OPENING = "¡¿«“"


class Spelling(Settings):
    sounds: tuple[tuple[str, str], ...] = ()  # patterns within a word, with replacements; the first match counts
    near: dict[str, str] = {}  # what stands in for each sound that the table lacks
    tight_marks: bool = False  # punctuation stands against its word, not between spaces
    ties: tuple[str, ...] = ()  # pairs of letters that become one symbol only where espeak-ng has them as one phoneme

    def __bool__(self) -> bool:
        return bool(self.sounds or self.near or self.tight_marks)

    def respell(self, phonemes: str) -> tuple[str, np.ndarray]:
        """Returns the respelled text, and the new position of each old character and of the end.

        Characters that were replaced together share the position where their replacement starts.
        """
        if len(known := self._known_words) > _MAX_KNOWN_WORDS:
            known.clear()
        words, sizes = zip(*[known.get(word) or self._respell_word(word) for word in phonemes.split(" ")], strict=True)
        text = " ".join(words)
        places = np.frombuffer(b"\0" + b"\1".join(sizes), np.uint8).cumsum(dtype=np.int64)
        if self.tight_marks and (spaces := places[_spaces_at_marks(phonemes)].tolist()):
            text = "".join(text[start + 1 : end] for start, end in pairwise([-1, *spaces, len(text)]))
            places -= np.searchsorted(spaces, places)
        return text, places

    def _respell_word(self, word: str) -> tuple[str, bytes]:
        """The respelled word, and the number of characters that each old character became."""
        sizes = bytearray(b"\1" * len(word))

        def replace(match: re.Match[str]) -> str:
            kind = str(match.lastgroup)
            new = self.near[match[0]] if kind == "near" else self.sounds[int(kind[1:])][1]
            sizes[match.start() : match.end()] = bytes([len(new)]).rjust(len(match[0]), b"\0")
            return new

        respelled = self._known_words[word] = self._pattern.sub(replace, word), bytes(sizes)
        return respelled

    def __call__(self, spoken: Utterance) -> Utterance:
        phonemes, places = self.respell(spoken.phonemes)
        spans = zip(spoken.words, places[spoken.starts].tolist(), places[spoken.ends].tolist(), strict=True)
        result = Utterance(spoken.text, phonemes)
        for word, start, end in spans:
            if start < end:
                result.words.append(word)
                result.starts.append(start)
                result.ends.append(end)
        return result

    def translate(self, symbols: Sequence[str], table: SymbolTable) -> tuple[np.ndarray, np.ndarray]:
        """The ids in `table`, and the place among them of each of `symbols`. Both count an id 0 at each end.

        A symbol that the spelling leaves out shares the next one's place. One that the table lacks has NO_PLACE.
        """
        text, places = self.respell("".join(symbols)) if self else (symbols, np.arange(len(symbols) + 1))
        ids = np.pad(np.fromiter(map((table.ids | {BOUNDARY: 0}).get, text, repeat(NO_PLACE)), np.int64), 1)
        at = np.pad(places + 1, (1, 0))
        return ids[ids >= 0], np.where(ids[at] >= 0, np.cumsum(ids >= 0)[at] - 1, NO_PLACE)

    def lacking(self, phonemes: str) -> list[str]:
        """The sounds of the text that the table lacks, and that a near sound replaces."""
        return [match[0] for match in self._pattern.finditer(phonemes) if match.lastgroup == "near"]

    @cached_property
    def _known_words(self) -> dict[str, tuple[str, bytes]]:
        """A cache of respelled words. It must be fast, since a GPU waits while a teacher's batch is respelled."""
        return {}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        patterns = [f"(?P<_{index}>{pattern})" for index, (pattern, _) in enumerate(self.sounds)]
        return re.compile("|".join([*patterns, f"(?P<near>{'|'.join(map(re.escape, self.near)) or '(?!)'})"]))


@cache
def kokoro_table() -> SymbolTable:
    listed = _shipped()[KOKORO]
    by_id = {start + step: symbol for start, run in listed["symbols"].items() for step, symbol in enumerate(run)}
    return SymbolTable(tuple(by_id.get(index, placeholder(index)) for index in range(listed["size"])))


def is_kokoros(table: SymbolTable) -> bool:
    """Whether this is Kokoro's symbol table, perhaps with other sounds in its unused slots."""
    theirs = kokoro_table().symbols
    return len(table) >= len(theirs) and all(
        symbol in (table.symbols[index], placeholder(index)) for index, symbol in enumerate(theirs) if index
    )


def _near_sounds(table: SymbolTable) -> dict[str, str]:
    """For sounds that the table lacks, what stands in for them."""
    if table.has_long_phones:
        return {}
    stand_ins = {
        sound: next((near for near in nearest if all(table.ids.get(symbol) for symbol in near)), None)
        for sound, nearest in _shipped()["near"].items()
        if sound not in table.ids
    }
    return {sound: near for sound, near in stand_ins.items() if near is not None}


def spelling_for(table: SymbolTable, language: str) -> Spelling:
    """What turns espeak-ng's phonemes, as StyleTTS2 writes them, into those of `table`."""
    sounds: list[tuple[str, str]] = []
    kokoro = is_kokoros(table)
    if kokoro:
        voice, base = language.lower(), base_language(language)
        accent = "en-us" if voice.startswith("en-us") else "en-gb" if base == "en" else voice
        for name in dict.fromkeys([accent, base, "all"]):
            for names, rules in _shipped()[KOKORO]["spelling"].items():
                sounds += rules.items() if name in names.split() else ()
    ties = _shipped()[KOKORO]["ties"] if kokoro and base_language(language) != "en" else {}
    tied = [(TIE.join(pair), symbol) for pair, symbol in ties.items()]
    sounds = [*tied, *sounds, (f"[{TIE}{APART}]", "")] if ties else sounds
    return Spelling(sounds=tuple(sounds), near=_near_sounds(table), tight_marks=kokoro, ties=tuple(ties))


def spelling_between(ours: SymbolTable, theirs: SymbolTable, language: str) -> Spelling:
    """The spelling that converts phonemes from the symbol table `ours` to another."""
    if ours.has_long_phones or is_kokoros(ours):
        return Spelling()
    return spelling_for(theirs, language)


def _spaces_at_marks(phonemes: str) -> list[int]:
    """The spaces that Kokoro's spelling drops: after opening punctuation, and before all other punctuation."""
    in_quotes, spaces = False, set()
    for mark in re.finditer(f"[{PUNCTUATION}{BOUNDARY}]", phonemes):
        in_quotes = mark[0] != BOUNDARY and in_quotes != (mark[0] == '"')
        opens = in_quotes if mark[0] == '"' else mark[0] in _OPENING
        at = mark.end() if opens else mark.start() - 1
        if mark[0] != BOUNDARY and at >= 0 and phonemes[at : at + 1] == " ":
            spaces.add(at)
    return sorted(spaces)


@cache
def _shipped() -> dict[str, Any]:
    return read_yaml(shipped("spelling.yaml"))
