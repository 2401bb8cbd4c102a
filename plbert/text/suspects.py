"""Signs that a G2P misread a word, and its agreement with a dictionary."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import regex
from rapidfuzz.distance import Levenshtein

from plbert.text.align import VOWELS
from plbert.text.espeak import Espeak
from plbert.text.pronouncer import Pronouncer

NO_VOWEL, OTHER_LANGUAGE, SPELLED_OUT = "no vowel", "read as another language", "spelled out"
_SYLLABLE = regex.compile(f"[{VOWELS}äãẽĩõũAEIOUWY\u0329]")
# Dictionaries and G2Ps differ in how finely they write the same sound.
_SAME_SOUND = str.maketrans("ɑɐæɛɪɔʊœʏʌɜɫɭɾɹʁʀcɟgβðɣɦʋ", "aaeeiouøyəəllrrrrkɡɡbdɡhv")
_TWO_SYMBOLS = ["tʃ", "dʒ", "ts", "dz", "tɕ", "dʑ", "ss", "aɪ", "aʊ", "eɪ", "oʊ", "əʊ", "ɔɪ"]
_ONE_SYMBOL_FOR_TWO = str.maketrans(dict(zip("ʧʤʦʣʨʥSIWAOQY", _TWO_SYMBOLS, strict=True)))


class Suspects:
    def __init__(self, pronounce: Pronouncer) -> None:
        self._pronounce = pronounce
        self._letter_name = cache(lambda letter: broad(pronounce.spec.spelling.respell(pronounce(letter))[0]))

    def reason(self, word: str, sounds: str) -> str | None:
        """Why `sounds` are probably not how the word is said."""
        if len(word) < 2 or not regex.search(r"\p{L}", word) or self._pronounce.look_up([word])[0]:
            return None
        if not _SYLLABLE.search(unicodedata.normalize("NFD", sounds)):
            return NO_VOWEL
        if self._is_spelled_out(word, broad(sounds)):
            return SPELLED_OUT
        g2p = self._pronounce.g2p
        return OTHER_LANGUAGE if isinstance(g2p, Espeak) and g2p.switches_language(word) else None

    def _is_spelled_out(self, word: str, sounds: str) -> bool:
        letters = regex.findall(r"[\p{Lu}\p{Ll}]|[\p{Hebrew}\p{Arabic}](?<=\p{L})", word)
        if len(sounds) < len(letters) + 2:
            return False
        names = "".join(map(self._letter_name, letters))
        self._pronounce.g2p.recover()
        return Levenshtein.distance(names, sounds) <= len(names) // 8


def broad(phonemes: str) -> str:
    """A broad transcription: without stress, length, spaces and diacritics, and with near sounds merged."""
    plain = unicodedata.normalize("NFD", phonemes).translate(_ONE_SYMBOL_FOR_TWO)
    return regex.sub(r"[\s\p{Lm}\p{M}\p{Sk}]", "", plain).translate(_SAME_SOUND)


def agreement(pairs: Iterable[tuple[str, str, int]]) -> tuple[float, float]:
    """The weighted shares of words and of phones on which the G2P and a dictionary agree, in broad transcription."""
    words = same = phones = wrong = 0
    for ours, theirs, weight in pairs:
        distance = Levenshtein.distance(broad(ours), broad(theirs))
        words, same = words + weight, same + weight * (not distance)
        phones, wrong = phones + weight * len(broad(theirs)), wrong + weight * distance
    return same / words, max(0.0, 1 - wrong / phones)
