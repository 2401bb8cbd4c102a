"""A small predictor of StyleTTS2's kind: bidirectional LSTMs, and a length for each symbol that a word adds up."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from plbert.evaluation.speech.task import LENGTH, PAUSE, PITCH

_WIDTH, _HIDDEN, _DROPOUT = 64, 48, 0.1
_STEPS, _EPOCHS, _MIN_STEPS, _WARMUP, _CHECK_EVERY = 900, 12, 100, 30, 100
_BATCH, _RATE, _DECAY, _AVERAGING = 16, 6e-3, 0.1, 0.02
_STOPPING_SHARE = 0.1
_LOSS_WEIGHTS = torch.tensor([20, 2, 0.2])  # of seconds, of a pause's cross-entropy, and of semitones
_WIDTH_STEP = 16


class Example(NamedTuple):
    features: Tensor  # a row for each symbol
    spans: Tensor  # a row for each word
    targets: Tensor


class _Predictor(nn.Module):
    """It draws from its own generator, so several can be fitted side by side and still come out the same."""

    def __init__(self, inputs: int, random: torch.Generator) -> None:
        super().__init__()
        with torch.device("meta"):
            self.entry, self.exit = nn.Linear(inputs, _WIDTH, bias=False), nn.Linear(2 * _HIDDEN, 3)
            self.lstm = nn.LSTM(_WIDTH, _HIDDEN, num_layers=2, batch_first=True, bidirectional=True)
        self.to_empty(device="cpu")
        for parameter in (*self.lstm.parameters(), *self.exit.parameters()):
            parameter.data.uniform_(-(_HIDDEN**-0.5), _HIDDEN**-0.5, generator=random)
        self.entry.weight.data.normal_(0, 0.05, generator=random)

    def forward(self, examples: Sequence[Example], dropout: torch.Generator | None = None) -> Tensor:
        """A row for each word: seconds, the logit of a pause after it, and semitones."""
        x = pad_sequence([example.features for example in examples], batch_first=True)
        x = F.pad(self.entry(x), (0, 0, 0, -x.shape[1] % _WIDTH_STEP))  # few shapes
        if dropout:
            x = x * (torch.rand(x.shape, generator=dropout) >= _DROPOUT) / (1 - _DROPOUT)
        seconds, pauses, pitches = self.exit(self.lstm(x)[0]).unbind(-1)
        row = torch.repeat_interleave(torch.tensor([len(example.spans) for example in examples]))
        start, end = torch.cat([example.spans for example in examples]).T

        def summed(values: Tensor) -> Tensor:
            totals = values.cumsum(1)
            return totals[row, end - 1] - totals[row, start - 1]

        pitch = summed(pitches) / (end - start).clamp(min=1)
        return torch.stack([summed(0.1 * F.softplus(seconds)), pauses[row, end] - 2, pitch], dim=1)


def steps_for(examples: int) -> int:
    return min(_STEPS, max(_MIN_STEPS, _EPOCHS * examples // _BATCH))


def fit_and_predict(
    fit: Sequence[Example], scored: Sequence[Example], seed: int, stepped: Callable[[], None]
) -> np.ndarray:
    """A row for each word of `scored`. A part of `fit` chooses when to stop; `scored` chooses nothing."""
    random, held, steps = torch.Generator().manual_seed(seed), int(_STOPPING_SHARE * len(fit)) + 1, steps_for(len(fit))
    stopping, batches = fit[:held], _batches(fit[held:], random)
    model = _Predictor(fit[0].features.shape[1], random)
    average, candidates = deepcopy(model), []
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=_DECAY, fused=True)
    for step in range(1, steps + 1):
        optimizer.param_groups[0]["lr"] = _RATE * min(1, step / _WARMUP, 2 * (steps - step + 1) / steps)
        batch = next(batches)
        optimizer.zero_grad()
        _loss(model(batch, random), batch).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        for mean, parameter in zip(average.parameters(), model.parameters(), strict=True):
            mean.data.lerp_(parameter.data, max(_AVERAGING, 1 / step))
        if step % _CHECK_EVERY == 0 or step == steps:
            candidates.append((float(_loss(_predict(average, stopping), stopping)), deepcopy(average)))
        stepped()
    return _predict(min(candidates, key=lambda candidate: candidate[0])[1], scored).numpy()


def _batches(examples: Sequence[Example], random: torch.Generator) -> Iterator[list[Example]]:
    """Of similar lengths, so that little is padding."""
    lengths = torch.tensor([len(example.features) for example in examples])
    while True:
        batches = (lengths + 12 * torch.rand(len(lengths), generator=random)).argsort().split(_BATCH)
        for batch in torch.randperm(len(batches), generator=random).tolist():
            yield [examples[index] for index in batches[batch].tolist()]


@torch.no_grad()
def _predict(model: _Predictor, examples: Sequence[Example]) -> Tensor:
    predicted: dict[int, Tensor] = {}
    for batch in torch.tensor([len(example.features) for example in examples]).argsort(stable=True).split(_BATCH):
        part = [examples[index] for index in batch.tolist()]
        predicted.update(
            zip(batch.tolist(), model(part).split([len(recording.spans) for recording in part]), strict=True)
        )
    return torch.cat([predicted[index] for index in range(len(examples))])


def _loss(predicted: Tensor, examples: Sequence[Example]) -> Tensor:
    targets = torch.cat([example.targets for example in examples])
    known, targets = targets.isfinite(), targets.nan_to_num()
    pauses = F.binary_cross_entropy_with_logits(predicted[:, PAUSE], targets[:, PAUSE], reduction="none")
    errors = (predicted - targets).abs()
    losses = torch.stack([errors[:, LENGTH], pauses, errors[:, PITCH]], dim=1)
    return ((losses * known).sum(0) / known.sum(0).clamp(min=1)) @ _LOSS_WEIGHTS
