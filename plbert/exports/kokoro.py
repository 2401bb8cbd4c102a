"""Kokoro-82M: weights, a config and styles, as its `KModel` reads them."""

import json
import shutil
from pathlib import Path

import torch

from plbert.core.errors import InputError, PlbertError
from plbert.core.files import shipped, write_text
from plbert.exports.styletts2 import StyleTTS2, load_with_own_loader, stock_settings
from plbert.exports.target import EncoderTarget, Forward, albert_forward
from plbert.maps.symbols import SymbolTable, is_placeholder
from plbert.model.pretrained import Pretrained
from plbert.original.albert import albert_settings
from plbert.runs.folders import KOKORO, STYLE_FOLDER
from plbert.runtime.folder import KOKORO_WEIGHTS
from plbert.text.spelling import is_kokoros
from plbert.voice.checkpoint import KOKORO_CONFIG, TtsCheckpoint, kokoro_config
from plbert.voice.voice import Voice

VOCABULARY = "vocab.json"


def vocabulary_of(table: SymbolTable) -> dict[str, int]:
    """As Kokoro's config has it: without id 0 and the unused ids."""
    return {symbol: index for symbol, index in table.ids.items() if index and not is_placeholder(symbol)}


def write_licence(folder: Path) -> None:
    shutil.copyfile(shipped("kokoro_licence.txt"), folder / "LICENSE")


class AdaptedKokoro(EncoderTarget):
    """The folder that `adapt` writes: the weights once, in 16 bits, and nothing for a fine-tune."""

    name = KOKORO
    is_shared = True

    def write(self, folder: Path) -> None:
        voice, encoder = self.job.voice, self.pretrained
        assert voice
        _write_voice(voice, voice.whole.in_16_bits(), folder)
        if encoder.branch:
            encoder.branch.write(folder, albert_settings(encoder.encoder.shape, len(encoder.symbols)), KOKORO_WEIGHTS)

    def load_back(self, folder: Path) -> list[Forward]:
        return [_loaded_encoder(folder, self.pretrained)]


class Kokoro(StyleTTS2):
    """The voice, beside the `PLBERT_dir` and the checkpoint that a fine-tune starts from."""

    name = KOKORO
    recipe = "the StyleTTS2 folder of semidark/kikiri-tts"
    scripts = ("train_first.py", "train_second.py")
    loads_at_second_stage = False

    @classmethod
    def reads(cls, pretrained: Pretrained) -> bool:
        return is_kokoros(pretrained.symbols)

    @classmethod
    def check_fits(cls, checkpoint: TtsCheckpoint | None) -> None:
        if not checkpoint:
            raise InputError("This export puts the encoder into Kokoro: give its .pth file as --tts-checkpoint.")
        checkpoint.synthesiser()

    def write(self, folder: Path) -> None:
        super().write(folder)
        assert self.job.voice
        _write_voice(self.job.voice, self.job.voice.whole, folder)

    def instructions(self) -> list[str]:
        """It speaks as it is, so most users need no fine-tune."""
        if self.job.finetune or self.job.training_data.lists:
            return super().instructions()
        return ["For a fine-tune on a GPU, export again with --recordings."]

    def write_starting_point(self, checkpoint: TtsCheckpoint, file: Path) -> None:
        checkpoint.write_for_kokoro_recipe(file)

    def load_back(self, folder: Path) -> list[Forward]:
        return [
            _loaded_encoder(folder, self.pretrained),
            *([] if self.pretrained.branch else super().load_back(folder)),
        ]


def _write_voice(voice: Voice, checkpoint: TtsCheckpoint, folder: Path) -> None:
    checkpoint.write_for_kokoro(folder / KOKORO_WEIGHTS)
    for name, vectors in voice.styles.items():
        (folder / STYLE_FOLDER).mkdir(exist_ok=True)
        with (folder / STYLE_FOLDER / f"{name}.pt").open("wb") as file:
            torch.save(torch.tensor(vectors[:, None]), file)
    vocabulary, encoder = vocabulary_of(voice.encoder.symbols), stock_settings(voice.encoder)
    config = kokoro_config(checkpoint.path.parent) or json.loads(shipped("kokoro.json").read_bytes())
    config |= {"n_token": encoder.pop("vocab_size"), "plbert": encoder, "vocab": vocabulary}
    for name, content in ((KOKORO_CONFIG, config), (VOCABULARY, vocabulary)):
        write_text(folder / name, json.dumps(content, ensure_ascii=False, indent=2))
    write_licence(folder)


def _loaded_encoder(folder: Path, encoder: Pretrained) -> Forward:
    from transformers import AlbertConfig, AlbertModel

    written = TtsCheckpoint.read(folder / KOKORO_WEIGHTS)
    written.synthesiser()
    if encoder.branch:
        return load_with_own_loader(folder)
    config = kokoro_config(folder)
    model = AlbertModel(AlbertConfig(vocab_size=config["n_token"], **config["plbert"]))
    missing, _ = model.load_state_dict(written.parts["bert"], strict=False)
    if missing:
        raise PlbertError(f"Kokoro would not load the export: {missing[0]} would stay random.")
    return albert_forward(model)
