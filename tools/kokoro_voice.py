"""The real Kokoro voice for the benchmarks: its `KModel`, and a `.pth` file of its weights, made from its ONNX graph.

Needs `pip install --no-deps kokoro loguru`. The rest of that package's dependencies serve its text front end.
"""

import json
import re
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor

from plbert.files import shipped
from plbert.formats.kokoro_onnx import GRAPH, graph_weights
from plbert.formats.voice import WRAPPER, settings_of
from plbert.hub import KOKORO_GRAPH, fetch
from plbert.model.text_branch import kmodel_class
from plbert.text.spelling import kokoro_table

_PARTS = ("bert_encoder", "bert", "predictor", "text_encoder", "decoder")


def kokoro_model(config: Path, weights: Path) -> Any:
    """By KModel's own loader."""
    with warnings.catch_warnings(action="ignore"):
        return kmodel_class()("hexgrad/Kokoro-82M", str(config), str(weights)).eval()


def stock_kokoro(weights: Path) -> Any:
    return kokoro_model(weights.with_name("config.json"), weights)


def write_checkpoint(folder: Path) -> Path:
    """In the published layout, with its `config.json` beside it."""
    if (file := folder / "kokoro-v1_0.pth").exists():
        return file
    folder.mkdir(parents=True, exist_ok=True)
    weights = _torch_weights(fetch(KOKORO_GRAPH) / GRAPH)
    encoder = settings_of({name.removeprefix("bert."): tensor for name, tensor in weights.items()})
    vocabulary = {symbol: index for symbol, index in kokoro_table().ids.items() if len(symbol) == 1}
    config = json.loads(shipped("kokoro.json").read_bytes()) | {"n_token": 178, "plbert": encoder, "vocab": vocabulary}
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    torch.save({}, empty := folder / "empty")
    wanted = kokoro_model(folder / "config.json", empty).state_dict()
    empty.unlink()
    # The published file has no scales for the instance norms either, and nothing reads the pooler.
    names = [name for name in wanted if not re.search(r"\.norm\.(weight|bias)$|\.pooler\.", name)]
    parts: dict[str, dict[str, Tensor]] = {part: {} for part in _PARTS}
    for part, _, key in (name.partition(".") for name in names):
        parts[part][WRAPPER + key] = weights[f"{part}.{key}"].reshape(wanted[f"{part}.{key}"].shape)
    torch.save(parts, file)
    return file


def _torch_weights(path: Path) -> dict[str, Tensor]:
    """The graph has folded each convolution's weight norm, and reordered each LSTM's gates."""
    tensors = graph_weights(path)
    weights = {name.partition(".")[2]: tensor for name, tensor in tensors.items()}
    for node in onnx.load(path).graph.node:
        module = ".".join(node.name.split("/")[2:-1])
        module = f"predictor.{module}" if re.match(r"(F0|N)\.|shared", module) else module
        if node.op_type in ("Conv", "ConvTranspose") and node.input[1] in tensors:
            module = node.input[2].partition(".")[2].removesuffix(".bias") if node.input[2:] else module
            weight = tensors[node.input[1]]
            weights |= {f"{module}.weight_v": weight, f"{module}.weight_g": weight.flatten(1).norm(dim=1)}
        elif node.op_type == "LSTM":
            inputs, recurrent, biases = (tensors[name] for name in node.input[1:4])
            kinds = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            for kind, both in zip(kinds, (inputs, recurrent, *biases.chunk(2, dim=1)), strict=True):
                for direction, tensor in zip(("l0", "l0_reverse"), both, strict=True):
                    entry, exit_, forget, cell = tensor.chunk(4)
                    weights[f"{module}.{kind}_{direction}"] = torch.cat([entry, forget, cell, exit_])
    return weights
