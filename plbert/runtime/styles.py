"""A style is 256 numbers that say who speaks. Kokoro's files, which it calls voices, have one for each length."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from plbert.config import MAX_SYMBOLS
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.core.files import PathLike, shipped
from plbert.core.hub import KOKORO_GRAPH, download
from plbert.runtime.kokoro import STYLE_SIZE
from plbert.runtime.weights import read_tensors
from plbert.text.language import base_language

BUILT_IN = "ljspeech"  # fitted to the public-domain LJ Speech recordings by tools/fit_style.py
_BY_LANGUAGE = {"en": "af_heart", "en-gb": "bf_emma", "es": "ef_dora", "fr": "ff_siwis", "hi": "hf_alpha"}
_BY_LANGUAGE |= {"it": "if_sara", "ja": "jf_alpha", "pt": "pf_dora", "zh": "zf_xiaobei"}
_LANGUAGE_LETTER = re.compile("[abefhijpz][fm]?_")
_OTHER_LANGUAGES_LETTER = "e"  # Spanish, for which Kokoro's programs need nothing but espeak-ng

Styles = Mapping[str, np.ndarray]  # each is [510, 256]; the first is the default


def choose_style(own: Styles, asked: PathLike | None, language: str, is_tuned: bool) -> tuple[str, np.ndarray]:
    """A style's name and its vectors. A voice that has learned from recordings no longer suits Kokoro's styles."""
    for name, vectors in own.items():
        if not asked or str(asked) in (name, without_language_letter(name)):
            return name, vectors
    if asked:
        if own and is_tuned and not Path(asked).is_file():
            raise InputError(f"This voice has no style {asked}. --style takes {', '.join(own)}, or a file.")
        return str(asked), read_style(asked)
    if is_tuned:
        raise InputError(
            "This voice is fine-tuned, so it needs its own style, and a stock one would not sound like its speaker. "
            "Make one with scripts/extract_voicepack.py of semidark/kikiri-tts, and give the file as --style."
        )
    return default_style(language)


def default_style(language: str) -> tuple[str, np.ndarray]:
    """Kokoro's own for a language that it was trained on, if the Hub has it, or else the built-in one."""
    name = kokoros_own_style(language) or BUILT_IN
    try:
        return name, read_style(name)
    except InputError:
        tell(f"Kokoro's style {name} can't be downloaded now, so the built-in style {BUILT_IN} is used.")
        return BUILT_IN, read_style(BUILT_IN)


def with_language_letter(name: str, language: str) -> str:
    """Kokoro's own programs take the first letter of a style's name as its language, and fail on an unknown one."""
    if _LANGUAGE_LETTER.match(name):
        return name
    return f"{(kokoros_own_style(language) or _OTHER_LANGUAGES_LETTER)[0]}_{name}"


def without_language_letter(name: str) -> str:
    letter = _LANGUAGE_LETTER.match(name)
    return name[letter.end() :] if letter else name


def read_style(style: PathLike) -> np.ndarray:
    """A file, the built-in style, or one of Kokoro's by name. Returns a row for each length: [510, 256]."""
    path = Path(style)
    try:
        if not path.is_file() and str(style) == BUILT_IN:
            vectors = np.loadtxt(shipped(f"{BUILT_IN}_style.txt"))
        else:
            if not path.is_file() and re.fullmatch(r"\w+", str(style)):
                path = download(KOKORO_GRAPH, [f"voices/{style}.bin"]) / "voices" / f"{style}.bin"
            vectors = np.fromfile(path, "f4") if path.suffix == ".bin" else read_tensors(path)()
        vectors = for_every_length(vectors)
    except Exception as error:  # a missing, cut-off or foreign file fails in many ways
        raise InputError(
            f"Can't get the style {style} ({type(error).__name__}). --style takes {BUILT_IN}, a name in voices/ of "
            f"{KOKORO_GRAPH} on the Hub, or a .pt or .bin file with 1 or {MAX_SYMBOLS} rows of {STYLE_SIZE} numbers."
        ) from error
    if not np.isfinite(vectors).all():
        raise InputError(f"The style {style} holds NaN or infinity. Make it again, from an earlier checkpoint.")
    return vectors


def for_every_length(vectors: np.ndarray) -> np.ndarray:
    return np.broadcast_to(vectors.reshape(-1, STYLE_SIZE), (MAX_SYMBOLS, STYLE_SIZE)).astype(np.float32)


def style_for(vectors: np.ndarray, tokens: int) -> np.ndarray:
    """The row for an utterance of so many tokens, with id 0 at both ends counted: [1, 256]."""
    return vectors[max(0, tokens - 3)][None]


def kokoros_own_style(language: str) -> str | None:
    return _BY_LANGUAGE.get(language) or _BY_LANGUAGE.get(base_language(language))
