"""Japanese: Open JTalk finds the words and reads them. ↑ and ↓ follow the mora after which the pitch rises or falls."""

import re
from collections.abc import Iterator
from itertools import islice

import pyopenjtalk

from plbert.text.g2p import Segmenter, Words

_IPA = {
    **{"u": "ɯ", "N": "ɴ", "cl": "ʔ", "g": "ɡ", "r": "ɾ", "f": "ɸ", "y": "j", "sh": "ɕ", "ch": "tɕ", "j": "dʑ"},
    **{"ny": "ɲ", "hy": "ç", "gy": "ɡʲ", "ry": "ɾʲ", "fy": "ɸʲ", "kw": "kʷ", "gw": "ɡʷ"},
    **{f"{consonant}y": f"{consonant}ʲ" for consonant in "kmbptd"},
}
_ENDS_MORA = {*"aiueo", "N", "cl"}
# Of a full-context label: the phone, its mora's distance from the accent, and its place from both ends of the phrase.
_LABEL = re.compile(r"-(\w+)\+.*?/A:(-?\d+)\+(\d+)\+(\d+)")
_LONGEST_RUN = 400  # characters; the analyser's buffers are fixed


class Reader(Segmenter):
    def words(self, text: str) -> Words | None:
        if not any(map(str.isalnum, text)):
            return []
        if len(text) > _LONGEST_RUN:
            return None
        features = pyopenjtalk.run_frontend(text)
        if any(not word["mora_size"] and word["string"].isalnum() for word in features):
            return None
        moras = list(_moras(pyopenjtalk.make_label(features)))
        if len(moras) != sum(word["mora_size"] for word in features):
            return None
        stream = iter(moras)
        return [(word["string"], "".join(islice(stream, word["mora_size"]))) for word in features if word["mora_size"]]


def _moras(labels: list[str]) -> Iterator[str]:
    sounds = ""
    for match in filter(None, map(_LABEL.search, labels)):
        phone, (from_accent, from_start, from_end) = match[1], map(int, match.groups()[1:])
        phone = phone.lower() if phone in "AIUEO" else phone  # capitals are whispered vowels
        sounds += _IPA.get(phone, phone)
        if phone in _ENDS_MORA:
            yield sounds + ("" if from_end == 1 else "↓" if from_accent == 0 else "↑" if from_start == 1 else "")
            sounds = ""
