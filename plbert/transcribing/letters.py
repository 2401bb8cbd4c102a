"""Counts the letters that a listener got wrong. Capitals and punctuation don't count."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

# Stress marks, apostrophes and the optional vowel points of Hebrew and Arabic, which Whisper doesn't write.
_UNWRITTEN = regex.compile("[\u0301+'’\u0591-\u05c7\u064b-\u0652]")


def letters_of(text: str) -> str:
    plain = unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("ё", "е")
    return " ".join(regex.findall(r"\w+", _UNWRITTEN.sub("", plain)))


def wrong_letters(sentences: Sequence[str], heard: str) -> np.ndarray:
    """For each of the sentences that were heard in a row, its wrong letters and all its letters: [sentences, 2].

    A sentence has no more wrong letters than letters, even where the listener runs on.
    """
    written = [letters_of(sentence) for sentence in sentences]
    lengths = np.array([len(letters) for letters in written])
    edits = Levenshtein.editops(" ".join(written), letters_of(heard))
    sentence_of_edit = np.searchsorted(np.cumsum(lengths + 1), [edit.src_pos for edit in edits], "right")
    wrong = np.bincount(sentence_of_edit, minlength=len(sentences))
    return np.column_stack([np.minimum(wrong, lengths), lengths])
