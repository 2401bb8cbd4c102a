"""Kokoro-82M: weights and a config for its `KModel`, beside the `PLBERT_dir` that its fine-tuning recipes read.

`KModel` tries each part strictly, and if that fails, cuts seven characters from each key and takes what then fits. A
published file needs that second way, so every key is given the wrapper that it cuts off.
"""

import json
from pathlib import Path
from typing import Any

import torch

from plbert.errors import InputError, PlbertError
from plbert.exports.handoff import HandOff
from plbert.exports.styletts2 import StyleTTS2, stock_settings
from plbert.exports.target import Forward, albert_forward
from plbert.files import shipped, write_text
from plbert.formats.kmodel import PARTS, kmodel_parts, kmodel_problems
from plbert.formats.pickles import load_torch_file
from plbert.formats.voice import KOKORO_CONFIG, WRAPPER, Voice, kokoro_config
from plbert.maps.symbols import is_placeholder
from plbert.model.pretrained import Pretrained
from plbert.text.spelling import is_kokoros

WEIGHTS, VOCABULARY = "kokoro.pth", "vocab.json"


class Kokoro(StyleTTS2):
    recipe = "the StyleTTS2 folder of semidark/kikiri-tts"
    scripts = ("train_first.py", "train_second.py")
    loads_at_second_stage = False

    @classmethod
    def check_fits(cls, source: Pretrained, voice: Voice | None) -> None:
        if not voice:
            raise InputError("--to kokoro puts the encoder into a voice: give its .pth file as --tts-checkpoint.")
        if voice.decoder_type == "hifigan":
            raise InputError(f"{voice.path} has a HiFi-GAN decoder, which Kokoro can't run. Use --to styletts2.")
        if problems := kmodel_problems(kmodel_parts(voice)):
            raise InputError(f"{voice.path} is not a whole Kokoro. {' '.join(problems)}")
        if not is_kokoros(source.symbols):
            raise InputError(
                "This encoder doesn't have Kokoro's symbols, and the rest of the voice reads the same ids. "
                "Build the corpus with --voice kokoro or --symbols kokoro, and train on it with --init-from this run."
            )

    def write(self, folder: Path) -> None:
        super().write(folder)
        handoff, table = self.job.handoff, self.source.symbols
        assert handoff
        parts = kmodel_parts(Voice(folder, handoff.parts))
        with (folder / WEIGHTS).open("wb") as file:
            torch.save(
                {name: {WRAPPER + key: value for key, value in part.items()} for name, part in parts.items()}, file
            )
        vocabulary = {symbol: index for symbol, index in table.ids.items() if index and not is_placeholder(symbol)}
        encoder = stock_settings(self.source)
        config = kokoro_config(handoff.voice.path.parent) or json.loads(shipped("kokoro.json").read_bytes())
        config |= {"n_token": encoder.pop("vocab_size"), "plbert": encoder, "vocab": vocabulary}
        for name, content in ((KOKORO_CONFIG, config), (VOCABULARY, vocabulary)):
            write_text(folder / name, json.dumps(content, ensure_ascii=False, indent=2))

    def starting_point(self, handoff: HandOff) -> dict[str, Any]:
        """Both of the recipe's scripts load their checkpoint before they wrap their models."""
        patched = Voice(self.job.out, handoff.parts)
        return {"net": {name: patched.part(name) for name in patched.parts}}

    def load_back(self, folder: Path) -> list[Forward]:
        from transformers import AlbertConfig, AlbertModel

        written = Voice(folder, load_torch_file(folder / WEIGHTS))
        if problems := kmodel_problems({name: written.part(name) for name in PARTS}):
            raise PlbertError(f"Kokoro would not load the export. {' '.join(problems)}")
        if self.source.branch:
            return super().load_back(folder)
        config = kokoro_config(folder)
        model = AlbertModel(AlbertConfig(vocab_size=config["n_token"], **config["plbert"]))
        if missing := model.load_state_dict(written.part("bert"), strict=False)[0]:
            raise PlbertError(f"Kokoro would not load the export: {missing[0]} would stay random.")
        return [albert_forward(model), *super().load_back(folder)]
