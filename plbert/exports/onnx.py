"""The encoder as an ONNX graph for any batch size and length, beside the Hugging Face files."""

import logging
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from plbert.config import MAX_POSITIONS
from plbert.core.errors import InputError
from plbert.exports.huggingface import HuggingFace
from plbert.exports.styletts2 import load_with_own_loader, write_plbert_dir
from plbert.exports.target import ExportJob, Forward
from plbert.model.encoder import Encoder

FILE = "model.onnx"
_INPUTS = ["input_ids", "attention_mask"]


class Onnx(HuggingFace):
    name = "onnx"

    def __init__(self, job: ExportJob) -> None:
        super().__init__(job)
        if not find_spec("onnxscript"):
            raise InputError("ONNX export needs onnxscript. In the checkout, run: pip install '.[onnx]'")

    @classmethod
    def check_takes_branch(cls) -> None:
        pass

    def write(self, folder: Path) -> None:
        if self.pretrained.branch:
            write_plbert_dir(self.pretrained, folder)
            _trace_graph(folder)
        else:
            super().write(folder)
            _write_graph(self.pretrained.encoder, folder)

    def load_back(self, folder: Path) -> list[Forward]:
        others = [load_with_own_loader(folder)] if self.pretrained.branch else super().load_back(folder)
        return [*others, _load_graph(folder)]


class _WithWordVectors(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.model(ids, mask), self.model.text_branch(ids, mask)


def _trace_graph(folder: Path) -> None:
    """By tracing, as Kokoro's own ONNX export does: the text branch's shapes depend on its input's values."""
    from plbert.branch.loader import load_plbert

    outputs, example = ["last_hidden_state", "word_vectors"], torch.arange(2, 42).view(2, 20) % 20
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _WithWordVectors(load_plbert(folder)).eval(),
            (example, (example < 19).long()),
            folder / FILE,
            input_names=_INPUTS,
            output_names=outputs,
            dynamic_axes={name: {0: "batch", 1: "length"} for name in (*_INPUTS, *outputs)},
            dynamo=False,
            opset_version=17,
        )


def _write_graph(encoder: Encoder, folder: Path) -> None:
    sizes = {0: torch.export.Dim("batch"), 1: torch.export.Dim("length", max=MAX_POSITIONS)}
    example = torch.ones(2, 9, dtype=torch.int64), torch.ones(2, 9, dtype=torch.int64)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            encoder.eval(),
            example,
            folder / FILE,
            input_names=_INPUTS,
            output_names=["last_hidden_state"],
            dynamic_shapes=(sizes, sizes),
            external_data=False,
            verbose=False,
        )


def _load_graph(folder: Path) -> Forward:
    import onnxruntime

    session = onnxruntime.InferenceSession((folder / FILE).read_bytes(), providers=["CPUExecutionProvider"])

    def forward(ids: Tensor, mask: Tensor) -> Tensor:
        outputs = session.run(None, {_INPUTS[0]: ids.numpy(), _INPUTS[1]: mask.numpy()})
        return torch.cat([*map(torch.from_numpy, outputs)], dim=-1)

    return forward
