"""What the symbols sound like: the text encoder, and the decoder that makes the generator's input from its states."""

from collections.abc import Mapping
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.voice.network.generator import Generator
from plbert.voice.network.layers import LEAK, StyledBlock, bidirectional_lstm, same_length_conv


class ChannelNorm(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gamma = nn.Parameter(torch.ones(channels))
        self.beta = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:  # [batch, channels, tokens]
        return F.layer_norm(x.transpose(1, 2), [len(self.gamma)], self.gamma, self.beta).transpose(1, 2)


class TextEncoder(nn.Module):
    def __init__(self, symbols: int, hidden: int, kernel: int, layers: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, hidden)
        self.cnn = nn.Sequential()
        for _ in range(layers):
            conv = same_length_conv(hidden, hidden, kernel)
            self.cnn.append(nn.Sequential(conv, ChannelNorm(hidden), nn.LeakyReLU(LEAK)))
        self.lstm = bidirectional_lstm(hidden, hidden)

    @classmethod
    def sized_for(cls, tensors: Mapping[str, Tensor]) -> Self:
        symbols, hidden = tensors["embedding.weight"].shape
        layers = sum(name.endswith("gamma") for name in tensors)
        return cls(symbols, hidden, tensors["cnn.0.0.weight"].shape[-1], layers)

    def forward(self, ids: Tensor) -> Tensor:
        """From [batch, tokens] to [batch, tokens, hidden]."""
        x = self.cnn(self.embedding(ids).transpose(1, 2))
        return self.lstm(x.transpose(1, 2))[0]


class Decoder(nn.Module):
    def __init__(self, hidden: int, style_size: int, width: int, skip: int, generator_width: int) -> None:
        super().__init__()
        self.F0_conv = nn.Conv1d(1, 1, 3, stride=2, padding=1)
        self.N_conv = nn.Conv1d(1, 1, 3, stride=2, padding=1)
        self.asr_res = nn.Sequential(nn.Conv1d(hidden, skip, 1))
        self.encode = StyledBlock(hidden + 2, width, style_size)
        self.decode = nn.ModuleList(StyledBlock(width + skip + 2, width, style_size) for _ in range(3))
        self.decode.append(StyledBlock(width + skip + 2, generator_width, style_size, doubles_rate=True))
        self.generator = Generator(generator_width, style_size)

    @classmethod
    def sized_for(cls, tensors: Mapping[str, Tensor]) -> Self:
        skip, hidden, _ = tensors["asr_res.0.weight"].shape
        style_size = tensors["encode.norm1.fc.weight"].shape[1]
        width = len(tensors["encode.conv1.weight"])
        return cls(hidden, style_size, width, skip, len(tensors["generator.ups.0.weight"]))

    def forward(self, frame_states: Tensor, pitch: Tensor, energy: Tensor, style: Tensor) -> Tensor:
        """From each frame's text state, [batch, frames, hidden], to features of [batch, channels, 2 * frames]."""
        text = frame_states.transpose(1, 2)
        curves = torch.cat([self.F0_conv(pitch[:, None]), self.N_conv(energy[:, None])], dim=1)  # [batch, 2, frames]
        skip = torch.cat([self.asr_res(text), curves], dim=1)
        x = self.encode(torch.cat([text, curves], dim=1), style)
        for block in self.decode:
            x = block(torch.cat([x, skip], dim=1), style)
        return x
