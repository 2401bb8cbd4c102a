"""Mandarin: jieba finds the words and pypinyin reads them. Each tone is an arrow that StyleTTS2's table has."""

import unicodedata
from functools import cache

import rjieba
from pinyin_to_ipa import pinyin_to_ipa
from pypinyin import Style, lazy_pinyin

from plbert.text.espeak import Espeak
from plbert.text.g2p import Segmenter, Words

_TONES = {"1": "→", "2": "↗", "3": "↓", "4": "↘", "5": ""}
# Tone letters, and the mark on a diphthong's second half, which the table lacks and no word needs.
_LEFT_OUT = str.maketrans("", "", "˥˦˧˨˩\u032f")


class Reader(Segmenter):
    def __init__(self) -> None:
        self._english = Espeak("en-us")

    def words(self, text: str) -> Words | None:
        result = []
        for word in rjieba.cut(unicodedata.normalize("NFKC", text)):
            if any(map(str.isalnum, word)):
                is_latin = word.isascii() and word.isalpha()
                sounds = self._english(word).strip() if is_latin else _read(word)
                if not sounds:
                    return None
                result.append((word, sounds))
        return result


def _read(word: str) -> str | None:
    """Tones change within a word as they are spoken: 你好 is ni↗xau↓."""
    syllables = lazy_pinyin(word, Style.TONE3, errors="ignore", neutral_tone_with_five=True, tone_sandhi=True)
    try:
        return "".join(map(_syllable, syllables)) if len(syllables) == len(word) else None
    except ValueError:
        return None


@cache
def _syllable(pinyin: str) -> str:
    return "".join(pinyin_to_ipa(pinyin)[0]).translate(_LEFT_OUT) + _TONES[pinyin[-1]]
