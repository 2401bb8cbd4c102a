"""Widens an encoder by a whole factor without changing what it computes: each state is repeated that many times."""

import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.config import Shape
from plbert.model.encoder import Encoder

_NOISE = 0.5  # of a weight's own size


def wider_shape(narrow: Shape, hidden: int, ffn: int) -> Shape:
    heads = narrow.heads * (hidden // narrow.hidden)
    return narrow.model_copy(update={"hidden": hidden, "heads": heads, "ffn": max(ffn, narrow.ffn)})


@torch.no_grad()
def widen(narrow: Encoder, shape: Shape, seed: int = 0) -> Encoder:
    copies, added = shape.hidden // narrow.shape.hidden, shape.ffn - narrow.shape.ffn
    random, weights = torch.Generator().manual_seed(seed), {}
    for name, tensor in narrow.state_dict().items():
        module, tensor = name.partition(".")[0], tensor.cpu()
        if module not in ("symbols", "positions", "segments", "embedding_norm", "ffn_in"):
            tensor = torch.cat([tensor] * copies)
        if tensor.ndim == 2 and module in ("query", "key", "value", "attention_out", "ffn_in"):
            tensor = reading_copies(tensor, copies, random)
        # New feed-forward units have zero output weights. They need nonzero input weights, or they get no gradient.
        if name == "ffn_in.weight":
            tensor = torch.cat([tensor, tensor.std() * torch.randn(added, shape.hidden, generator=random)])
        weights[name] = F.pad(tensor, (0, added)) if name in ("ffn_in.bias", "ffn_out.weight") else tensor
    with torch.device("meta"):
        wide = Encoder(shape, narrow.symbols.num_embeddings)
    wide.load_state_dict({name: tensor.clone() for name, tensor in weights.items()}, assign=True)
    return wide


def reading_copies(weight: Tensor, copies: int, random: torch.Generator) -> Tensor:
    """Shares each input's weight among its copies. The shares are uneven, so that the copies train apart."""
    noise = torch.randn(len(weight), copies, weight.shape[1], generator=random) * (_NOISE * weight.std() / copies)
    return (weight[:, None] / copies + noise - noise.mean(1, keepdim=True)).flatten(1)
