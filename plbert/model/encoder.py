"""A lean forward pass that gives what `transformers.AlbertModel` gives for the same weights.

ALBERT repeats one layer, so its weights are cast and its three attention projections fused once for all repeats.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.config import MAX_POSITIONS, Shape

NORM_EPSILON = 1e-12
# Far below any score. cuDNN's attention is reported to give NaN for values near the end of the type's range.
_BLOCKED = -1e4
Pair = tuple[Tensor, Tensor]


class LayerWeights(NamedTuple):
    qkv: Pair
    attention_out: Pair
    attention_norm: Pair
    ffn_in: Pair
    ffn_out: Pair
    ffn_norm: Pair


def plain_attention(qkv: Tensor, attention_bias: Tensor) -> Tensor:
    """On a CPU the fused kernel's backward pass is slower than plain matrix products."""
    query, key, value = qkv.contiguous().unbind()
    return (query @ key.transpose(-2, -1)).add_(attention_bias).softmax(-1) @ value


def fused_attention(qkv: Tensor, attention_bias: Tensor) -> Tensor:
    query, key, value = qkv.unbind()
    return F.scaled_dot_product_attention(query, key, value, attention_bias, scale=1.0)  # the weights are scaled


def layer(x: Tensor, attention_bias: Tensor, weights: LayerWeights, heads: int) -> Tensor:
    """One repeat. `x` is (rows, width, hidden), and `attention_bias` is added to the attention scores."""
    rows, width, hidden = x.shape
    qkv = F.linear(x, *weights.qkv).view(rows, width, 3, heads, hidden // heads).permute(2, 0, 3, 1, 4)
    context = (plain_attention if x.device.type == "cpu" else fused_attention)(qkv, attention_bias)
    x = _norm(F.linear(context.transpose(1, 2).flatten(2), *weights.attention_out) + x, weights.attention_norm)
    inner = F.gelu(F.linear(x, *weights.ffn_in), approximate="tanh")
    return _norm(F.linear(inner, *weights.ffn_out) + x, weights.ffn_norm)


def layer_flops(shape: Shape, width: int) -> int:
    """The FLOPs of one layer for one phoneme, forward and backward."""
    return 6 * shape.hidden * (4 * shape.hidden + 2 * shape.ffn + 2 * width)


class Encoder(nn.Module):
    def __init__(self, shape: Shape, symbols: int) -> None:
        super().__init__()
        self.shape = shape
        self.training_layer = layer  # or its compiled form
        self.symbols = nn.Embedding(symbols, shape.embedding)
        self.positions = nn.Embedding(MAX_POSITIONS, shape.embedding)
        self.segments = nn.Embedding(2, shape.embedding)
        self.embedding_norm = nn.LayerNorm(shape.embedding, NORM_EPSILON)
        self.projection = nn.Linear(shape.embedding, shape.hidden)
        self.query = nn.Linear(shape.hidden, shape.hidden)
        self.key = nn.Linear(shape.hidden, shape.hidden)
        self.value = nn.Linear(shape.hidden, shape.hidden)
        self.attention_out = nn.Linear(shape.hidden, shape.hidden)
        self.attention_norm = nn.LayerNorm(shape.hidden, NORM_EPSILON)
        self.ffn_in = nn.Linear(shape.hidden, shape.ffn)
        self.ffn_out = nn.Linear(shape.ffn, shape.hidden)
        self.ffn_norm = nn.LayerNorm(shape.hidden, NORM_EPSILON)

    def forward(
        self, ids: Tensor, utterances: Tensor, positions: Tensor | None = None, dtype: torch.dtype = torch.float32
    ) -> Tensor:
        """Hidden states in `dtype`. Positions attend to those with the same `utterances` value, as in a 0/1 mask."""
        places = self.positions.weight[: ids.shape[1]] if positions is None else self.positions(positions)
        x = self.symbols(ids) + places + self.segments.weight[0]
        x = F.linear(self.embedding_norm(x).to(dtype), *cast(self.projection, dtype))
        attention_bias = (utterances[:, None, :, None] != utterances[:, None, None, :]).to(dtype) * _BLOCKED
        weights = self._layer_weights(dtype, ids.device)
        repeat = self.training_layer if torch.is_grad_enabled() else layer
        for _ in range(self.shape.layers):
            x = repeat(x, attention_bias, weights, self.shape.heads)
        return x

    def features(self, ids: Tensor, mask: Tensor, dtype: torch.dtype) -> Tensor:
        """All that a fine-tune can learn to read. An encoder with a text branch has more than its states."""
        return self(ids, mask, dtype=dtype)

    def set_layers(self, layers: int) -> None:
        self.shape = self.shape.model_copy(update={"layers": layers})

    def _layer_weights(self, dtype: torch.dtype, device: torch.device) -> LayerWeights:
        scale = (self.shape.hidden // self.shape.heads) ** -0.5
        weight = torch.cat([self.query.weight * scale, self.key.weight, self.value.weight])
        bias = torch.cat([self.query.bias * scale, self.key.bias, self.value.bias])
        # A CPU sums the norm's gradients in its weights' type, which must not be 16 bits; a GPU sums in 32 anyway.
        norm_dtype = torch.float32 if device.type == "cpu" else dtype
        return LayerWeights(
            (weight.to(dtype), bias.to(dtype)),
            cast(self.attention_out, dtype),
            cast(self.attention_norm, norm_dtype),
            cast(self.ffn_in, dtype),
            cast(self.ffn_out, dtype),
            cast(self.ffn_norm, norm_dtype),
        )


def cast(module: nn.Linear | nn.LayerNorm, dtype: torch.dtype) -> Pair:
    return module.weight.to(dtype), module.bias.to(dtype)


def _norm(x: Tensor, weights: Pair) -> Tensor:
    return F.layer_norm(x, [int(x.shape[-1])], *weights, NORM_EPSILON)
