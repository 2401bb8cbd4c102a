"""Locality-biased initialisation. Stock ALBERT sits on a plateau until it finds that a phoneme's neighbours matter.

Here some heads begin by looking at a fixed offset. Only the initial weights differ, and all of them train.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from plbert.model.encoder import Encoder
from plbert.model.heads import PLBert

_POSITION_DIMENSIONS = 32
_SLOWEST_BY = 200
_SYMBOL_DEVIATION = 0.6
_SHARPNESS = 1.5


@torch.no_grad()
def initialize(model: PLBert, seed: int, local: bool = True) -> None:
    """Depends on the seed alone, and leaves the global random state as it is."""
    random = torch.Generator().manual_seed(seed)
    for module in model.modules():
        if isinstance(module, nn.Linear | nn.Embedding):
            module.weight.normal_(0, 0.02, generator=random)
        if isinstance(module, nn.Linear):
            module.bias.zero_()
    if local:
        _bias_to_neighbours(model.encoder, random)


def untrained(trained: nn.Module) -> Encoder:
    """The same phoneme encoder as ALBERT initialises it: the baseline of every probe."""
    like = next(module for module in trained.modules() if isinstance(module, Encoder))
    model = PLBert(like.shape, like.symbols.num_embeddings, heads={})
    initialize(model, seed=0, local=False)
    return model.encoder.to(like.symbols.weight.device)


@torch.no_grad()
def start_at_frequencies(model: PLBert, symbols: np.ndarray, classes: np.ndarray) -> None:
    """Sets the heads' biases to the log frequencies, so that no steps are spent on learning them."""
    for head, counts in ((model.phoneme_head, symbols), (model.word_head, classes)):
        head.bias.copy_(torch.from_numpy(np.log((counts + 1) / counts.sum())))


def _bias_to_neighbours(encoder: Encoder, random: torch.Generator) -> None:
    shape = encoder.shape
    head_size = shape.hidden // shape.heads
    size = min(_POSITION_DIMENSIONS, head_size, shape.embedding // 2, shape.hidden // 2) // 2 * 2
    frequencies = math.pi / 2 * _SLOWEST_BY ** -torch.linspace(0, 1, size // 2)
    angles = torch.arange(encoder.positions.num_embeddings)[:, None] * frequencies

    # The first dimensions hold the position and the rest the symbol, and the projection keeps them apart.
    encoder.segments.weight.zero_()
    encoder.positions.weight.zero_()[:, :size] = torch.cat([angles.sin(), angles.cos()], dim=1)
    encoder.symbols.weight.normal_(0, _SYMBOL_DEVIATION, generator=random)[:, :size] = 0
    projection = encoder.projection.weight.zero_()
    projection[:size, :size] = torch.eye(size)
    projection[size:, size:].normal_(0, shape.embedding**-0.5, generator=random)

    offsets = (1, -1, 2, -2, 4, -4, 8, -8) if shape.heads >= 8 else (1, -1, 3, -3)
    for head, offset in enumerate(offsets[: shape.heads]):
        rows = slice(head * head_size, head * head_size + size)
        encoder.key.weight[rows, :size] += _SHARPNESS * torch.eye(size)
        encoder.query.weight[rows, :size] += _SHARPNESS * _shift(frequencies * offset)


def _shift(angles: Tensor) -> Tensor:
    """The rotation that turns the sines and cosines of a position into those of one further on."""
    cos, sin = angles.cos().diag(), angles.sin().diag()
    return torch.cat([torch.cat([cos, sin], dim=1), torch.cat([-sin, cos], dim=1)])
