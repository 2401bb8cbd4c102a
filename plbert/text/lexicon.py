"""Pronunciation lexicons: `word phones`, `word = respelling`, CSV, CMUdict, MFA, ipa-dict and WikiPron."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import regex

from plbert.core.console import warn
from plbert.core.decoding import plain_suffix
from plbert.core.errors import InputError
from plbert.core.tables import Table
from plbert.maps.symbols import PUNCTUATION
from plbert.text.align import VOWELS
from plbert.text.characters import BRACKETS, canonical, has_inner_capital
from plbert.text.phones import from_arpabet

_WORD_HEADINGS = ("word", "words", "grapheme", "spelling")
_PHONE_HEADINGS = ("phonemes", "phones", "pronunciation", "ipa", "transcription")
_PROBABILITIES = re.compile(r"^(?:\d+(?:\.\d+)?(?:e-\d+)?\s+)+")  # MFA's
_FIRST_VARIANT = re.compile(r"/([^/]+)/.*|\[([^]]+)\].*")  # ipa-dict's
# Three letters in a row that are not all vowels: a word, or a whole word's phonemes, and not one phone.
_SEVERAL_PHONES = regex.compile(rf"^(?![/[]).*(?![{VOWELS}]{{3}})[\p{{Lu}}\p{{Ll}}]{{3}}")
_RESPELLING = re.compile(r"([^=\t]+?)\s*(=[^=]*)")
_FEW_ENTRIES = 20
# Ties and syllable breaks are notation, not sounds.
_NOTATION = str.maketrans({"\u0361": None, "\u035c": None, "‿": None, ".": None})


def read_lexicon(
    path: Path,
    words_of: Callable[[str], list[str]],
    fold: Callable[[str], str],
    joiner: str,
    respell: Callable[[str, str], str],
) -> dict[str, str]:
    """`words_of` gives an entry's words as the pipeline will see them, or none if it never will.

    `respell` gives the phonemes of an entry `word = value`.
    Spaces may separate the phones, and `|` separates spoken words. The first entry of a word wins. An entry is folded
    to lower case, unless its capitals tell it apart: inner ones, as in "US", or any if it is also there without them.
    """
    entries: dict[str, str] = {}
    unusable = []
    for line, written, phones in _entries(path, joiner):
        try:
            sounds = respell(written, phones[1:].strip()) if phones.startswith("=") else _sounds(phones, joiner)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        if not sounds:
            raise InputError(f"{path}, line {line}: expected a word and its phonemes, found only {written!r}.")
        if re.search("[ˈˌː]", written):
            raise InputError(f"{path}, line {line}: {written!r:.60} is phonemes. Put the written word first.")
        if re.search("[,;/~]", sounds) and not joiner:
            raise InputError(f"{path}, line {line}: {phones!r:.60} is more than one pronunciation. Keep one of them.")
        words = words_of(canonical(re.sub(r"\(\d+\)$", "", written)))
        is_phrase = len(words) > 1 and len(words) != len(sounds.split())
        if not words or is_phrase or any(word in PUNCTUATION + BRACKETS for word in words):
            unusable.append(f"line {line}: {written!r}")
        else:  # CMUdict writes every word in capitals
            entries.setdefault(fold(" ".join(words)) if words[1:] or from_arpabet(phones.split()) else words[0], sounds)
    why = "An entry holds no punctuation, and a phrase has | between its words' phonemes. Name CSV .csv."
    if not entries:
        raise InputError(f"The lexicon {path} has no usable entry ({''.join(unusable[:1]) or 'it is empty'}). {why}")
    if unusable:
        warn(f"{len(unusable):,} entries of {path} are left out: {', '.join(unusable[:5])}. {why}")
    if sum(map(has_inner_capital, entries)) > max(_FEW_ENTRIES, len(entries) / 2):
        warn(f"most words of {path} are in capitals, and apply only where the text has them in capitals.")
    return {
        word if has_inner_capital(word) or fold(word) in entries else fold(word): sounds
        for word, sounds in entries.items()
    }


def _entries(path: Path, joiner: str) -> Iterator[tuple[int, str, str]]:
    table = Table(path, separators="\t;," if plain_suffix(path) == ".csv" else "\t", comments=("#", ";;;"))
    header = table.find_header(_WORD_HEADINGS, _PHONE_HEADINGS)
    if header:
        word, phones = (next(name for name in names if name in header) for names in (_WORD_HEADINGS, _PHONE_HEADINGS))
        for row in table.rows():
            named = dict(zip(header, row.cells, strict=False))
            yield row.line, named.get(word, ""), named.get(phones, "")
        return
    # Only CSV has a fixed number of columns: MFA gives some words probabilities, and others none.
    for row in table.rows() if table.separator in (",", ";") else table.all_rows():
        line = "\t".join(row.cells).partition(" #")[0].strip()
        respelling = _RESPELLING.fullmatch(line)
        if respelling:
            yield row.line, respelling[1], respelling[2]
            continue
        written, _, phones = line.partition("\t" if "\t" in line else " ")
        phones = _PROBABILITIES.sub("", phones.strip())
        if "\t" in phones:
            raise InputError(
                f"{path}, line {row.line}: which of {row.cells[1:]!r:.80} are the phonemes? "
                "Add a header that has 'word' and 'phonemes'."
            )
        if "\t" not in line and " " in phones and not joiner and "|" not in phones and _SEVERAL_PHONES.search(phones):
            raise InputError(f"{path}, line {row.line}: where do the words of {line!r:.80} end? Put a tab there.")
        yield row.line, written, phones


def _sounds(phones: str, joiner: str) -> str:
    variant = _FIRST_VARIANT.fullmatch(phones)
    if variant:
        words = [[word] for word in (variant[1] or variant[2]).split()]
    else:
        words = [word.split() for word in phones.split("|")]
    if joiner:  # the symbol table has these phones as they are
        return " ".join(map(joiner.join, words)).strip()
    return " ".join(from_arpabet(word) or "".join(word).translate(_NOTATION) for word in words).strip()
