"""OpenAI's Whisper, which writes down what it hears. It always reads a window of 30 seconds, however short the clip."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from plbert.core.errors import InputError
from plbert.core.hub import DEFAULT_WHISPER, download
from plbert.model.devices import default_device
from plbert.speech.audio import SAMPLE_RATE, resample
from plbert.text.language import base_language

_RATE = 16_000
BATCH = 8
_MOST_TOKENS, _MOST_TOKENS_A_SECOND = 440, 14
_SURE, _UNLIKELY = 0.9, 0.01
_OTHER_CODES = {"nb": "no", "cmn": "zh", "jv": "jw", "fil": "tl"}


class Whisper:
    def __init__(self, language: str, name: str = DEFAULT_WHISPER) -> None:
        """`name` is a model on the Hub, or a folder. Raises InputError if it can't be had, or lacks the language."""
        from transformers import WhisperForConditionalGeneration, WhisperProcessor
        from transformers.models.whisper.tokenization_whisper import LANGUAGES
        from transformers.utils import logging

        if name == "none":
            raise InputError("--whisper is none.")
        self.name = name
        self._language = _OTHER_CODES.get(base_language(language), base_language(language))
        if self._language not in LANGUAGES:
            raise InputError(f"Whisper doesn't know the language {language!r}.")
        folder = Path(name)
        if not folder.is_dir():
            megabytes = 970 if name == DEFAULT_WHISPER else 0
            folder = download(name, ["*.json", "*.txt", "model.safetensors"], megabytes)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._processor = WhisperProcessor.from_pretrained(folder)
            self._model = WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{name} is not a Whisper model that transformers reads ({error!s:.100}).") from error
        self._model.to(default_device())

    @torch.no_grad()
    def transcribe(self, clips: Sequence[np.ndarray]) -> list[str]:
        """The text of each clip's first 30 seconds."""
        texts = []
        for start in range(0, len(clips), BATCH):
            batch = clips[start : start + BATCH]
            most_tokens = min(_MOST_TOKENS, 20 + _MOST_TOKENS_A_SECOND * max(map(len, batch)) // SAMPLE_RATE)
            tokens = self._model.generate(self._spectra(batch), language=self._language, max_new_tokens=most_tokens)
            texts += self._processor.batch_decode(tokens, skip_special_tokens=True)
        return [text.strip() for text in texts]

    @torch.no_grad()
    def language_of(self, clips: Sequence[np.ndarray]) -> str | None:
        """The language that it hears in all the clips, if it is sure that this is not the one that it was given."""
        config: Any = self._model.generation_config
        starts = torch.full((len(clips), 1), config.decoder_start_token_id, device=self._model.device)
        logits = self._model(self._spectra(clips), decoder_input_ids=starts).logits[:, 0]
        chances = logits[:, list(config.lang_to_id.values())].softmax(-1).mean(0).tolist()
        by_language = {token.strip("<|>"): chance for token, chance in zip(config.lang_to_id, chances, strict=True)}
        best = max(by_language, key=by_language.__getitem__)
        return best if by_language[best] > _SURE and by_language.get(self._language, 1) < _UNLIKELY else None

    def _spectra(self, clips: Sequence[np.ndarray]) -> torch.Tensor:
        narrow = [resample(clip, SAMPLE_RATE, _RATE) for clip in clips]
        return self._processor(narrow, sampling_rate=_RATE, return_tensors="pt").input_features.to(self._model.device)
