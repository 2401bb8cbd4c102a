"""The whole voice, from ids to samples, with the inputs and outputs of Kokoro's published graph."""

import math
from typing import NamedTuple

import onnx
from onnx import TensorProto

from plbert.config import Shape
from plbert.runtime.graph.builder import Graph, Value
from plbert.runtime.graph.generator import generator
from plbert.runtime.graph.layers import (
    Linear,
    bidirectional_lstm,
    channels_first,
    conv,
    leaky,
    linear,
    scale_and_shift,
    styled_block,
    time_first,
)
from plbert.runtime.kokoro import STYLE_SIZE
from plbert.runtime.weights import Weights

INPUTS = ("input_ids", "style", "speed")


class Network(NamedTuple):
    weights: Weights
    encoder: Shape
    text_branch: onnx.GraphProto | None = None  # from the ids to what it adds to the encoder's states


def kokoro_graph(network: Network, bits: int = 32) -> Graph:
    graph, weights = Graph(bits), network.weights
    row = graph.input(INPUTS[0], TensorProto.INT64, [1, "tokens"])
    style = graph.input(INPUTS[1], TensorProto.FLOAT, [1, STYLE_SIZE])
    speed = graph.input(INPUTS[2], TensorProto.FLOAT, [1])
    ids, acoustic, prosodic = row.reshape(-1), style.part(1, 0, STYLE_SIZE // 2), style.part(1, STYLE_SIZE // 2)

    states = _encoder(ids, weights / "bert", network.encoder)
    states = states.op("Tile", [1, weights["bert_encoder.weight"].shape[1] // network.encoder.hidden])
    if network.text_branch:
        states = states + graph.include(network.text_branch, row)
    states = _prosody_states(linear(states, weights / "bert_encoder"), prosodic, weights / "predictor.text_encoder")
    durations = _durations(states, speed, weights / "predictor")
    tokens = _token_of_frame(durations)
    shared = channels_first(bidirectional_lstm(states.op("Gather", tokens), weights / "predictor.shared"))
    pitch, energy = (_curve(shared, prosodic, weights / "predictor", name) for name in ("F0", "N"))
    text = channels_first(_text_encoder(ids, weights / "text_encoder").op("Gather", tokens))
    features = _decoder(text, pitch, energy, acoustic, weights / "decoder")
    graph.bits = max(bits, 16)  # in 8 bits, the generator alone moves a real voice's spectra by 1 dB
    samples = generator(features, pitch, acoustic, weights / "decoder.generator")

    graph.output(samples.op("Clip", -1.0, 1.0), "waveform", TensorProto.FLOAT, ["samples"])
    graph.output(durations, "duration", TensorProto.INT64, ["tokens"])
    return graph


def _encoder(ids: Value, weights: Weights, shape: Shape) -> Value:
    """ALBERT, which repeats one layer."""

    def norm(x: Value, weights: Weights) -> Value:
        return x.op("LayerNormalization", weights["weight"], weights["bias"], epsilon=1e-12)

    def by_head(x: Value) -> Value:
        return x.reshape(-1, shape.heads, shape.hidden // shape.heads).transpose(1, 0, 2)

    embeddings, layer = weights / "embeddings", weights / "encoder.albert_layer_groups.0.albert_layers.0"
    places = embeddings["position_embeddings.weight"] + embeddings["token_type_embeddings.weight"][0]
    x = ids.graph.op("Gather", embeddings["word_embeddings.weight"], ids) + ids.graph.value(places).part(
        0, 0, ids.size(0)
    )
    x = linear(norm(x, embeddings / "LayerNorm"), weights / "encoder.embedding_hidden_mapping_in")
    query, key, value, dense = (Linear(x, layer / "attention" / name) for name in ("query", "key", "value", "dense"))
    widen, narrow = Linear(x, layer / "ffn"), Linear(x, layer / "ffn_output")
    for _ in range(shape.layers):
        scores = by_head(query(x)) @ by_head(key(x)).transpose(0, 2, 1) / math.sqrt(shape.hidden // shape.heads)
        context = (scores.op("Softmax") @ by_head(value(x))).transpose(1, 0, 2).reshape(-1, shape.hidden)
        x = norm(dense(context) + x, layer / "attention.LayerNorm")
        x = norm(narrow(_gelu(widen(x))) + x, layer / "full_layer_layer_norm")
    return x


def _gelu(x: Value) -> Value:
    return x * 0.5 * (((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)).op("Tanh") + 1.0)


def _prosody_states(x: Value, style: Value, weights: Weights) -> Value:
    styles = style.op("Expand", x.size(0).op("Concat", [1], axis=0))
    for layer in range(0, weights.count("lstms"), 2):
        x = bidirectional_lstm(x.op("Concat", styles, axis=1), weights / "lstms" / layer)
        x = x.op("LayerNormalization", *scale_and_shift(style, weights / "lstms" / (layer + 1)))
    return x.op("Concat", styles, axis=1)


def _durations(prosody_states: Value, speed: Value, weights: Weights) -> Value:
    logits = linear(bidirectional_lstm(prosody_states, weights / "lstm"), weights / "duration_proj.linear_layer")
    frames = logits.op("Sigmoid").op("ReduceSum", [1], keepdims=0) / speed
    return frames.op("Round").op("Max", 1.0).op("Cast", to=TensorProto.INT64)


def _token_of_frame(durations: Value) -> Value:
    frames = durations.graph.op("Range", 0, durations.op("ReduceSum", keepdims=0), 1).reshape(-1, 1)
    is_past = frames.op("GreaterOrEqual", durations.op("CumSum", 0))
    return is_past.op("Cast", to=TensorProto.INT64).op("ReduceSum", [1], keepdims=0)


def _curve(x: Value, style: Value, weights: Weights, name: str) -> Value:
    for block in range(weights.count(name)):
        x = styled_block(x, style, weights / name / block)
    return conv(x, weights / f"{name}_proj")


def _text_encoder(ids: Value, weights: Weights) -> Value:
    x = ids.graph.op("Gather", weights["embedding.weight"], ids)
    for index in range(weights.count("cnn")):
        layer = weights / "cnn" / index
        x = time_first(conv(channels_first(x), layer / 0))
        x = leaky(x.op("LayerNormalization", layer["1.gamma"], layer["1.beta"]))
    return bidirectional_lstm(x, weights / "lstm")


def _decoder(text: Value, pitch: Value, energy: Value, style: Value, weights: Weights) -> Value:
    curves = conv(pitch, weights / "F0_conv", 2), conv(energy, weights / "N_conv", 2)
    skip = conv(text, weights / "asr_res.0").op("Concat", *curves, axis=1)
    x = styled_block(text.op("Concat", *curves, axis=1), style, weights / "encode")
    for block in range(weights.count("decode")):
        x = styled_block(x.op("Concat", skip, axis=1), style, weights / "decode" / block)
    return x
