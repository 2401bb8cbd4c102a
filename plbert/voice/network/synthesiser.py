"""A whole Kokoro after its encoder. `forward` calls the stages in order, and tuning calls them one by one."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from plbert.voice.network.decoder import Decoder, TextEncoder
from plbert.voice.network.predictor import Predictor

DURATION_FRAMES_A_SECOND = 40  # pitch and energy have twice as many


class Prosody(NamedTuple):
    durations: Tensor  # [tokens], in whole frames
    pitch: Tensor  # [1, 2 * frames], in Hz
    energy: Tensor  # [1, 2 * frames]


class Synthesiser(nn.Module):
    """It takes one utterance at a time. The decoder reads the first half of a style, and the predictor the second."""

    def __init__(self, bert_encoder: nn.Linear, predictor: Predictor, text_encoder: TextEncoder, decoder: Decoder):
        super().__init__()
        self.bert_encoder = bert_encoder
        self.predictor = predictor
        self.text_encoder = text_encoder
        self.decoder = decoder

    def forward(self, ids: Tensor, states: Tensor, style: Tensor, speed: float | Tensor = 1) -> tuple[Tensor, Prosody]:
        """`ids` is [1, tokens], `states` the encoder's for them, and `style` [1, 256]. The samples are [1, samples]."""
        prosody = self.prosody(states, style, speed)
        features = self.features(ids, prosody, style)
        return self.decoder.generator(features, prosody.pitch, acoustic_half(style)), prosody

    def prosody_states(self, states: Tensor, style: Tensor) -> Tensor:
        return self.predictor.prosody_states(self.bert_encoder(states), prosodic_half(style))

    def prosody(self, states: Tensor, style: Tensor, speed: float | Tensor = 1) -> Prosody:
        prosody_states = self.prosody_states(states, style)
        durations = (self.predictor.durations(prosody_states)[0] / speed).round().clamp(min=1).long()
        return self.prosody_with(durations, prosody_states, style)

    def prosody_with(self, durations: Tensor, prosody_states: Tensor, style: Tensor) -> Prosody:
        """Predicts pitch and energy under the given durations."""
        frame_states = prosody_states[:, token_of_frame(durations)]
        return Prosody(durations, *self.predictor.pitch_and_energy(frame_states, prosodic_half(style)))

    def features(self, ids: Tensor, prosody: Prosody, style: Tensor) -> Tensor:
        """The generator's input: [1, channels, 2 * frames]."""
        frame_states = self.text_encoder(ids)[:, token_of_frame(prosody.durations)]
        return self.decoder(frame_states, prosody.pitch, prosody.energy, acoustic_half(style))


def token_of_frame(durations: Tensor) -> Tensor:
    ends = durations.cumsum(0)
    frames = torch.arange(ends[-1], device=durations.device)  # type: ignore[call-overload]
    return (frames[:, None] >= ends).sum(1)


def acoustic_half(style: Tensor) -> Tensor:
    return style.chunk(2, dim=-1)[0]


def prosodic_half(style: Tensor) -> Tensor:
    return style.chunk(2, dim=-1)[1]
