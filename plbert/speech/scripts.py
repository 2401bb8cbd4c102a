"""A transcript as the aligner takes it: phonemes, cut into words and phones."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from plbert.core.errors import InputError
from plbert.maps.symbols import JOINER
from plbert.text.garbled import is_garbled
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.utterance import Utterance

_ONLY_IN_PHONEMES = re.compile("[ˈ↓↘]")
_NOT_SOUNDS = "ˈˌ↓↑→↗↘0123456789˥˦˧˨˩ "
# Transcripts note sounds and speakers in these ways. `[word](/phonemes/)` is no such note.
_TAG = re.compile(r"\[[^][]*\](?!\()|<[^<>]*>|\{[^{}]*\}|♪")
_LABEL_OR_ASIDE = re.compile(r"^[^\W\d]\w*(?: \w+)?: |(?<!\])\([^()]*\)")
_LEAST_LETTERS_TO_TELL_A_LANGUAGE = 1000
# Programs that name a language confuse these.
_ALIKE = ("no nb nn da", "hr bs sr", "ms id", "hi ur", "zh cmn yue", "es gl an", "tr az", "bn as", "xh zu", "fil tl")


class Phone(NamedTuple):
    label: str  # a letter with the marks that modify it, without stress or tone
    offset: int  # of that letter in the utterance's phonemes

    @property
    def unit(self) -> str:
        """Phones that differ only in length or in a stress digit share their states in the aligner."""
        return self.label.rstrip("ː012") or self.label


@dataclass(frozen=True)
class Script:
    text: str
    phonemes: str
    words: list[str]
    phones: list[list[Phone]]  # of each word


def spoken(text: str, pipeline: Pipeline) -> Utterance:
    """A finished TTS list holds phonemes, which are taken as they are."""
    return pipeline.adopt(None, text) if _ONLY_IN_PHONEMES.search(text) else pipeline.line(text)


def scripts_of(text: str, pipeline: Pipeline) -> list[Script]:
    """The ways to read a transcript, the shortest first. Only the audio can tell whether "(coughs)" is spoken."""
    if is_garbled(text, pipeline.spec.language):
        raise UnspeakableError("it was saved in another encoding than the other texts", text)
    without_tags = _TAG.sub(" ", text)
    readings = (_LABEL_OR_ASIDE.sub(" ", without_tags.strip()), without_tags, text)
    shortest, *with_notes = dict.fromkeys(" ".join(words.split()) for words in readings)
    scripts = [_script(shortest, pipeline)]
    for reading in with_notes:
        with suppress(UnspeakableError):  # as `<noise>` is
            scripts.append(_script(reading, pipeline))
    return [script for script in scripts if script.words]


def check_language(texts: Sequence[str], language: str) -> None:
    """The aligner learns what letters sound like in the recordings, so it would align another language too."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    sample = " ".join(texts[:: max(1, len(texts) // 200)]).lower()
    if len(sample) < _LEAST_LETTERS_TO_TELL_A_LANGUAGE or _ONLY_IN_PHONEMES.search(sample):
        return
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)  # the package's shared one would keep 76 MB for good
    ranked = [code for code, _ in identifier.rank(sample)]
    if base_language(language) in ranked and not are_alike(ranked[0], base_language(language)):
        raise InputError(
            f"The transcripts look like the language {ranked[0]!r}, and they would be read as {language!r}. "
            "Give the right --lang, or a --run in their language."
        )


def are_alike(first: str, second: str) -> bool:
    return first == second or any({first, second} <= set(group.split()) for group in _ALIKE)


def _script(text: str, pipeline: Pipeline) -> Script:
    utterance = spoken(text, pipeline)
    words, phones = [], []
    for word, start, end in zip(utterance.words, utterance.starts, utterance.ends, strict=True):
        word_phones = _phones(utterance.phonemes[start:end], start, pipeline.spec.long_phones)
        if word_phones:
            words.append(word)
            phones.append(word_phones)
    return Script(text, utterance.phonemes, words, phones)


def _phones(sounds: str, start: int, long_phones: bool) -> list[Phone]:
    if long_phones:
        return [Phone(match[0], start + match.start()) for match in re.finditer(f"[^ {JOINER}]+", sounds)]
    phones: list[Phone] = []
    for offset, symbol in enumerate(sounds, start):
        if symbol in _NOT_SOUNDS:
            continue
        if phones and unicodedata.category(symbol) in ("Lm", "Mn", "Sk"):
            phones[-1] = phones[-1]._replace(label=phones[-1].label + symbol)
        else:
            phones.append(Phone(symbol, offset))
    return phones
