"""A voice's duration predictor, rebuilt from its tensors. StyleTTS2's and Kokoro's have the same design."""

from collections.abc import Mapping
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class DurationPredictor(nn.Module):
    """Bidirectional LSTMs that each read the style too, with a norm between them that the style scales and shifts."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        super().__init__()

        def loaded(prefix: str, module: nn.Module) -> nn.Module:
            module.load_state_dict({name: tensors[f"{prefix}.{name}"] for name in module.state_dict()})
            return module

        doubled, self.style_size = tensors["text_encoder.lstms.1.fc.weight"].shape
        size, blocks = (
            doubled // 2,
            sum(name.startswith("text_encoder") and name.endswith("fc.bias") for name in tensors),
        )
        names = [*(f"text_encoder.lstms.{2 * index}" for index in range(blocks)), "lstm"]
        self.lstms = nn.ModuleList(
            loaded(name, nn.LSTM(size + self.style_size, size // 2, batch_first=True, bidirectional=True))
            for name in names
        )
        self.norms = nn.ModuleList(
            loaded(f"text_encoder.lstms.{2 * index + 1}.fc", nn.Linear(self.style_size, doubled))
            for index in range(blocks)
        )
        self.exit = loaded(
            "duration_proj.linear_layer", nn.Linear(size, len(tensors["duration_proj.linear_layer.bias"]))
        )
        self.requires_grad_(False)

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor]) -> Self | None:
        """None for a predictor of another design."""
        try:
            return cls(tensors)
        except (KeyError, ValueError, RuntimeError):
            return None

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        """From rows of one length, as `bert_encoder` gives them, and a style for each, to each symbol's frames."""
        styles = style[:, None].expand(-1, x.shape[1], -1)
        for index, lstm in enumerate(self.lstms):
            x = lstm(torch.cat([x, styles], dim=-1))[0]
            if index < len(self.norms):
                scale, shift = self.norms[index](style)[:, None].chunk(2, dim=-1)
                x = (1 + scale) * F.layer_norm(x, x.shape[-1:]) + shift
        return self.exit(x).sigmoid().sum(-1)
