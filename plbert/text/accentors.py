"""The step before the G2P that restores what spelling leaves out: stress, the dots of ё, and vowel signs.

An accentor marks a sentence's words. Stress becomes an acute accent after its vowel. Only the G2P sees the marks.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec

import regex

from plbert.core.errors import InputError

ACUTE = "\u0301"
# Each accentor is named after its package, and comes with the extra of its language.
EXTRAS = {"silero-stress": "ru", "ukrainian-word-stress": "uk", "text2tashkeel": "ar"}
_LETTER = regex.compile(r"(\P{M})(\p{M}*)")

Marker = Callable[[str], str]


def installed_version(name: str) -> str:
    if name not in EXTRAS:
        raise InputError(f"A language file's accentor is one of {', '.join(EXTRAS)}, not {name!r}.")
    try:
        return version(name)
    except PackageNotFoundError:
        raise InputError(
            f"This language is pronounced rightly only with {name}, which needs the extra plbert[{EXTRAS[name]}]: "
            f"pip install '.[{EXTRAS[name]}]' in the checkout, or pip install {name}."
        ) from None


def is_installed(name: str) -> bool:
    return find_spec(name.replace("-", "_")) is not None


class Accentor:
    def __init__(self, name: str, stresses: Sequence[str]) -> None:
        """`stresses` are marked words that go before the package's own. Loading takes seconds, so it is done here."""
        self._mark = _marker(name)
        self._known = {word.replace(ACUTE, ""): word for word in stresses}

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        """A sentence's words and punctuation, with marks. Those that the writer put in win."""
        bare = [regex.sub(r"[\u0301\u064b-\u0652]", "", token) for token in tokens]
        guesses = self._mark(" ".join(bare)).split()
        if len(guesses) != len(tokens):
            guesses = [self._mark(token) for token in bare]
        guesses = [self._known.get(word.lower(), guess) for word, guess in zip(bare, guesses, strict=True)]
        return [_with_writers_marks(token, guess) for token, guess in zip(tokens, guesses, strict=True)]


def _with_writers_marks(written: str, guess: str) -> str:
    if ACUTE in written or "ё" in written.lower().rpartition("-")[2]:
        return written
    written_letters, guessed_letters = _LETTER.findall(written), _LETTER.findall(unicodedata.normalize("NFC", guess))
    if len(written_letters) != len(guessed_letters):
        return written
    pairs = zip(written_letters, guessed_letters, strict=True)
    return "".join("".join(letter if letter[1] else guessed) for letter, guessed in pairs)


@cache
def _marker(name: str) -> Marker:
    return {"silero-stress": _russian, "ukrainian-word-stress": _ukrainian, "text2tashkeel": _arabic}[name]()


def _russian() -> Marker:
    import torch

    threads = torch.get_num_threads()
    from silero_stress import load_accentor

    # The package would leave the whole process with one thread, and with gradients turned off.
    with torch.no_grad():
        accentor = load_accentor()
    torch.set_num_threads(threads)

    @torch.no_grad()
    def mark(text: str) -> str:
        return regex.sub(r"\+([аеёиоуыэюяАЕЁИОУЫЭЮЯ])", rf"\1{ACUTE}", accentor(text))

    return mark


def _ukrainian() -> Marker:
    from ukrainian_word_stress import Stressifier

    stressify = Stressifier(ACUTE, on_ambiguity="first", disambiguation="dictionary")
    # A word that may be stressed in two ways has both marks, and keeps the last.
    return lambda text: regex.sub(rf"{ACUTE}(?=[\w'’]*{ACUTE})", "", stressify(text))


def _arabic() -> Marker:
    from text2tashkeel import Diacritizer

    return Diacritizer("rawi-v2-int8").diacritize  # three times as fast as its default
