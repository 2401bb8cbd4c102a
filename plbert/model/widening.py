"""Widens a model by a whole factor without changing what it computes: each state is repeated that many times."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.config import Shape
from plbert.model.encoder import Encoder

_NOISE = 0.5  # of a weight's own size
_READERS = ("query", "key", "value", "attention_out", "ffn_in")
_WRITERS = ("projection", "query", "key", "value", "attention_out", "attention_norm", "ffn_out", "ffn_norm")


def wider_shape(narrow: Shape, hidden: int, ffn: int) -> Shape:
    heads = narrow.heads * (hidden // narrow.hidden)
    return narrow.model_copy(update={"hidden": hidden, "heads": heads, "ffn": max(ffn, narrow.ffn)})


def widen(narrow: Encoder, shape: Shape, seed: int = 0) -> Encoder:
    with torch.device("meta"):
        wide = Encoder(shape, narrow.symbols.num_embeddings)
    wide.load_state_dict(widen_weights(narrow.state_dict(), narrow.shape, shape, seed), assign=True)
    return wide


@torch.no_grad()
def widen_weights(weights: Mapping[str, Tensor], narrow: Shape, wide: Shape, seed: int = 0) -> dict[str, Tensor]:
    """Of an encoder, or of a whole model with its heads. The result is on the CPU."""
    copies, added = wide.hidden // narrow.hidden, wide.ffn - narrow.ffn
    random, result = torch.Generator().manual_seed(seed), {}
    for name in sorted(weights):
        (module, kind), tensor = name.split(".")[-2:], weights[name].cpu()
        if module in _WRITERS:
            tensor = torch.cat([tensor] * copies)
        if kind == "weight" and (module in _READERS or module.endswith("_head")):
            tensor = reading_copies(tensor, copies, random)
        # New units of the feed-forward layer are heard by nothing yet. They need inputs, or they would never train.
        if (module, kind) == ("ffn_in", "weight"):
            tensor = torch.cat([tensor, tensor.std() * torch.randn(added, wide.hidden, generator=random)])
        elif (module, kind) in (("ffn_in", "bias"), ("ffn_out", "weight")):
            tensor = F.pad(tensor, (0, added))
        result[name] = tensor.clone()
    return result


def reading_copies(weight: Tensor, copies: int, random: torch.Generator) -> Tensor:
    """Shares each input's weight among its copies. The shares are uneven, so that the copies train apart."""
    noise = torch.randn(len(weight), copies, weight.shape[1], generator=random) * (_NOISE * weight.std() / copies)
    return (weight[:, None] / copies + noise - noise.mean(1, keepdim=True)).flatten(1)
