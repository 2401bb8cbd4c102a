"""Our encoder under the names and settings of `transformers.AlbertModel`, in both directions."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from plbert.config import MAX_POSITIONS, Shape, validated
from plbert.core.errors import InputError, MismatchError
from plbert.maps import SymbolTable
from plbert.model.encoder import NORM_EPSILON, Encoder
from plbert.model.pretrained import Pretrained
from plbert.model.weights import load_strictly
from plbert.runs.folders import Foreign

_ALBERT_DEFAULTS = {"hidden": 4096, "heads": 64, "ffn": 16384, "layers": 12, "embedding": 128}
_WRAPPERS = re.compile(r"^(?:module\.|_orig_mod\.)*(?:albert\.|encoder\.(?=embeddings\.|encoder\.|pooler\.))?")
_LAYER = "encoder.albert_layer_groups.0.albert_layers.0"
_ALBERT_MODULES = {
    "symbols": "embeddings.word_embeddings",
    "positions": "embeddings.position_embeddings",
    "segments": "embeddings.token_type_embeddings",
    "embedding_norm": "embeddings.LayerNorm",
    "projection": "encoder.embedding_hidden_mapping_in",
    "query": f"{_LAYER}.attention.query",
    "key": f"{_LAYER}.attention.key",
    "value": f"{_LAYER}.attention.value",
    "attention_out": f"{_LAYER}.attention.dense",
    "attention_norm": f"{_LAYER}.attention.LayerNorm",
    "ffn_in": f"{_LAYER}.ffn",
    "ffn_out": f"{_LAYER}.ffn_output",
    "ffn_norm": f"{_LAYER}.full_layer_layer_norm",
}
ALBERT_SHAPE_KEYS = {
    "hidden": "hidden_size",
    "heads": "num_attention_heads",
    "ffn": "intermediate_size",
    "layers": "num_hidden_layers",
    "embedding": "embedding_size",
}
# What our forward pass takes for granted. They are also AlbertConfig's defaults.
ALBERT_FIXED = {
    "max_position_embeddings": MAX_POSITIONS,
    "type_vocab_size": 2,
    "num_hidden_groups": 1,
    "inner_group_num": 1,
    "hidden_act": "gelu_new",
    "layer_norm_eps": NORM_EPSILON,
}


def albert_name(name: str) -> str:
    module, _, kind = name.partition(".")
    return f"{_ALBERT_MODULES[module]}.{kind}"


def albert_settings(shape: Shape, symbols: int) -> dict[str, Any]:
    """Arguments for `AlbertConfig`."""
    sizes = {theirs: getattr(shape, ours) for ours, theirs in ALBERT_SHAPE_KEYS.items()}
    return {"vocab_size": symbols, **sizes, **ALBERT_FIXED}


def albert_weights(encoder: Encoder) -> dict[str, Tensor]:
    """A state dict that `AlbertModel` loads strictly. Nothing trains or reads its pooler, so that is the identity."""
    weights = {albert_name(name): tensor.cpu().clone() for name, tensor in encoder.state_dict().items()}
    hidden = encoder.shape.hidden
    return weights | {"pooler.weight": torch.eye(hidden), "pooler.bias": torch.zeros(hidden)}


def from_albert(
    file: Path, tensors: Mapping[str, Any], settings: Mapping[str, Any], table: SymbolTable | None = None
) -> Pretrained:
    """Without a `table`, it has its folder's, or else StyleTTS2's."""
    stated = {ours: settings.get(theirs, _ALBERT_DEFAULTS[ours]) for ours, theirs in ALBERT_SHAPE_KEYS.items()}
    tensors = {_WRAPPERS.sub("", name): tensor for name, tensor in tensors.items() if isinstance(tensor, Tensor)}
    names = {name: albert_name(name) for name in Encoder(Shape(hidden=8, heads=1, ffn=1), 1).state_dict()}
    missing = [name for name in names.values() if name not in tensors]
    if missing:
        raise InputError(
            f"{file} lacks {len(missing)} of the encoder's {len(names)} tensors: {', '.join(missing[:4])}."
        )
    weights = {ours: tensors[theirs].float() for ours, theirs in names.items()}

    (count, embedding), (ffn, hidden) = weights["symbols.weight"].shape, weights["ffn_in.weight"].shape
    sizes = {"vocab_size": count, "embedding_size": embedding, "hidden_size": hidden, "intermediate_size": ffn}
    claimed = {**settings, **{ALBERT_SHAPE_KEYS[key]: value for key, value in stated.items()}}
    problems = [
        f"The config says {key}: {claimed[key]}, but {file.name} has {value}."
        for key, value in sizes.items()
        if claimed.get(key, value) != value
    ]
    problems += [
        f"The config says {key}: {settings[key]}, but StyleTTS2's ALBERT has {value}."
        for key, value in ALBERT_FIXED.items()
        if settings.get(key, value) != value
    ]
    symbols, origin = (table, "its symbol table") if table else _symbol_table(file.parent, count)
    if len(symbols) != count:
        problems.append(f"{file.name} has {count} symbols, but {origin} has {len(symbols)}.")
    if problems:
        raise MismatchError(problems, f"Put the config and symbols.json that belong to it into {file.parent}.")
    encoder = Encoder(validated(Shape, stated, str(file.parent)), count)
    load_strictly(encoder, weights, str(file))
    return Pretrained(Foreign(file.parent), encoder, symbols)


def _symbol_table(folder: Path, count: int) -> tuple[SymbolTable, str]:
    """The folder's own table, else StyleTTS2's. One of symbol to id need not name the last ids."""
    for path in (folder / name for name in ("symbols.json", "vocab.json", "tokenizer.json")):
        if path.is_file():
            return SymbolTable.from_user_file(path, at_least=count), str(path)
    return SymbolTable(), "StyleTTS2's table"
