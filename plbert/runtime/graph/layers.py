"""Layers of the graph. A sequence is [1, channels, time] for convolutions, and [time, channels] for the others."""

import math
from typing import Any

import numpy as np

from plbert.runtime.graph.builder import Value
from plbert.runtime.weights import Weights

LEAK = 0.2


class Linear:
    """It stores its weights once, however often it is called."""

    def __init__(self, near: Value, weights: Weights) -> None:
        self._weight = near.graph.value(near.graph.stored(weights["weight"], (1,)))
        self._bias = near.graph.value(weights["bias"])

    def __call__(self, x: Value) -> Value:
        return x.op("Gemm", self._weight, self._bias, transB=1)


def linear(x: Value, weights: Weights) -> Value:
    return Linear(x, weights)(x)


def conv(x: Value, weights: Weights, stride: int = 1, padding: int | None = None) -> Value:
    """By default it keeps the length."""
    kernel, has_bias = weights["weight"], "bias" in weights
    pads = [kernel.shape[2] // 2 if padding is None else padding] * 2
    return x.op(
        "Conv", x.graph.stored(kernel, (1, 2)), weights["bias"] if has_bias else None, strides=[stride], pads=pads
    )


def transposed_conv(x: Value, weights: Weights, stride: int, padding: int, **attributes: Any) -> Value:
    kernel = x.graph.stored(weights["weight"], (1, 2))
    return x.op("ConvTranspose", kernel, weights["bias"], strides=[stride], pads=[padding] * 2, **attributes)


def bidirectional_lstm(x: Value, weights: Weights) -> Value:
    def both_directions(kind: str) -> np.ndarray:
        """ONNX has the gates in another order than torch."""
        gates = [np.split(weights[f"{kind}_{direction}"], 4) for direction in ("l0", "l0_reverse")]
        return np.stack([np.concatenate([entry, exit_, forget, cell]) for entry, forget, cell, exit_ in gates])

    recurrent = both_directions("weight_hh")
    matrices = (x.graph.stored(matrix, (2,)) for matrix in (both_directions("weight_ih"), recurrent))
    biases = np.concatenate([both_directions("bias_ih"), both_directions("bias_hh")], axis=1)
    size = recurrent.shape[2]
    states = x.op("Unsqueeze", [1]).op("LSTM", *matrices, biases, direction="bidirectional", hidden_size=size)
    return states.reshape(-1, 2 * size)


def scale_and_shift(style: Value, weights: Weights) -> tuple[Value, Value]:
    """What an adaptive norm makes of a style. Each is [channels]."""
    both = linear(style, weights / "fc").reshape(2, -1)
    scale, shift = both.op("Gather", 0) + 1.0, both.op("Gather", 1)
    if "norm.weight" in weights:  # the `kokoro` package gives each norm a scale and a shift of its own
        return scale * weights["norm.weight"], shift + scale * weights["norm.bias"]
    return scale, shift


def styled_block(x: Value, style: Value, weights: Weights) -> Value:
    def activated(x: Value, norm: str) -> Value:
        return leaky(x.op("InstanceNormalization", *scale_and_shift(style, weights / norm)))

    shortcut = conv(x, weights / "conv1x1") if "conv1x1" in weights else x
    x = activated(x, "norm1")
    if "pool" in weights:
        x = transposed_conv(x, weights / "pool", 2, 1, output_padding=[1], group=len(weights["pool.bias"]))
        shortcut = repeated(shortcut, 2)
    x = activated(conv(x, weights / "conv1"), "norm2")
    return (conv(x, weights / "conv2") + shortcut) / math.sqrt(2)


def leaky(x: Value, slope: float = LEAK) -> Value:
    return x.op("LeakyRelu", alpha=slope)


def repeated(x: Value, times: int) -> Value:
    scales = [1.0, 1.0, times]
    return x.op("Resize", None, scales, coordinate_transformation_mode="asymmetric", nearest_mode="floor")


def channels_first(x: Value) -> Value:
    return x.transpose(1, 0).op("Unsqueeze", [0])


def time_first(x: Value) -> Value:
    return x.op("Squeeze", [0]).transpose(1, 0)
