"""The stage that learns the speaker's timing, pitch and energy. It needs no pass through the generator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.adapting.examples import Example
from plbert.adapting.model import AdaptedModel
from plbert.adapting.stage import Stage
from plbert.voice.network.synthesiser import prosodic_half, token_of_frame

_RATE, _STYLE_RATE, _PROJECTION_RATE = 5e-4, 1e-2, 2e-5
_BATCH, _CROP_FRAMES = 4, 160
_WORD_WEIGHT, _PITCH_WEIGHT = 1.5, 0.1
_PACED_EXAMPLES = 60
_LARGEST_SHIFT = 2.0  # of the duration predictor's logits


class ProsodyStage(Stage):
    name = "prosody"
    title = "learning timing, pitch and energy"
    trial_steps = 5

    def __init__(self, model: AdaptedModel, examples: Sequence[Example]) -> None:
        self._predictors = [*model.synthesiser.bert_encoder.parameters(), *model.synthesiser.predictor.parameters()]
        super().__init__(model, sorted(examples, key=lambda example: len(example.ids)))

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [
            (self._predictors, _RATE),
            ([self.model.prosodic_styles], _STYLE_RATE),
            ([self.model.projection], _PROJECTION_RATE),
        ]

    def loss(self, random: np.random.Generator) -> Tensor:
        model, predictor = self.model, self.model.synthesiser.predictor
        first = int(np.clip(random.integers(1 - _BATCH, len(self.examples)), 0, max(0, len(self.examples) - _BATCH)))
        chosen = self.examples[first : first + _BATCH]
        batch = [example.to(model.device) for example in chosen]
        prosody_states = model.prosody_states(batch)
        timing = [_timing_loss(*pair) for pair in zip(predictor.durations(prosody_states), batch, strict=True)]

        size = min(_CROP_FRAMES, *(example.frames for example in batch))
        crops = []
        for states, example, on_host in zip(prosody_states, batch, chosen, strict=True):
            start = int(random.integers(example.frames - size + 1))
            fine = slice(2 * start, 2 * (start + size))
            tokens = token_of_frame(on_host.durations)[start : start + size].to(model.device)
            crops.append((states[tokens], example.pitch[fine], example.energy[fine]))
        frame_states, real_pitch, real_energy = map(torch.stack, zip(*crops, strict=True))
        pitch, energy = predictor.pitch_and_energy(frame_states, prosodic_half(model.styles_of(batch)))
        curves = _PITCH_WEIGHT * F.smooth_l1_loss(pitch, real_pitch) + F.smooth_l1_loss(energy, real_energy)
        return torch.stack(timing).mean() + curves

    def halve(self) -> None:
        """Takes back half of the predictors' change, which may be overfitted. The style and the pace stay."""
        self.keep(0.5, self._predictors)
        self.finish()

    @torch.no_grad()
    def finish(self) -> None:
        """The losses aim at medians, which add up to too little. This shifts all durations to the speaker's pace."""
        predictor: Any = self.model.synthesiser.predictor
        output = predictor.duration_proj["linear_layer"]
        sample = self.examples[:: max(1, len(self.examples) // _PACED_EXAMPLES)]
        states = (self.model.prosody_states([example.to(self.model.device)]) for example in sample)
        logits = torch.cat([output(predictor.lstm(row)[0])[0, 1:-1] for row in states])
        frames = sum(int(example.durations[1:-1].sum()) for example in sample)
        shifts = torch.linspace(-_LARGEST_SHIFT, _LARGEST_SHIFT, 201).tolist()
        output.bias += min(shifts, key=lambda shift: abs(_whole_frames(logits + shift) - frames))


class ProsodicStyleStage(ProsodyStage):
    name = "prosodic style"
    title = "fitting the style to the speaker's pitch and pace"

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [([self.model.prosodic_styles], _STYLE_RATE)]

    def finish(self) -> None:
        """Leaves the predictor as it is."""


def word_errors(durations: Tensor, example: Example) -> Tensor:
    """By how many frames each word, with the pause after it, is too long. The silence at the end doesn't count."""
    errors = (durations[: len(example.ids)] - example.durations)[:-1]
    return errors.new_zeros(example.words + 1).index_add(0, example.word_of_token[:-1], errors)[1:]


def _timing_loss(durations: Tensor, example: Example) -> Tensor:
    tokens = F.smooth_l1_loss(durations[: len(example.ids)], example.durations.float())
    return tokens + _WORD_WEIGHT * word_errors(durations, example).abs().mean()


def _whole_frames(logits: Tensor) -> int:
    return int(logits.sigmoid().sum(-1).round().clamp(min=1).sum())
