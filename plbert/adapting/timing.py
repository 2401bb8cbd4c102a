"""Finds each token's frames in a recording, as Kokoro means them.

Kokoro's tokens don't lie on their sounds: they come about 75 ms late, and stress marks and spaces take frames too. So
the aligner's times are only a first guess. The voice speaks the text under that guess, its speech is warped onto the
recording, and the tokens move with it. A linear map gives the spectra of that speech from the generator's input, at a
twentieth of the generator's cost.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.adapting.examples import Example, Sentence
from plbert.adapting.model import AdaptedModel
from plbert.adapting.spectra import band_power, cepstra, log_bands, power_spectrum

_GUESSED_LAG = 3.0  # frames by which a token follows the start of its phone
_SOUND_LEAD = 2  # frames by which the sound that a token's frames control comes before them
_COMPARED_TERMS = 13
_RIDGE = 0.02  # of the features' mean variance
_REACH = 16  # how far a moment may move, in half frames
_MOVING_COST, _STRETCHING_COST = 0.005, 0.1  # for each half frame, as shares of the mean distance between spectra
_MOST_STEP = 3


class SpectrumGuess:
    """A ridge regression from the generator's input to the cepstra of its output."""

    def __init__(self, features: Sequence[Tensor], bands: Sequence[Tensor]) -> None:
        """Each of `features` is [channels, frames], and each of `bands` the power that the generator made of it."""
        inputs = torch.cat([_between_frames(part) for part in features]).cpu().double()
        targets = torch.cat([_compared(part) for part in bands]).cpu().double()
        centred = inputs - inputs.mean(0)
        covariance = centred.T @ centred
        penalty = _RIDGE * covariance.diagonal().mean() * torch.eye(len(covariance)) + 1e-9 * torch.eye(len(covariance))
        self._weights = torch.linalg.solve(covariance + penalty, centred.T @ targets).float()

    @classmethod
    @torch.no_grad()
    def of(cls, model: AdaptedModel, sentences: Sequence[Sentence], speech: Sequence[np.ndarray]) -> "SpectrumGuess":
        """Fitted to the model's own `speech`, so it learns nothing of the recordings."""
        features = []
        for on_host in sentences:
            sentence, style = on_host.to(model.device), model.styles_of([on_host])
            prosody = model.synthesiser.prosody(model.states(sentence)[None], style)
            features.append(model.synthesiser.features(sentence.ids[None], prosody, style)[0])
        return cls(features, [band_power(power_spectrum(torch.from_numpy(samples))) for samples in speech])

    def __call__(self, features: Tensor) -> Tensor:
        return _between_frames(features).cpu() @ self._weights


@torch.no_grad()
def with_durations(example: Example, model: AdaptedModel, guess: SpectrumGuess) -> Example:
    on_device, synthesiser = example.to(model.device), model.synthesiser
    prosody_states, style = model.prosody_states([on_device]), model.styles_of([example])
    durations = _first_guess(example, synthesiser.predictor.durations(prosody_states)[0].cpu())
    prosody = synthesiser.prosody_with(durations.to(model.device), prosody_states, style)
    spoken = guess(synthesiser.features(on_device.ids[None], prosody, style)[0])
    spoken_frame = warp(_standardised(_compared(example.bands)), _standardised(spoken))
    sound_ends = 2 * (durations.cumsum(0).numpy() - _SOUND_LEAD)
    ends = np.searchsorted(spoken_frame, sound_ends) / 2 + _SOUND_LEAD
    return replace(example, durations=whole_frames(ends, example.frames))


def whole_frames(ends: np.ndarray, total: int) -> Tensor:
    """Durations near to those that `ends` imply. Every token gets a frame, and they add up to `total`."""
    counts = np.arange(1, len(ends) + 1)
    spare = ends - counts  # it must never fall
    spare = (np.maximum.accumulate(spare) + np.minimum.accumulate(spare[::-1])[::-1]) / 2
    rounded = np.floor(spare + 0.5).clip(0, total - len(ends)) + counts
    return torch.from_numpy(np.diff([0, *rounded[:-1], total])).long()


def warp(real: Tensor, spoken: Tensor) -> np.ndarray:
    """Dynamic time warping of two sequences of one length. For each real frame, it gives the spoken one."""
    shifts = torch.arange(-_REACH, _REACH + 1)
    places = torch.arange(len(real))[:, None] + shifts  # [frames, shifts]
    distances = (real[:, None] - spoken[places.clamp(0, len(real) - 1)]).norm(dim=-1)
    usual = float(distances.mean())
    costs = (distances + _MOVING_COST * usual * shifts.abs()).masked_fill((places < 0) | (places >= len(real)), np.inf)
    steps = (1 + shifts[:, None] - shifts).numpy()  # [shift, shift before]: how far the spoken frame advances
    step_costs = np.where((steps >= 0) & (steps <= _MOST_STEP), _STRETCHING_COST * usual * np.abs(steps - 1), np.inf)
    totals, choices = np.where(shifts == 0, 0, np.inf), []
    for frame_costs in costs[1:].numpy():
        options = totals + step_costs
        choices.append(options.argmin(axis=1))
        totals = options.min(axis=1) + frame_costs
    path = [_REACH]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return np.arange(len(real)) + np.array(path[::-1]) - _REACH


def _first_guess(example: Example, predicted: Tensor) -> Tensor:
    """Each phone's frames, shared among its tokens as the voice would share them."""
    edges = torch.cat([torch.zeros(1), example.phone_starts + _GUESSED_LAG, torch.tensor([example.frames])])
    phone = example.phone_of_token
    phone_sums = torch.zeros(len(edges) - 1).index_add(0, phone, predicted)
    into_phone = predicted.cumsum(0) - (phone_sums.cumsum(0) - phone_sums)[phone]
    ends = edges[phone] + into_phone * (edges.diff() / phone_sums)[phone]
    return whole_frames(ends.numpy(), example.frames)


def _between_frames(features: Tensor) -> Tensor:
    """A spectrum's window is centred between two of the generator's frames. Returns [frames, channels]."""
    active = F.leaky_relu(features, 0.1)
    return (active + torch.cat([active[:, :1], active[:, :-1]], dim=1)).T


def _compared(bands: Tensor) -> Tensor:
    return cepstra(log_bands(bands))[:_COMPARED_TERMS].T


def _standardised(terms: Tensor) -> Tensor:
    """Two voices differ in each term's mean. The root keeps the first term, the loudness, from outweighing the rest."""
    return (terms - terms.mean(0)) / (terms.std(0).sqrt() + 1e-6)
