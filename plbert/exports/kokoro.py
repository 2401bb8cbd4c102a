"""Kokoro-82M: weights, a config and any styles for its `KModel`, beside the `PLBERT_dir` that its recipes read."""

import json
from pathlib import Path

from plbert.core.errors import InputError, PlbertError
from plbert.core.files import shipped, write_text
from plbert.exports.styletts2 import StyleTTS2, stock_settings
from plbert.exports.target import Forward, albert_forward
from plbert.maps.symbols import SymbolTable, is_placeholder
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import STYLE_FOLDER
from plbert.text.spelling import is_kokoros
from plbert.voice.published import KOKORO
from plbert.voice.styles import write_style
from plbert.voice.voice import KOKORO_CONFIG, KOKORO_WEIGHTS, Voice, kokoro_config

VOCABULARY = "vocab.json"


def vocabulary_of(table: SymbolTable) -> dict[str, int]:
    """As Kokoro's config has it: without id 0 and the unused ids."""
    return {symbol: index for symbol, index in table.ids.items() if index and not is_placeholder(symbol)}


class Kokoro(StyleTTS2):
    name = KOKORO
    recipe = "the StyleTTS2 folder of semidark/kikiri-tts"
    scripts = ("train_first.py", "train_second.py")
    loads_at_second_stage = False

    @classmethod
    def reads(cls, source: Pretrained) -> bool:
        return is_kokoros(source.symbols)

    @classmethod
    def check_fits(cls, voice: Voice | None) -> None:
        if not voice:
            raise InputError("This export puts the encoder into Kokoro: give its .pth file as --tts-checkpoint.")
        voice.synthesiser()

    def write(self, folder: Path) -> None:
        super().write(folder)
        assert self.job.handoff
        voice = self.job.handoff.patched
        voice.write_for_kokoro(folder / KOKORO_WEIGHTS)
        for name, vectors in voice.styles.items():
            write_style(vectors, folder / STYLE_FOLDER / f"{name}.pt")
        vocabulary = vocabulary_of(self.source.symbols)
        encoder = stock_settings(self.source)
        config = kokoro_config(voice.path.parent) or json.loads(shipped("kokoro.json").read_bytes())
        config |= {"n_token": encoder.pop("vocab_size"), "plbert": encoder, "vocab": vocabulary}
        for name, content in ((KOKORO_CONFIG, config), (VOCABULARY, vocabulary)):
            write_text(folder / name, json.dumps(content, ensure_ascii=False, indent=2))

    def instructions(self) -> list[str]:
        """It speaks as it is, so most users need no fine-tune."""
        if self.job.finetune or self.job.training_data.lists:
            return super().instructions()
        return ["For a fine-tune on a GPU, export again with --recordings."]

    def write_starting_point(self, voice: Voice, file: Path) -> None:
        voice.write_for_kokoro_recipe(file)

    def load_back(self, folder: Path) -> list[Forward]:
        from transformers import AlbertConfig, AlbertModel

        written = Voice.read(folder / KOKORO_WEIGHTS)
        written.synthesiser()
        if self.source.branch:
            return super().load_back(folder)
        config = kokoro_config(folder)
        model = AlbertModel(AlbertConfig(vocab_size=config["n_token"], **config["plbert"]))
        missing, _ = model.load_state_dict(written.parts["bert"], strict=False)
        if missing:
            raise PlbertError(f"Kokoro would not load the export: {missing[0]} would stay random.")
        return [albert_forward(model), *super().load_back(folder)]
