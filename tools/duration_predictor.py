"""Fine-tunes Kokoro's real duration predictor on aligned recordings, at StyleTTS2's learning rates and batch size.

The encoder is frozen. The recordings give no lengths of single symbols, so the loss is on words, each with its pause.
"""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from plbert.model.encoder import Pair

_FRAME_SECONDS, _BATCH = 0.025, 8
_RATE, _ENCODER_RATE, _DECAY_SHARE = 1e-4, 1e-5, 0.3


class Timed(NamedTuple):
    states: Tensor
    vectors: Tensor  # of the text branch
    spans: Tensor  # from each word's start to the next one's
    seconds: Tensor


def frames(model: Any, states: Tensor, style: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Each symbol's duration before rounding, and the features that pitch is predicted from."""
    padding = torch.arange(states.shape[1]) >= lengths[:, None]
    features = model.predictor.text_encoder(model.bert_encoder(states).mT, style, lengths, padding)
    packed = model.predictor.lstm(pack_padded_sequence(features, lengths, batch_first=True, enforce_sorted=False))[0]
    return model.predictor.duration_proj(pad_packed_sequence(packed, batch_first=True)[0]).sigmoid().sum(-1), features


class DurationModel(nn.Module):
    """Copies of the voice's layers from the encoder's states to durations. A `gain` of 0 is no text branch."""

    def __init__(self, voice: Any, bridge: Pair, styles: Tensor, vector_size: int, gain: float) -> None:
        super().__init__()
        self.bert_encoder, self.predictor = deepcopy(voice.bert_encoder), nn.Module()
        self.bert_encoder.load_state_dict(dict(zip(("weight", "bias"), bridge, strict=True)))
        for name in ("text_encoder", "lstm", "duration_proj"):
            self.predictor.add_module(name, deepcopy(getattr(voice.predictor, name)))
        self.text_projection = nn.Linear(vector_size, self.bert_encoder.in_features, bias=False)
        nn.init.zeros_(self.text_projection.weight)
        self._styles, self._gain = styles, gain

    def forward(self, batch: Sequence[Timed]) -> list[Tensor]:
        """Each recording's errors, in seconds."""
        lengths = torch.tensor([len(each.states) for each in batch])
        states, vectors = (pad_sequence([each[part] for each in batch], batch_first=True) for part in (0, 1))
        copies = self.bert_encoder.in_features // states.shape[-1]
        states = states.repeat(1, 1, copies) + self.text_projection(vectors * self._gain)
        style = self._styles[lengths - 3, 0, 128:]
        durations = self._unpacked(states, style) if self.training else frames(self, states, style, lengths)[0]
        totals = F.pad(durations.cumsum(1), (1, 0)) * _FRAME_SECONDS
        return [(row[each.spans].diff()[:, 0] - each.seconds).abs() for row, each in zip(totals, batch, strict=True)]

    def _unpacked(self, states: Tensor, style: Tensor) -> Tensor:
        """What `frames` gives for rows of one length. Packed LSTMs are slow on a CPU."""
        predictor: Any = self.predictor
        x, styles = self.bert_encoder(states), style[:, None].expand(-1, states.shape[1], -1)
        for lstm, norm in zip(predictor.text_encoder.lstms[::2], predictor.text_encoder.lstms[1::2], strict=True):
            x = norm(F.dropout(lstm(torch.cat([x, styles], -1))[0], predictor.text_encoder.dropout), style)
        x = F.dropout(predictor.lstm(torch.cat([x, styles], -1))[0], 0.5)
        return predictor.duration_proj(x).sigmoid().sum(-1)


def fine_tune(model: DurationModel, fit: Sequence[Timed], steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    voice = [*model.bert_encoder.parameters(), *model.predictor.parameters()]
    encoder: dict[str, Any] = {"params": model.text_projection.parameters(), "lr": _ENCODER_RATE, "betas": (0.9, 0.99)}
    optimizer = torch.optim.AdamW([{"params": voice}, encoder], _RATE, (0.0, 0.99), 1e-9, 1e-4, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(1, (1 - step / steps) / _DECAY_SHARE))
    random, lengths = np.random.default_rng(seed), np.array([len(each.states) for each in fit])
    batches: list[np.ndarray] = []
    for _ in range(steps):
        if not batches:  # of nearly one length
            alike = np.array_split((lengths + 2 * random.random(len(fit))).argsort(), max(1, len(fit) // _BATCH))
            batches = [alike[index] for index in random.permutation(len(alike))]
        optimizer.zero_grad()
        torch.cat(model.train()([fit[index] for index in batches.pop()])).mean().backward()
        optimizer.step()
        schedule.step()


@torch.no_grad()
def errors_ms(model: DurationModel, scored: Sequence[Timed]) -> np.ndarray:
    """For each word of `scored`, which should be sorted by length."""
    errors = [own for at in range(0, len(scored), 32) for own in model.eval()(scored[at : at + 32])]
    return 1000 * torch.cat(errors).numpy()
