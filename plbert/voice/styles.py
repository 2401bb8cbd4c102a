"""A style is 256 numbers that say who speaks. Kokoro's files, which it calls voices, have one for each length."""

import re
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from plbert.config import MAX_SYMBOLS
from plbert.core.console import say
from plbert.core.errors import InputError
from plbert.core.files import PathLike, shipped
from plbert.core.hub import KOKORO_GRAPH, download
from plbert.text.language import base_language
from plbert.voice.voice import Voice

STYLE_SIZE = 256
BUILT_IN = "ljspeech"  # fitted to the public-domain LJ Speech recordings by tools/fit_style.py
_BY_LANGUAGE = {"en": "af_heart", "en-gb": "bf_emma", "es": "ef_dora", "fr": "ff_siwis", "hi": "hf_alpha"}
_BY_LANGUAGE |= {"it": "if_sara", "ja": "jf_alpha", "pt": "pf_dora", "zh": "zf_xiaobei"}


def choose_style(voice: Voice, asked: PathLike | None, language: str, is_tuned: bool) -> tuple[str, Tensor]:
    """A style's name and its vectors. A voice that has learned from recordings no longer suits Kokoro's styles."""
    if asked and str(asked) in voice.styles:
        return str(asked), voice.styles[str(asked)]
    if asked:
        if voice.styles and not Path(asked).is_file():
            raise InputError(f"This voice has no style {asked}. --style takes {', '.join(voice.styles)}, or a file.")
        return str(asked), read_style(asked)
    if voice.styles:
        return next(iter(voice.styles.items()))
    if is_tuned:
        raise InputError(
            f"{voice.path} is fine-tuned, so it needs its own style, and a stock one would not sound like its speaker. "
            "Make one with scripts/extract_voicepack.py of semidark/kikiri-tts, and give the file as --style."
        )
    return default_style(language)


def default_style(language: str) -> tuple[str, Tensor]:
    """Kokoro's own for a language that it was trained on, if the Hub has it, or else the built-in one."""
    name = _BY_LANGUAGE.get(language) or _BY_LANGUAGE.get(base_language(language), BUILT_IN)
    try:
        return name, read_style(name)
    except InputError:
        say(f"Kokoro's style {name} can't be downloaded now, so the built-in style {BUILT_IN} is used.")
        return BUILT_IN, read_style(BUILT_IN)


def read_style(style: PathLike) -> Tensor:
    """A file, the built-in style, or one of Kokoro's by name. Returns a row for each length: [510, 256]."""
    path = Path(style)
    try:
        if not path.is_file() and str(style) == BUILT_IN:
            vectors = torch.from_numpy(np.loadtxt(shipped(f"{BUILT_IN}_style.txt")))
        else:
            if not path.is_file() and re.fullmatch(r"\w+", str(style)):
                path = download(KOKORO_GRAPH, [f"voices/{style}.bin"]) / "voices" / f"{style}.bin"
            is_raw = path.suffix == ".bin"
            vectors = (
                torch.from_numpy(np.fromfile(path, "f4")) if is_raw else torch.load(path, "cpu", weights_only=True)
            )
        vectors = for_every_length(vectors.detach().float())
    except Exception as error:  # a missing, cut-off or foreign file fails in many ways
        raise InputError(
            f"Can't get the style {style} ({type(error).__name__}). --style takes {BUILT_IN}, a name in voices/ of "
            f"{KOKORO_GRAPH} on the Hub, or a .pt or .bin file with 1 or {MAX_SYMBOLS} rows of {STYLE_SIZE} numbers."
        ) from error
    if not vectors.isfinite().all():
        raise InputError(f"The style {style} holds NaN or infinity. Make it again, from an earlier checkpoint.")
    return vectors


def write_style(vectors: Tensor, file: Path) -> None:
    """In the form that Kokoro's own programs read."""
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as output:
        torch.save(vectors[:, None].clone(memory_format=torch.contiguous_format), output)


def for_every_length(vectors: Tensor) -> Tensor:
    return vectors.reshape(-1, STYLE_SIZE).expand(MAX_SYMBOLS, -1)


def style_for(vectors: Tensor, tokens: int) -> Tensor:
    """The row for an utterance of so many tokens, with id 0 at both ends counted: [1, 256]."""
    return vectors[max(0, tokens - 3)][None]
