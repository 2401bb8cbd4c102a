"""The predictors of duration, pitch and energy. StyleTTS2's and Kokoro's have the same design.

Rows are never packed, so all rows of a batch must have one length.
"""

from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn

from plbert.voice.network.layers import AdaptiveLayerNorm, StyledBlock, bidirectional_lstm


class Predictor(nn.Module):
    def __init__(self, hidden: int, style_size: int, blocks: int, longest_duration: int) -> None:
        super().__init__()
        self.style_size = style_size
        lstms = nn.ModuleList()
        for _ in range(blocks):
            lstms.extend([bidirectional_lstm(hidden + style_size, hidden), AdaptiveLayerNorm(hidden, style_size)])
        self.text_encoder = nn.ModuleDict({"lstms": lstms})
        self.lstm = bidirectional_lstm(hidden + style_size, hidden)
        self.duration_proj = nn.ModuleDict({"linear_layer": nn.Linear(hidden, longest_duration)})
        self.shared = bidirectional_lstm(hidden + style_size, hidden)
        self.F0 = _curve_blocks(hidden, style_size)
        self.N = _curve_blocks(hidden, style_size)
        self.F0_proj = nn.Conv1d(hidden // 2, 1, 1)
        self.N_proj = nn.Conv1d(hidden // 2, 1, 1)

    @classmethod
    def sized_for(cls, tensors: Mapping[str, Tensor]) -> Self:
        longest_duration, hidden = tensors["duration_proj.linear_layer.weight"].shape
        style_size = tensors["text_encoder.lstms.1.fc.weight"].shape[1]
        blocks = sum(name.startswith("text_encoder.") and name.endswith("fc.bias") for name in tensors)
        return cls(hidden, style_size, blocks, longest_duration)

    def prosody_states(self, x: Tensor, style: Tensor) -> Tensor:
        """From the output of `bert_encoder`, [batch, tokens, hidden], to [batch, tokens, hidden + style]."""
        styles = style[:, None].expand(-1, x.shape[1], -1)
        layers = list(self.text_encoder["lstms"].children())
        for lstm, norm in zip(layers[::2], layers[1::2], strict=True):
            x, _ = lstm(torch.cat([x, styles], dim=-1))
            x = norm(x, style)
        return torch.cat([x, styles], dim=-1)

    def durations(self, prosody_states: Tensor) -> Tensor:
        """Each token's frames, at 40 a second and not rounded: [batch, tokens]."""
        x, _ = self.lstm(prosody_states)
        return self.duration_proj["linear_layer"](x).sigmoid().sum(-1)

    def pitch_and_energy(self, frame_states: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """From each frame's prosody state to two curves of [batch, 2 * frames]. Pitch is in Hz, and 0 if unvoiced."""
        shared, _ = self.shared(frame_states)
        pitch = energy = shared.transpose(1, 2)  # [batch, hidden, frames]
        for pitch_block, energy_block in zip(self.F0, self.N, strict=True):
            pitch = pitch_block(pitch, style)
            energy = energy_block(energy, style)
        return self.F0_proj(pitch)[:, 0], self.N_proj(energy)[:, 0]


def _curve_blocks(hidden: int, style_size: int) -> nn.ModuleList:
    return nn.ModuleList(
        [
            StyledBlock(hidden, hidden, style_size),
            StyledBlock(hidden, hidden // 2, style_size, doubles_rate=True),
            StyledBlock(hidden // 2, hidden // 2, style_size),
        ]
    )
