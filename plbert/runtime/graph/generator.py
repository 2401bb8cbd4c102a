"""The generator, which is nearly all of a voice's cost. Its blocks are arranged for few passes over the samples."""

import math

import numpy as np
from onnx import TensorProto

from plbert.runtime.fast_convolution import transforms
from plbert.runtime.graph.builder import Value
from plbert.runtime.graph.layers import (
    channels_first,
    conv,
    leaky,
    repeated,
    scale_and_shift,
    time_first,
    transposed_conv,
)
from plbert.runtime.kokoro import (
    BINS,
    DILATIONS,
    FFT,
    HOP,
    KERNELS,
    LOWEST_VOICED_HERTZ,
    SAMPLE_RATE,
    SAMPLES_A_FEATURE,
    SINE_AMPLITUDE,
    UPSAMPLING,
    VOICED_NOISE,
    fourier_kernels,
)
from plbert.runtime.weights import Weights

_NOISE_SAMPLES = 65_521  # the noise repeats after these, so the same input always gives the same samples


def generator(x: Value, pitch: Value, style: Value, weights: Weights) -> Value:
    """From features, [1, channels, time], and pitch, [1, 1, time], to samples."""
    source = _spectrum(_harmonic_source(pitch, weights / "m_source.l_linear"))
    for stage, factor in enumerate(UPSAMPLING):
        x = transposed_conv(leaky(x, 0.1), weights / "ups" / stage, factor, factor // 2)
        stride = math.prod(UPSAMPLING[stage + 1 :])
        if stride == 1:
            x = x.op("Pad", [0, 0, 1, 0, 0, 0], mode="reflect")
        excitation = time_first(conv(source, weights / "noise_convs" / stage, stride, stride // 2))
        x = time_first(x) + _snake_block(excitation, _moments(excitation), style, weights / "noise_res" / stage)
        moments, first = _moments(x), stage * len(KERNELS)
        blocks = [_snake_block(x, moments, style, weights / "resblocks" / (first + i)) for i in range(len(KERNELS))]
        x = channels_first(x.graph.op("Sum", *blocks) / float(len(blocks)))
    x = conv(leaky(x, 0.01), weights / "conv_post")
    return _samples(x.part(1, 0, BINS).op("Exp"), x.part(1, BINS).op("Sin"))


def _snake_block(x: Value, moments: tuple[Value, Value], style: Value, weights: Weights) -> Value:
    """A norm takes away any bias, so the convolutions' biases are added only once, at the end."""
    for pair, dilation in enumerate(DILATIONS):
        inner = _snake_conv(x, _moments(x) if pair else moments, style, weights, f"1.{pair}", dilation)
        x = x + _snake_conv(inner, _moments(inner), style, weights, f"2.{pair}", 1)
    biases = [
        weights[f"convs2.{pair}.bias"] + _kernel(weights, f"2.{pair}").sum((0, 1)) for pair in range(len(DILATIONS))
    ]
    return x + sum(biases)


def _moments(x: Value) -> tuple[Value, Value]:
    """Each channel less its mean, and its standard deviation."""
    centred = x - x.op("ReduceMean", axes=[0])
    return centred, ((centred * centred).op("ReduceMean", axes=[0]) + 1e-5).op("Sqrt")


def _snake_conv(
    x: Value, moments: tuple[Value, Value], style: Value, weights: Weights, layer: str, dilation: int
) -> Value:
    """The norm, the activation and the convolution, without its bias.

    With z = 2αx, the activation x + sin²(αx) / α is (z - cos z + 1) / 2α. The kernel takes the factor,
    and the bias takes the 1.
    """
    centred, deviation = moments
    scale, shift = scale_and_shift(style, weights / f"adain{layer}")
    twice_alpha = 2 * weights[f"alpha{layer}"].ravel()
    z = centred * (scale * twice_alpha / deviation) + shift * twice_alpha
    kernel = x.graph.stored(weights[f"convs{layer}.weight"].transpose(2, 1, 0), (0, 1))
    return _convolve(z - z.op("Cos"), kernel / twice_alpha[:, None], weights[f"convs{layer}.weight"].shape, dilation)


def _kernel(weights: Weights, layer: str) -> np.ndarray:
    return weights[f"convs{layer}.weight"].transpose(2, 1, 0) / (2 * weights[f"alpha{layer}"].reshape(-1, 1))


def _convolve(x: Value, kernel: Value, shape: tuple[int, ...], dilation: int) -> Value:
    """`x` is [time, channels], and -1 beyond its ends. `kernel` is [taps, inputs, outputs]."""
    channels, _, taps = shape
    of_block, of_kernel, back = transforms(taps)
    (products, block), hop = of_block.shape, back.shape[1]
    time, reach, span = x.size(0), taps // 2 * dilation, hop * dilation
    count = (time + (span - 1)) / span
    padded = x.graph.op("Concat", np.full((reach, channels), -1.0), x, np.full((reach + span, channels), -1.0), axis=0)
    starts = x.graph.op("Range", 0, (count * span).op("Squeeze"), span).reshape(1, -1, 1)
    places = starts + np.arange(block * dilation).reshape(block, 1, dilation)
    blocks = padded.op("Gather", places).reshape(block, -1)
    kernels = (of_kernel @ kernel.reshape(taps, -1)).reshape(products, channels, channels)
    mixed = (of_block @ blocks).reshape(products, -1, channels) @ kernels
    outputs = (back.T @ mixed.reshape(products, -1)).reshape(-1, channels)
    step = x.graph.op("Range", 0, time.op("Squeeze"), 1)
    order = (step / dilation).op("Mod", hop) * (count * dilation) + step / span * dilation + step.op("Mod", dilation)
    return outputs.op("Gather", order)


def _harmonic_source(pitch: Value, mix: Weights) -> Value:
    """The noises of the harmonics add up to a single one."""
    weight = mix["weight"]
    orders = np.arange(1.0, weight.shape[1] + 1)[:, None]
    turns = (pitch * orders / float(SAMPLE_RATE)).op("Mod", 1.0, fmod=1)
    turns = turns + (turns.op("Less", 0.0)).op("Cast", to=TensorProto.FLOAT)
    phase = turns.op("CumSum", 2) * (2 * math.pi) * float(SAMPLES_A_FEATURE)
    phase = phase.op("Resize", None, [1.0, 1.0, SAMPLES_A_FEATURE], mode="linear")
    voiced = repeated(
        pitch.op("Greater", float(LOWEST_VOICED_HERTZ)).op("Cast", to=TensorProto.FLOAT), SAMPLES_A_FEATURE
    )
    places = pitch.graph.op("Range", 0, voiced.size(2).op("Squeeze"), 1).op("Mod", _NOISE_SAMPLES)
    noise = pitch.graph.op("Gather", np.random.default_rng(0).normal(0, np.linalg.norm(weight), _NOISE_SAMPLES), places)
    noise = noise * (voiced * (VOICED_NOISE - SINE_AMPLITUDE / 3) + SINE_AMPLITUDE / 3)
    return ((weight * SINE_AMPLITUDE) @ phase.op("Sin") * voiced + noise + mix["bias"]).op("Tanh")


def _spectrum(samples: Value) -> Value:
    """Magnitudes, then phases."""
    padded = samples.op("Pad", [0, 0, FFT // 2, 0, 0, FFT // 2], mode="reflect")
    parts = padded.op("Conv", fourier_kernels(), strides=[HOP])
    real, imaginary = parts.part(1, 0, BINS), parts.part(1, BINS)
    imaginary = imaginary.op("Equal", 0.0).op("Where", 1e-20, imaginary)  # a negative real number has the phase +π
    half_turn = real.op("Less", 0.0).op("Where", imaginary.op("Sign") * math.pi, 0.0)
    magnitude = (real * real + imaginary * imaginary).op("Sqrt")
    return magnitude.op("Concat", (imaginary / real).op("Atan") + half_turn, axis=1)


def _samples(magnitude: Value, phase: Value) -> Value:
    """The inverse transform, by overlap and add."""
    magnitude = magnitude * (np.array([1.0, *[2.0] * (BINS - 2), 1.0])[:, None] / FFT)
    parts = (magnitude * phase.op("Cos")).op("Concat", magnitude * phase.op("Sin"), axis=1)
    layout = {"strides": [HOP], "pads": [FFT // 2] * 2}
    summed = parts.op("ConvTranspose", fourier_kernels(), **layout)
    overlap = (parts.part(1, 0, 1) * 0.0 + 1.0).op("ConvTranspose", fourier_kernels()[:1] ** 2, **layout)
    return (summed / overlap).reshape(-1)
