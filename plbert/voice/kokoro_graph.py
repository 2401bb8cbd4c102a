"""Kokoro's weights, taken back out of its published ONNX graph.

The graph has folded each convolution's weight norm, transposed each linear layer, and reordered each LSTM's gates.
Those tensors have lost their names, but the nodes that use them have not.
"""

import re
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from plbert.core.errors import InputError
from plbert.voice.network.tensors import as_saved

GRAPH = "onnx/model.onnx"
_PART = re.compile(r"(bert|bert_encoder|predictor|text_encoder|decoder)\.(.+)")
_NOT_IN_THE_CHECKPOINT = re.compile(r".*\.(norm\.(weight|bias)|stft\..*)")


def read_graph(path: Path) -> dict[str, dict[str, Tensor]]:
    """The five parts, as Kokoro's checkpoint has them."""
    import onnx

    try:
        graph = onnx.load(path).graph
    except Exception as error:  # a cut-off file fails in many ways
        raise InputError(f"{path} is cut off, or is no ONNX file ({type(error).__name__}).") from error
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    tensors = {name.partition(".")[2]: tensor for name, tensor in stored.items()}
    for node in graph.node:
        if len(node.input) > 1 and node.input[1] in stored:
            tensors |= _weights_of(node, stored)
    parts: dict[str, dict[str, Tensor]] = {}
    for name, tensor in tensors.items():
        match = _PART.fullmatch(name)
        if match and not _NOT_IN_THE_CHECKPOINT.fullmatch(name):
            parts.setdefault(match[1], {})[match[2]] = tensor
    return {name: as_saved(part) for name, part in parts.items()}


def _weights_of(node: Any, stored: dict[str, Tensor]) -> dict[str, Tensor]:
    module = ".".join(node.name.split("/")[2:-1])
    if re.match(r"(F0|N)\.|shared", module):
        module = f"predictor.{module}"
    weight = stored[node.input[1]]
    if node.op_type == "MatMul":
        shared = re.sub(r"_\d+$", "", module)  # each repeat of ALBERT's one layer has a numbered node
        return {f"{shared}.weight": weight.T}
    if node.op_type in ("Conv", "ConvTranspose"):
        if len(node.input) > 2:
            module = node.input[2].partition(".")[2].removesuffix(".bias")
        return {f"{module}.weight": weight}
    if node.op_type != "LSTM":
        return {}
    input_bias, recurrent_bias = stored[node.input[3]].chunk(2, dim=1)
    kinds = {"weight_ih": weight, "weight_hh": stored[node.input[2]], "bias_ih": input_bias, "bias_hh": recurrent_bias}
    weights = {}
    for kind, both_directions in kinds.items():
        for direction, tensor in zip(("l0", "l0_reverse"), both_directions, strict=True):
            entry, exit_, forget, cell = tensor.chunk(4)
            weights[f"{module}.{kind}_{direction}"] = torch.cat([entry, forget, cell, exit_])
    return weights
