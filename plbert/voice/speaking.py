"""From phoneme ids to samples."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from plbert.core.errors import InputError
from plbert.model.devices import default_device, keep_no_cpu_kernels
from plbert.model.pretrained import Pretrained
from plbert.voice.network.synthesiser import Prosody
from plbert.voice.styles import style_for
from plbert.voice.voice import Voice


class Speaker:
    """A voice with its encoder and one of its styles."""

    def __init__(self, source: Pretrained, voice: Voice, style: Tensor, device: torch.device | None = None) -> None:
        keep_no_cpu_kernels()
        self._device = device or default_device()
        self._path = voice.path
        self._encoder = source.model.to(self._device)
        self._synthesiser = voice.synthesiser().to(self._device)
        self._style = style.to(self._device)

    def __call__(self, ids: Sequence[int], speed: float = 1) -> np.ndarray:
        """Samples at 24 kHz. The same ids always give the same samples."""
        return self.with_prosody(ids, speed)[0]

    @torch.no_grad()
    def with_prosody(self, ids: Sequence[int], speed: float = 1) -> tuple[np.ndarray, Prosody]:
        row = torch.tensor([ids], device=self._device)
        generators = [self._device] if self._device.type == "cuda" else []
        with torch.random.fork_rng(devices=generators):
            states = self._encoder(row, torch.ones_like(row))
            torch.manual_seed(0)  # the generator draws noise
            samples, prosody = self._synthesiser(row, states, style_for(self._style, len(ids)), speed)
        if not samples.isfinite().all():
            raise InputError(f"{self._path} gives no sound in this style: its output is not finite.")
        return samples[0].clamp(-1, 1).cpu().numpy(), prosody
