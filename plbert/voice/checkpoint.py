"""The tensors of a whole StyleTTS2 or Kokoro, read from any of their file forms and written to any.

| form | parts | names |
|---|---|---|
| Kokoro's `.pth` | at the top | wrapped in `module.` |
| StyleTTS2's | under `net` | wrapped after the second stage |
| the Kokoro recipe's | under `net` | either, and with torch's newer names of weight norm |
| Kokoro's ONNX graph | see `kokoro_graph.py` | |
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from plbert.branch.branch import PROJECTION
from plbert.config import Shape
from plbert.core.decoding import read_text, read_yaml
from plbert.core.errors import InputError
from plbert.maps import SymbolTable
from plbert.model.encoder import Pair
from plbert.model.pickles import load_torch_file
from plbert.model.pretrained import Pretrained
from plbert.original.albert import ALBERT_SHAPE_KEYS, albert_name, from_albert
from plbert.original.files import CONFIG
from plbert.runs.folders import Foreign
from plbert.runtime.weights import WRAPPER
from plbert.text.spelling import is_kokoros, kokoro_table
from plbert.voice.kokoro_graph import read_graph
from plbert.voice.network.decoder import Decoder, TextEncoder
from plbert.voice.network.predictor import Predictor
from plbert.voice.network.synthesiser import Synthesiser
from plbert.voice.network.tensors import Part, as_saved, loaded, with_older_names

KOKORO_CONFIG = "config.json"
KOKORO_PARTS = ("bert", "bert_encoder", "predictor", "text_encoder", "decoder")
_HEAD_SIZE = 64
_LEAST_HALVED = 10_000  # numbers

Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class TtsCheckpoint:
    path: Path
    parts: dict[str, Tensors]  # without the wrapper, and with the older names of weight norm
    training_state: dict[str, Any] | None = None  # what lies beside `net`, such as the epoch; None in Kokoro's form
    is_wrapped: bool = True
    has_newer_names: bool = False

    @classmethod
    def read(cls, path: Path) -> Self:
        voice = cls.of(path, read_graph(path) if path.suffix == ".onnx" else load_torch_file(path))
        if not voice:
            raise InputError(f"{path} is not a checkpoint of StyleTTS2 or Kokoro: it has no bert and bert_encoder.")
        return voice

    @classmethod
    def of(cls, path: Path, content: Mapping[str, Any]) -> Self | None:
        """Returns None if the content is not a voice's."""
        has_net = isinstance(content.get("net"), dict)
        saved = content["net"] if has_net else content
        if not all(isinstance(saved.get(name), dict) for name in ("bert", "bert_encoder")):
            return None
        parts = {name: _plain_names(part) for name, part in saved.items() if isinstance(part, dict)}
        for name, part in parts.items():
            broken = [key for key, tensor in part.items() if not tensor.isfinite().all()]
            if broken:
                raise InputError(f"{path} holds NaN or infinity in {name}.{broken[0]}. Use an earlier checkpoint.")
        return cls(
            path,
            parts,
            {key: value for key, value in content.items() if key != "net"} if has_net else None,
            is_wrapped=any(key.startswith(WRAPPER) for key in saved["bert"]),
            has_newer_names=any("parametrizations." in key for name in parts for key in saved[name]),
        )

    @property
    def is_kokoro(self) -> bool:
        """StyleTTS2 saves its parts under `net`, wrapped, and with the older names. `published.kind_of` agrees."""
        return self.training_state is None or not self.is_wrapped or self.has_newer_names

    @property
    def decoder_type(self) -> str:
        """As StyleTTS2's config names it."""
        return "hifigan" if "generator.alphas.0" in self.parts.get("decoder", {}) else "istftnet"

    @property
    def has_text_branch(self) -> bool:
        return PROJECTION in self.parts["bert"]

    @property
    def bert_encoder(self) -> Pair:
        """The linear layer through which the predictors of duration and pitch read the encoder."""
        part = self.parts["bert_encoder"]
        if not {"weight", "bias"} <= part.keys():
            raise InputError(f"The bert_encoder of {self.path} lacks its weight or its bias.")
        return part["weight"].float(), part["bias"].float()

    def encoder(self, ours: SymbolTable | None = None) -> Pretrained:
        """Without any text branch. `ours` is the symbol table that it will be used with."""
        tensors, folder = self.parts["bert"], self.path.parent
        stated = kokoro_config(folder).get("plbert", {})
        if not stated and (folder / CONFIG).is_file():
            stated = read_yaml(folder / CONFIG).get("model_params", {})
            stated = stated if ALBERT_SHAPE_KEYS["hidden"] in stated else {}
        pretrained = from_albert(self.path, tensors, settings_of(tensors) | stated, self.symbols(ours))
        return replace(pretrained, origin=Foreign(self.path), is_voice=True)

    def symbols(self, ours: SymbolTable | None = None) -> SymbolTable | None:
        """A checkpoint names none, so they go by the files beside it and by its form. None leaves it to those files."""
        folder, config = self.path.parent, kokoro_config(self.path.parent)
        if (folder / "symbols.json").is_file():
            return None
        if "vocab" in config:
            return SymbolTable.from_user_file(folder / KOKORO_CONFIG)
        if self.training_state is None or (ours and is_kokoros(ours) and self.decoder_type != "hifigan"):
            return kokoro_table()
        rows = len(self.parts["bert"].get(albert_name("symbols.weight"), ()))
        return ours if ours and len(SymbolTable()) != len(ours) == rows else None

    def predictor(self) -> Predictor:
        return self._module("predictor", Predictor.sized_for)

    def synthesiser(self) -> Synthesiser:
        """All that follows the encoder, frozen."""
        if self.decoder_type == "hifigan":
            raise InputError(f"{self.path} has a HiFi-GAN decoder, which Kokoro can't run. Use --to styletts2.")
        outputs, inputs = self.bert_encoder[0].shape
        return Synthesiser(
            self._module("bert_encoder", lambda _: nn.Linear(inputs, outputs)),
            self.predictor(),
            self._module("text_encoder", TextEncoder.sized_for),
            self._module("decoder", Decoder.sized_for),
        )

    def with_parts(self, **parts: Tensors) -> Self:
        return replace(self, parts=self.parts | parts)

    def with_synthesiser(self, synthesiser: Synthesiser) -> Self:
        return self.with_parts(**{name: as_saved(part.state_dict()) for name, part in synthesiser.named_children()})

    def in_16_bits(self) -> Self:
        """Halves the synthesiser's large tensors. The encoder stays as it is, since it is known by its checksum."""

        def halved(part: Tensors) -> Tensors:
            return {name: tensor.half() if tensor.numel() >= _LEAST_HALVED else tensor for name, tensor in part.items()}

        return self.with_parts(**{name: halved(part) for name, part in self.parts.items() if name != "bert"})

    def write_for_kokoro(self, file: Path) -> None:
        """`KModel` cuts seven characters from each name of a part that it can't load strictly, so all are wrapped."""
        _save({name: _wrapped(self.parts[name]) for name in KOKORO_PARTS}, file)

    def write_for_kokoro_recipe(self, file: Path) -> None:
        """Both of that recipe's scripts load their checkpoint before they wrap their models."""
        _save({"net": self.parts}, file)

    def write_for_styletts2(self, file: Path) -> None:
        _save((self.training_state or {}) | {"net": {name: _wrapped(part) for name, part in self.parts.items()}}, file)

    def _module(self, name: str, sized_for: Callable[[Mapping[str, Tensor]], Part]) -> Part:
        try:
            return loaded(sized_for, self.parts.get(name, {}))
        except (ValueError, RuntimeError, IndexError, KeyError) as error:
            raise InputError(f"{self.path} is not a whole Kokoro. In its {name}, {error}.") from error


