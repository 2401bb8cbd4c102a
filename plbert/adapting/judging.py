"""Judges a voice on held-out clips, so that a stage which did harm can be dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from plbert.adapting.examples import Example
from plbert.adapting.model import AdaptedModel
from plbert.adapting.prosody import word_errors
from plbert.adapting.sounds import Crop, spectral_error
from plbert.core.console import progress
from plbert.core.records import Record
from plbert.speech.recordings import Recordings
from plbert.voice.network.synthesiser import FRAMES_A_SECOND

_SPOKEN_SENTENCES, _USUAL_FRAMES = 6, 200
_SPECTRAL_CROPS, _CROP_FRAMES = 8, 60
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


class SoundFigures(Record):
    spectral_error: float  # of the log envelope, under the real timing
    # How badly the voice's own speech fits its text, by the aligner, which has learned the speaker's sounds and takes
    # part in no loss. It stands in for a listener. Over 1, a recording would be a suspect.
    misfit: float

    def harm_since(self, before: "SoundFigures") -> str | None:
        if not self.spectral_error <= before.spectral_error:
            return f"the spectral error rose from {before.spectral_error:.2f} to {self.spectral_error:.2f}"
        if not self.misfit <= _TOLERANCE * before.misfit:
            return f"its speech fits the speaker's sounds worse: {self.misfit:.2f} against {before.misfit:.2f}"
        return None


@dataclass(frozen=True)
class Hearing:
    figures: SoundFigures
    speech: list[np.ndarray]  # of `sentences_to_hear`


def sentences_to_hear(held_out: Sequence[Example]) -> list[Example]:
    """A few of about five seconds, of as many speakers as possible."""
    by_length = sorted(held_out, key=lambda example: abs(example.frames - _USUAL_FRAMES))
    first_of_speaker = {example.speaker: example.name for example in reversed(by_length)}
    return sorted(by_length, key=lambda example: example.name not in first_of_speaker.values())[:_SPOKEN_SENTENCES]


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
        word_error_ms=round(float(torch.cat(words).abs().mean()) * 1000 / FRAMES_A_SECOND, 1),
        pace=round(frames / real_frames, 3),
        pitch_error_semitones=round(float(torch.cat(pitch).abs().mean().nan_to_num(12)), 2),
    )


@torch.no_grad()
def hear(model: AdaptedModel, held_out: Sequence[Example], recordings: Recordings) -> Hearing:
    torch.manual_seed(0)
    clips, sentences = {clip.name: clip for clip in recordings.held_out}, sentences_to_hear(held_out)
    speech, errors = [], []
    with progress("listening to held-out sentences") as update:
        for example in sentences:
            speech.append(model.speak(example.to(model.device))[0].clamp(-1, 1).cpu().numpy())
            update(len(speech) / len(sentences), example.name)
        torch.manual_seed(0)  # the generator's noise is then the same before and after a stage
        for example in held_out[:_SPECTRAL_CROPS]:
            frames = min(_CROP_FRAMES, example.frames)
            errors.append(float(spectral_error(model, [Crop(example, (example.frames - frames) // 2, frames)])))
    misfits = [
        recordings.misfit(clips[example.name], samples) for example, samples in zip(sentences, speech, strict=True)
    ]
    return Hearing(SoundFigures(spectral_error=round(np.mean(errors), 3), misfit=round(np.mean(misfits), 3)), speech)
