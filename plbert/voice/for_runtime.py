"""Hands a voice in torch's form to the runtime."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from plbert.branch.branch import Branch
from plbert.runtime.graph.builder import OPSET
from plbert.runtime.graph.kokoro import Network
from plbert.runtime.weights import Weights
from plbert.voice.voice import Voice


def network_of(voice: Voice) -> Network:
    voice.checkpoint.synthesiser()  # refuses a checkpoint that lacks a tensor
    loaders = {
        f"{part}.{name}": tensor.float().numpy
        for part, own in voice.whole.parts.items()
        for name, tensor in own.items()
    }
    branch = voice.encoder.branch
    has_effect = branch and branch.projection.any()
    return Network(Weights(loaders), voice.encoder.encoder.shape, _traced(branch) if branch and has_effect else None)


class _AddedStates(nn.Module):
    def __init__(self, branch: Branch) -> None:
        super().__init__()
        self.text_branch = branch.module
        self.projection = branch.projection.T * branch.module.settings["gain"]

    def forward(self, ids: Tensor) -> Tensor:
        return self.text_branch(ids, torch.ones_like(ids))[0] @ self.projection


@torch.no_grad()
def _traced(branch: Branch) -> onnx.GraphProto:
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _AddedStates(branch).eval(),
            (torch.tensor([[0, 43, 44, 16, 46, 47, 4, 0]]),),
            traced,  # type: ignore[arg-type]
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            do_constant_folding=False,
            dynamo=False,
            opset_version=OPSET,
        )
    return onnx.load_from_string(traced.getvalue()).graph