def settings_of(tensors: Mapping[str, Tensor]) -> dict[str, int]:
    """Tensors don't show the number of heads and layers. Published voices have 12 layers, and heads of 64."""
    symbols, ffn = (tensors.get(albert_name(f"{name}.weight")) for name in ("symbols", "ffn_in"))
    if symbols is None or ffn is None:
        return {}
    shape = {"embedding": symbols.shape[1], "ffn": len(ffn), "hidden": ffn.shape[1], "layers": Shape().layers}
    shape["heads"] = max(1, ffn.shape[1] // _HEAD_SIZE)
    return {ALBERT_SHAPE_KEYS[name]: value for name, value in shape.items()}


def kokoro_config(folder: Path) -> dict[str, Any]:
    """Empty if the folder has none."""
    path = folder / KOKORO_CONFIG
    if not path.is_file():
        return {}
    try:
        content = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    return content if isinstance(content, dict) and "plbert" in content else {}


def _plain_names(part: Mapping[str, Any]) -> Tensors:
    tensors = {name.removeprefix(WRAPPER): tensor for name, tensor in part.items() if isinstance(tensor, Tensor)}
    tensors |= {name: tensor.float() for name, tensor in tensors.items() if tensor.dtype == torch.half}
    return with_older_names(tensors)


def _wrapped(part: Tensors) -> Tensors:
    return {WRAPPER + name: tensor for name, tensor in part.items()}


def _save(content: dict[str, Any], file: Path) -> None:
    with file.open("wb") as output:  # so that a full disk raises the system's own error
        torch.save(content, output)
