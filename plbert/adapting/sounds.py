"""The stage that learns the speaker's timbre and the sounds of the language, through the real generator.

The generator is nearly all of the cost, so a step is one short row, joined from crops of different clips. The loss is
on the spectral envelope alone: harmonics never line up exactly, and a loss on them would blur the voice.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plbert.adapting.examples import Example
from plbert.adapting.model import AdaptedModel
from plbert.adapting.spectra import band_power, envelope, log_bands, power_spectrum
from plbert.adapting.stage import Stage
from plbert.voice.network.synthesiser import token_of_frame

_STYLE_RATE, _TEXT_RATE, _DECODER_RATE = 1e-2, 2e-4, 5e-5
_KEPT_OF_THE_DECODER, _KEPT_OF_THE_TEXT_ENCODER = 0.4, 0.5  # shares of their change
CROPS, CROP_FRAMES = 2, 32
_EDGE = 3  # half frames at each end of a crop, which the join disturbs
_SLACK, _SLACK_WINDOW = 2, 7  # half frames by which the timing may be off, and over which that is judged


class Crop(NamedTuple):
    example: Example
    start: int
    frames: int


class SoundsStage(Stage):
    name = "sounds"
    title = "learning the speaker's sounds"
    trial_steps = 2

    def __init__(self, model: AdaptedModel, examples: Sequence[Example]) -> None:
        decoder = model.synthesiser.decoder.named_parameters()
        self._decoder = [tensor for name, tensor in decoder if name.startswith(("encode", "decode", "asr_res"))]
        super().__init__(model, examples)

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [
            ([self.model.acoustic_styles], _STYLE_RATE),
            (list(self.model.synthesiser.text_encoder.parameters()), _TEXT_RATE),
            (self._decoder, _DECODER_RATE),
        ]

    def finish(self) -> None:
        """A tuned decoder sounds rough, and a tuned text encoder slurs. With part of the change, it is as alike."""
        self.keep(_KEPT_OF_THE_DECODER, self._decoder)
        self.keep(_KEPT_OF_THE_TEXT_ENCODER, self.model.synthesiser.text_encoder.parameters())

    def loss(self, random: np.random.Generator) -> Tensor:
        speaker = self.examples[int(random.integers(len(self.examples)))].speaker
        examples = [example for example in self.examples if example.speaker == speaker]
        lengths = np.array([example.frames for example in examples])
        crops = []
        for index in random.choice(len(examples), CROPS, p=lengths / lengths.sum()):
            frames = min(CROP_FRAMES, examples[index].frames)
            crops.append(Crop(examples[index], int(random.integers(examples[index].frames - frames + 1)), frames))
        return spectral_error(self.model, crops)


class AcousticStyleStage(SoundsStage):
    name = "acoustic style"
    title = "fitting the style to the speaker's timbre"

    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [([self.model.acoustic_styles], _STYLE_RATE)]

    def finish(self) -> None:
        """Leaves the decoder as it is."""


def spectral_error(model: AdaptedModel, crops: Sequence[Crop]) -> Tensor:
    """The mean error of the log envelope, under the real timing, pitch and energy. The crops are of one speaker."""
    synthesiser, parts = model.synthesiser, []
    for on_host, start, frames in crops:
        example, fine = on_host.to(model.device), slice(2 * start, 2 * (start + frames))
        tokens = token_of_frame(on_host.durations)[start : start + frames].to(model.device)
        text = synthesiser.text_encoder(example.ids[None])[0, tokens].T
        counted = F.pad(example.heard_bands[:, None].float().expand(-1, 2 * (frames - _EDGE)), (_EDGE, _EDGE))
        targets = (example.pitch, example.energy, example.bands, example.interference)
        parts.append([text, *(target[..., fine] for target in targets), counted])
    text, pitch, energy, real, interference, counted = (
        torch.cat(column, dim=-1) for column in zip(*parts, strict=True)
    )
    style = model.acoustic_styles[crops[0].example.speaker][None]
    features = synthesiser.decoder(text.T[None], pitch[None], energy[None], style)
    spoken = band_power(power_spectrum(synthesiser.decoder.generator(features, pitch[None], style)[0]))

    errors = []  # [shifts, frames]
    for shift in range(-_SLACK, _SLACK + 1):
        difference = log_bands(spoken.roll(shift, dims=1), interference) - log_bands(real, interference)
        errors.append((envelope(difference * counted).abs() * counted).sum(0))
    stacked = torch.stack(errors)
    best_shift = F.avg_pool1d(stacked.detach(), _SLACK_WINDOW, 1, _SLACK_WINDOW // 2).argmin(0, keepdim=True)
    return stacked.gather(0, best_shift).sum() / counted.sum().clamp(min=1)
