"""Real training steps with no corpus, to see that a device works."""

import torch
import torch.nn.functional as F

from plbert.config import Optimizing, Shape
from plbert.core.errors import PlbertError
from plbert.model.encoder import cast
from plbert.model.heads import PLBert
from plbert.model.initialize import initialize
from plbert.training.optimizer import Optimizer

_SYMBOLS = 32


def try_step(device: torch.device, dtype: torch.dtype) -> None:
    model = PLBert(Shape(hidden=128, heads=2, ffn=128, layers=2), _SYMBOLS, {"word": _SYMBOLS})
    initialize(model, seed=0)
    optimizer = Optimizer(model.to(device), Optimizing(), dtype)
    places = torch.arange(256, device=device).view(2, -1)
    losses = []
    for _ in range(3):
        logits = F.linear(model.encoder(places % _SYMBOLS, places // 50, dtype=dtype), *cast(model.word_head, dtype))
        loss = F.cross_entropy(logits.float().flatten(0, 1), places.flatten() % _SYMBOLS)
        loss.backward()
        optimizer.step(1, loss.detach(), 1)
        losses.append(loss.item())
    if not losses[-1] < losses[0]:
        raise PlbertError(f"training on {device} doesn't work: the loss went from {losses[0]:.2f} to {losses[-1]:.2f}.")
