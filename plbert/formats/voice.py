"""A trained voice's checkpoint: StyleTTS2's, which has its parts under `net`, or Kokoro's, which has them on top."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from torch import Tensor

from plbert.config import Shape
from plbert.decoding import read_text, read_yaml
from plbert.errors import InputError, quoted
from plbert.formats.albert import ALBERT_SHAPE_KEYS, albert_name, from_albert
from plbert.formats.original import CONFIG
from plbert.formats.pickles import load_torch_file
from plbert.maps import SymbolTable
from plbert.model.encoder import Pair
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import Foreign
from plbert.text.spelling import is_kokoros, kokoro_table

WRAPPER = "module."
KOKORO_CONFIG = "config.json"
_HEAD_SIZE = 64


@dataclass(frozen=True)
class Voice:
    path: Path
    content: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> Self:
        if not (voice := cls(path, load_torch_file(path))).has_encoder:
            raise InputError(f"{path} is not a checkpoint of StyleTTS2 or Kokoro: it has no bert and bert_encoder.")
        for name in voice.parts:
            tensors = voice.part(name) if isinstance(voice.parts[name], dict) else {}
            if broken := [key for key, own in tensors.items() if isinstance(own, Tensor) and not own.isfinite().all()]:
                raise InputError(f"{path} holds NaN or infinity in {name}.{broken[0]}. Use an earlier checkpoint.")
        return voice

    @property
    def has_net(self) -> bool:
        return isinstance(self.content.get("net"), dict)

    @property
    def parts(self) -> dict[str, Any]:
        return self.content["net"] if self.has_net else self.content

    @property
    def has_encoder(self) -> bool:
        return all(isinstance(self.parts.get(name), dict) for name in ("bert", "bert_encoder"))

    @property
    def decoder_type(self) -> str:
        """As StyleTTS2's config names it."""
        return "hifigan" if "generator.alphas.0" in self.part("decoder") else "istftnet"

    @property
    def has_text_branch(self) -> bool:
        return "text_projection.weight" in self.part("bert")

    def part(self, name: str) -> dict[str, Tensor]:
        return {key.removeprefix(WRAPPER): tensor for key, tensor in self.parts.get(name, {}).items()}

    @property
    def projection(self) -> Pair:
        """`bert_encoder`: the linear layer through which the predictors of duration and pitch read the encoder."""
        part = self.part("bert_encoder")
        if not {"weight", "bias"} <= part.keys():
            raise InputError(f"The bert_encoder of {self.path} lacks its weight or its bias.")
        return part["weight"].float(), part["bias"].float()

    def encoder(self, ours: SymbolTable | None = None) -> Pretrained:
        """A checkpoint names no symbols. Kokoro's recipes save in StyleTTS2's form, and then only `ours` can tell."""
        tensors, stated = self.part("bert"), kokoro_config(self.path.parent)
        if self.has_text_branch:
            raise InputError(
                f"{self.path} was fine-tuned with a text branch, so it needs the export that it started from. "
                f"To hear it: plbert say TEXT --run EXPORT --weights {quoted(self.path)}"
            )
        table = None
        if not (self.path.parent / "symbols.json").is_file():
            if "vocab" in stated:
                table = SymbolTable.from_user_file(self.path.parent / KOKORO_CONFIG, stated.get("n_token", 0))
            elif not self.has_net or (ours and is_kokoros(ours)):
                table = kokoro_table()
            elif ours and len(SymbolTable()) != len(ours) == len(tensors.get(albert_name("symbols.weight"), ())):
                table = ours
        if (self.path.parent / CONFIG).is_file() and "plbert" not in stated:  # in an export of ours
            beside = read_yaml(self.path.parent / CONFIG).get("model_params", {})
            stated = {"plbert": beside} if ALBERT_SHAPE_KEYS["hidden"] in beside else {}
        found = from_albert(self.path, tensors, settings_of(tensors) | stated.get("plbert", {}), table)
        return replace(found, origin=Foreign(self.path), is_voice=True)


def settings_of(tensors: dict[str, Tensor]) -> dict[str, int]:
    """Tensors don't show the number of heads and layers. Published voices have 12 layers, and heads of 64."""
    symbols, ffn = (tensors.get(albert_name(f"{name}.weight")) for name in ("symbols", "ffn_in"))
    if symbols is None or ffn is None:
        return {}
    shape = {"embedding": symbols.shape[1], "ffn": len(ffn), "hidden": ffn.shape[1], "layers": Shape().layers}
    shape["heads"] = max(1, ffn.shape[1] // _HEAD_SIZE)
    return {ALBERT_SHAPE_KEYS[name]: value for name, value in shape.items()}


def kokoro_config(folder: Path) -> dict[str, Any]:
    """Empty if the folder has none."""
    if not (path := folder / KOKORO_CONFIG).is_file():
        return {}
    try:
        content = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    return content if isinstance(content, dict) and "plbert" in content else {}
