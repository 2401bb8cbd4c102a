"""A whole voice as one ONNX graph with Kokoro's inputs and outputs: how it is traced, stored small and checked."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
import torch.nn.functional as F
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from plbert.core.errors import PlbertError
from plbert.voice.network.synthesiser import Synthesiser, acoustic_half
from plbert.voice.styles import STYLE_SIZE, style_for

_INPUTS, _OUTPUTS = ("input_ids", "style", "speed"), ("waveform", "duration")
_LEAST_SHRUNK = 10_000  # numbers in a tensor
_MOST_MOVED_FRAMES = 0.5  # of a duration before it is rounded
_MOST_DECIBELS = 2.5  # the generator draws noise, by which a trained voice differs by about 0.2
_FFT, _BINS_A_BAND, _RANGE_DECIBELS = 1024, 16, 50


class WholeVoice(nn.Module):
    def __init__(self, encoder: nn.Module, synthesiser: Synthesiser) -> None:
        super().__init__()
        self.encoder = encoder
        self.synthesiser = synthesiser

    def forward(self, ids: Tensor, style: Tensor, speed: Tensor) -> tuple[Tensor, Tensor]:
        """From [1, tokens], [1, 256] and [1] to samples, [samples], and each token's frames, [tokens]."""
        samples, prosody = self.synthesiser(ids, self.encoder(ids, torch.ones_like(ids)), style, speed)
        return samples[0].clamp(-1, 1), prosody.durations


@torch.no_grad()
def write_graph(voice: WholeVoice, ids: Sequence[int], metadata: Mapping[str, str], small: bool, file: Path) -> None:
    """By tracing `ids`, since the shapes depend on the input's values."""
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            voice.eval(),
            (torch.tensor([ids]), torch.zeros(1, STYLE_SIZE), torch.ones(1)),
            traced,  # type: ignore[arg-type]
            input_names=_INPUTS,
            output_names=_OUTPUTS,
            dynamic_axes={"input_ids": {1: "tokens"}, "waveform": {0: "samples"}, "duration": {0: "tokens"}},
            do_constant_folding=False,  # so the text model's weights stay constants, and the voice's initialisers
            dynamo=False,
            opset_version=17,
        )
    model = onnx.load_from_string(traced.getvalue())
    traced.close()
    _shrink(model.graph, small)
    helper.set_model_props(model, dict(metadata))
    onnx.save(model, file)


@torch.no_grad()
def check_graph(file: Path, voice: WholeVoice, style: Tensor, sentences: Sequence[Sequence[int]]) -> float:
    """Runs the graph under onnxruntime. Returns how far its spectra are from torch's at the most, in decibels."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    synthesiser, largest = voice.synthesiser, 0.0
    for sentence in sentences:
        ids, row = torch.tensor([sentence]), style_for(style, len(sentence))
        inputs = dict(zip(_INPUTS, (ids.numpy(), row.numpy(), np.ones(1, "f4")), strict=True))
        samples, durations = map(torch.from_numpy, session.run(None, inputs))
        prosody_states = synthesiser.prosody_states(voice.encoder(ids, torch.ones_like(ids)), row)
        unrounded = synthesiser.predictor.durations(prosody_states)[0].clamp(min=1)
        if durations.shape != unrounded.shape or not (durations - unrounded).abs().max() <= 0.5 + _MOST_MOVED_FRAMES:
            raise PlbertError("Under onnxruntime, the graph's durations are not the voice's. It was discarded.")
        prosody = synthesiser.prosody_with(durations, prosody_states, row)
        features = synthesiser.features(ids, prosody, row)
        ours = synthesiser.decoder.generator(features, prosody.pitch, acoustic_half(row))[0].clamp(-1, 1)
        decibels = _spectral_distance(ours, samples)
        if not decibels <= _MOST_DECIBELS:
            raise PlbertError(f"Under onnxruntime, the graph's spectra are off by {decibels:.1f} dB. It was discarded.")
        largest = max(largest, decibels)
    return largest


def _shrink(graph: onnx.GraphProto, small: bool) -> None:
    """Stores the text model in 8 bits, and the voice in 16 or, if `small`, in 8. onnxruntime widens them on loading."""
    widening, nodes = [], []
    for tensor in filter(_is_large, graph.initializer):
        widening += (_in_8_bits if small else _in_16_bits)(tensor.name, numpy_helper.to_array(tensor))
    for node in graph.node:
        if node.op_type == "Constant" and _is_large(node.attribute[0].t):
            widening += _in_8_bits(node.output[0], numpy_helper.to_array(node.attribute[0].t))
        else:
            nodes.append(node)
    kept = [tensor for tensor in graph.initializer if not _is_large(tensor)]
    graph.CopyFrom(helper.make_graph([*widening, *nodes], graph.name, graph.input, graph.output, kept))


def _in_16_bits(name: str, weights: np.ndarray) -> list[onnx.NodeProto]:
    return [
        _constant(f"{name}.half", weights.astype("f2")),
        helper.make_node("Cast", [f"{name}.half"], [name], to=TensorProto.FLOAT),
    ]


def _in_8_bits(name: str, weights: np.ndarray) -> list[onnx.NodeProto]:
    """Each row has a scale of its own."""
    scales = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True).clip(min=1e-12) / 127
    return [
        _constant(f"{name}.bytes", (weights / scales).round().astype("i1")),
        _constant(f"{name}.scales", scales),
        helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.steps"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.steps", f"{name}.scales"], [name]),
    ]


def _constant(name: str, values: np.ndarray) -> onnx.NodeProto:
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(values))


def _is_large(tensor: TensorProto) -> bool:
    return tensor.data_type == TensorProto.FLOAT and int(np.prod(tensor.dims)) >= _LEAST_SHRUNK


def _spectral_distance(first: Tensor, second: Tensor) -> float:
    """The mean difference in decibels, over bands that are wider than the distance between harmonics."""
    spectra = torch.stft(torch.stack([first, second]), _FFT, window=torch.hann_window(_FFT), return_complex=True)
    power = F.avg_pool2d(spectra.abs().square(), (_BINS_A_BAND, 2))  # [2, bands, frames]
    decibels = 10 * (power + power[0].max() * 10 ** (-_RANGE_DECIBELS / 10) + 1e-12).log10()
    return float((decibels[0] - decibels[1]).abs().mean())
