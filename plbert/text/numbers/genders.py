"""The gender of the noun that a number counts, by the longest ending that `configs/genders/` lists for it."""

from collections.abc import Mapping
from functools import cache

import regex

from plbert.core.errors import InputError
from plbert.core.files import shipped

GENDERS = ("masculine", "feminine", "neuter")
EITHER, NO_NOUN = "either", "none"  # a word such as an adjective, which the noun follows; any other word
WHOLE_WORD = "^"
_WORDS = regex.compile(r" (\p{L}[\p{L}\p{M}]*)(?:-(?:\p{L}+-)*(\p{Lu}\p{L}*))?(?: (\p{L}+))?(?: (\p{L}+))?")


class NounGenders:
    def __init__(self, name: str, known: Mapping[str, str]) -> None:
        """`known` has the genders of words that go before the list's."""
        self._by_ending = _endings(name) | {key_of(word): gender for word, gender in known.items()}
        self._has_capitals = name.startswith("de")

    def after(self, text: str, position: int) -> str | None:
        """The gender of the words at `position`, if they are a noun with any adjectives before it."""
        words = _WORDS.match(text, position)
        for word in filter(None, (words[2] or words[1], words[3], words[4]) if words else ()):
            if word[0].isupper() and not self._has_capitals:  # a name, or the start of something else
                return None
            kind = kind_of(word, self._by_ending)
            if kind != EITHER:
                return kind if kind in GENDERS else None
        return None


def key_of(word: str) -> str:
    """A word with a capital is another word than one without."""
    return WHOLE_WORD + word.lower() + "+" * word[0].isupper()


def kind_of(word: str, by_ending: dict[str, str]) -> str:
    key = key_of(word)
    return next((by_ending[key[start:]] for start in range(len(key) + 1) if key[start:] in by_ending), NO_NOUN)


@cache
def _endings(name: str) -> dict[str, str]:
    files = {file.stem: file for file in shipped("genders").iterdir()}
    if name not in files:
        raise InputError(f"The language file's `noun_genders` is one of {', '.join(sorted(files))}, not {name!r}.")
    rows = (line.split() for line in files[name].read_text("utf-8").splitlines() if not line.startswith("#"))
    return {ending: kind for kind, *endings in rows for ending in endings}
