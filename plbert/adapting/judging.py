"""Measures a voice against held-out clips."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from plbert.adapting.examples import Example, Sentence
from plbert.adapting.model import AdaptedModel
from plbert.adapting.prosody import word_errors
from plbert.adapting.sounds import Crop, spectral_error
from plbert.core.console import progress
from plbert.core.records import Record
from plbert.voice.network.synthesiser import DURATION_FRAMES_A_SECOND

_SPECTRAL_CROPS, _CROP_FRAMES = 6, 50
_LOWEST_VOICED_HERTZ = 50
_TOLERANCE = 1.05  # a figure may be this much worse by chance


class ProsodyFigures(Record):
    word_error_ms: float  # of a word's length, with the pause after it
    pace: float  # the length of the speech, as a share of the speaker's
    pitch_error_semitones: float

    def harm_since(self, before: "ProsodyFigures") -> str | None:
        if not self.word_error_ms <= _TOLERANCE * before.word_error_ms:
            return f"the error of a word's length rose from {before.word_error_ms:.0f} to {self.word_error_ms:.0f} ms"
        if not self.pitch_error_semitones <= _TOLERANCE * before.pitch_error_semitones:
            figures = f"{before.pitch_error_semitones:.1f} to {self.pitch_error_semitones:.1f}"
            return f"the error of pitch rose from {figures} semitones"
        return None


@torch.no_grad()
def prosody_figures(model: AdaptedModel, held_out: Sequence[Example]) -> ProsodyFigures:
    words: list[Tensor] = []
    pitch: list[Tensor] = []
    frames = real_frames = 0.0
    for on_host in held_out:
        example = on_host.to(model.device)
        states = model.prosody_states([example])
        durations = model.synthesiser.predictor.durations(states)[0].round().clamp(min=1)
        words.append(word_errors(durations, example))
        frames += float(durations[1:-1].sum())
        real_frames += float(example.durations[1:-1].sum())
        predicted = model.synthesiser.prosody_with(example.durations, states, model.styles_of([example])).pitch[0]
        voiced = (predicted > _LOWEST_VOICED_HERTZ) & (example.pitch > 0)
        pitch.append(12 * (predicted[voiced] / example.pitch[voiced]).log2())
    return ProsodyFigures(
        word_error_ms=round(float(torch.cat(words).abs().mean()) * 1000 / DURATION_FRAMES_A_SECOND, 1),
        pace=round(frames / real_frames, 3),
        pitch_error_semitones=round(float(torch.cat(pitch).abs().mean().nan_to_num(12)), 2),
    )


@torch.no_grad()
def held_out_spectral_error(model: AdaptedModel, held_out: Sequence[Example]) -> float:
    """Of the log envelope, under the real timing. It says how much the voice sounds like the speaker."""
    torch.manual_seed(0)  # the generator's noise is then the same for every model
    errors = []
    for example in held_out[:_SPECTRAL_CROPS]:
        frames = min(_CROP_FRAMES, example.frames)
        errors.append(float(spectral_error(model, [Crop(example, (example.frames - frames) // 2, frames)])))
    return round(float(np.mean(errors)), 3)


@torch.no_grad()
def spoken(model: AdaptedModel, sentences: Sequence[Sentence], title: str) -> list[np.ndarray]:
    torch.manual_seed(0)
    speech = []
    with progress(f"speaking held-out text with {title}") as update:
        for sentence in sentences:
            speech.append(model.speak(sentence.to(model.device)).clamp(-1, 1).cpu().numpy())
            update(len(speech) / len(sentences), f"{len(speech)} sentences")
    return speech
