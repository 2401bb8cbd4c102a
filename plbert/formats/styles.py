"""Kokoro's style files, which it calls voices: a vector for each length of utterance."""

import re
from pathlib import Path

import numpy as np
import torch

from plbert.errors import InputError
from plbert.files import PathLike
from plbert.hub import download
from plbert.text.language import base_language
from plbert.voices import KOKORO, PUBLISHED

_SHAPE = (510, 1, 256)
_BY_LANGUAGE = {"en-gb": "bf_emma", "es": "ef_dora", "fr": "ff_siwis", "hi": "hf_alpha", "it": "if_sara"}
_BY_LANGUAGE |= {"ja": "jf_alpha", "pt": "pf_dora", "zh": "zf_xiaobei"}
_WHERE = (
    f"Kokoro's are in voices/ of {PUBLISHED[KOKORO].repository} on the Hub, and scripts/extract_voicepack.py of "
    "semidark/kikiri-tts makes one for a fine-tuned voice. Give the file as --style."
)


def read_styles(style: PathLike | None, language: str) -> tuple[str, torch.Tensor]:
    """The style's name and its vectors. Without one: Kokoro's own for the language, or else an English one."""
    name = str(style or _BY_LANGUAGE.get(language) or _BY_LANGUAGE.get(base_language(language), "af_heart"))
    try:
        path = Path(name)
        if not path.is_file() and re.fullmatch(r"\w+", name):
            path = download(PUBLISHED[KOKORO].repository, [f"voices/{name}.pt"]) / "voices" / f"{name}.pt"
        is_raw = path.suffix == ".bin"
        vectors = (
            torch.from_numpy(np.fromfile(path, np.float32)) if is_raw else torch.load(path, "cpu", weights_only=True)
        )
        return name, vectors.float().reshape(_SHAPE)
    except Exception as error:  # a missing, cut-off or foreign file fails in many ways
        raise InputError(f"Can't get the style {name} ({type(error).__name__}). {_WHERE}") from error
