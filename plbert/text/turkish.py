"""Turkish by the package `turkce-vurgu`, which knows where words are stressed."""

import re
import unicodedata

from turkce_vurgu import g2p

_OWN_LETTERS = "çğıöşüâîûÇĞİÖŞÜÂÎÛ"
# The package puts the stress mark before the syllable, and StyleTTS2 before the vowel.
_ONSET = re.compile("ˈ([^aeiɯoøuy ]+)")


class Reader:
    def __call__(self, text: str) -> str:
        plain = "".join(c if c in _OWN_LETTERS else unicodedata.normalize("NFD", c)[0] for c in text)
        if any(c.isalpha() and not c.isascii() and c not in _OWN_LETTERS for c in plain):
            return ""  # the package would silently skip the letter
        return _ONSET.sub(r"\1ˈ", g2p(plain, vurgu=True))

    def recover(self) -> bool:
        return False
