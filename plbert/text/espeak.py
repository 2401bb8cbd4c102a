"""espeak-ng, through `phonemizer`'s binding. Some rare letters corrupt its later output, and that is detected."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import regex

from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError
from plbert.core.files import shipped
from plbert.text.language import base_language

_LANGUAGE_SWITCH = re.compile(r"\([a-zA-Z0-9-]+\)")
TIE, APART = "\u0361", "\u034f"
_CANARY = "24 o"
# Unicode's normal form puts a vowel point before the marks of its consonant, where espeak-ng doesn't look for them.
_VOWEL_FIRST = regex.compile("([\u05b0-\u05bb\u064b-\u0650]{1,2})([\u05bc\u05c1\u05c2\u0651]{1,2})")
_JOINED_CONJUNCT = regex.compile(r"(?<=[\u094d\u09cd\u0dca])\u200d|\u200d(?=\u0dca)")
_MAY_DIFFER = re.compile("[\u05bc\u05c1\u05c2\u0651\u200d]")


class Espeak:
    def __init__(self, voice: str, ties: Sequence[str] = (), keeps_hyphens: bool = False) -> None:
        """`ties` are pairs of letters. TIE is put inside a pair that is one phoneme, and APART inside any other."""
        self._voice = voice
        self._keeps_hyphens = keeps_hyphens
        between_letters = [f"(?<={first})_?(?={second})" for first, second in map(tuple, ties)]
        self._pairs = re.compile("|".join(between_letters)) if ties else None
        self._library = _open_library()
        self._library.set_voice(voice)
        self._healthy = self._library.text_to_phonemes(_CANARY)
        self._harmless: set[str] = set()
        self._suspects: set[str] = set()

    def __call__(self, text: str) -> str:
        phonemes: str = self._library.text_to_phonemes(text)  # with _ between the phonemes
        if self._pairs:
            phonemes = self._pairs.sub(lambda between: APART if between[0] else TIE, phonemes)
        phonemes = phonemes.replace("_", "")
        if "(" in phonemes or not self._harmless.issuperset(text):
            self._suspects.update(text)
            phonemes = _LANGUAGE_SWITCH.sub("", phonemes)
        # A hyphen marks an unstressed syllable in some voices: no sound, and StyleTTS2 drops it too.
        return phonemes if self._keeps_hyphens else phonemes.replace("-", "")

    def switches_language(self, word: str) -> bool:
        switches = bool(_LANGUAGE_SWITCH.search(self._library.text_to_phonemes(word)))
        self._suspects.update(word)
        self.recover()
        return switches

    def recover(self) -> bool:
        """Whether the output since the last call was corrupt. If so, the voice is reloaded, which mends it.

        Loading the library again would mend it too, but leaks memory.
        """
        if not self._suspects:  # only a character not met before, or a change of language, can do it
            return False
        suspects, self._suspects = self._suspects, set()
        if self._library.text_to_phonemes(_CANARY) == self._healthy:
            self._harmless |= suspects
            return False
        self._library.set_voice(self._voice)
        return True


def as_espeak_expects(text: str) -> str:
    return _JOINED_CONJUNCT.sub("", _VOWEL_FIRST.sub(r"\2\1", text)) if _MAY_DIFFER.search(text) else text


def notation_of(voice: str) -> dict[str, str]:
    """The voice's own names for phonemes, each with its IPA."""
    table = read_yaml(shipped("espeak.yaml"))
    return dict(table["all"] | table.get(base_language(voice), {}))


@cache
def installed() -> tuple[str, dict[str, str]]:
    """espeak-ng's version, and each voice with the name of its language."""
    library = _open_library()
    voices = [voice for voice in library.available_voices() if not voice.identifier.startswith("mb")]
    return ".".join(map(str, library.version)), {voice.language: voice.name.strip() for voice in reversed(voices)}


def _open_library() -> Any:
    from phonemizer.backend.espeak.wrapper import EspeakWrapper  # slow, and not needed to train

    class OwnWrapper(EspeakWrapper):
        """A wrapper that keeps its library when `import kokoro` points phonemizer at misaki's espeak-ng."""

        _ESPEAK_LIBRARY = _ESPEAK_DATA_PATH = None

    if "PHONEMIZER_ESPEAK_LIBRARY" not in os.environ:
        OwnWrapper._ESPEAK_LIBRARY = _installed_library()
    try:
        return OwnWrapper()
    except RuntimeError as error:
        if EspeakWrapper._ESPEAK_LIBRARY:  # the only one there is
            return EspeakWrapper()
        raise InputError(
            f"espeak-ng is not installed or can't be loaded ({error}). Install it: `sudo apt-get install espeak-ng`, "
            "`brew install espeak-ng`, or its installer on Windows. "
            "If it is in an unusual place, set PHONEMIZER_ESPEAK_LIBRARY to its library."
        ) from None


def _installed_library() -> Any:
    """The path of the library that belongs to the espeak-ng program, or None.

    Asked for the library by name, the system would return any copy that another package has loaded, such as
    kokoro-onnx's, and that copy ends the process when it can't find its data.
    """
    program = shutil.which("espeak-ng")
    prefixes = [
        *(Path(program).resolve().parents[:2] if program else ()),
        *map(Path, (sys.prefix, "/usr/local", "/usr")),
    ]
    folders = (f"lib/{sysconfig.get_config_var('MULTIARCH')}", "lib64", "lib")
    patterns = [*(f"{folder}/libespeak-ng.so*" for folder in folders), "lib/libespeak-ng*.dylib", "libespeak-ng.dll"]
    libraries = (library for prefix in prefixes for pattern in patterns for library in sorted(prefix.glob(pattern)))
    return next(map(str, libraries), None)
