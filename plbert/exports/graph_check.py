"""Compares a voice's graph, under onnxruntime, with the same voice in torch."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.core.errors import PlbertError
from plbert.runtime.session import Session
from plbert.runtime.styles import style_for
from plbert.voice.network.synthesiser import acoustic_half
from plbert.voice.voice import Voice

_MOST_MOVED_FRAMES = 0.5  # of a duration before it is rounded
_MOST_DECIBELS = 0.5  # beyond what the generator's noise alone changes, which is about 0.15 in a real voice
_FFT, _BINS_A_BAND, _RANGE_DECIBELS = 1024, 16, 50


@torch.no_grad()
def check_graph(session: Session, voice: Voice, sentences: Sequence[Sequence[int]]) -> float:
    """Returns how far the graph's spectra are from torch's at the most, in decibels."""
    encoder, synthesiser, style = voice.encoder.model, voice.checkpoint.synthesiser(), next(iter(voice.styles.values()))
    largest = 0.0
    for sentence in sentences:
        samples, durations = map(torch.from_numpy, session(sentence, style))
        ids, row = torch.tensor([sentence]), torch.tensor(np.array(style_for(style, len(sentence))))
        prosody_states = synthesiser.prosody_states(encoder(ids, torch.ones_like(ids)), row)
        unrounded = synthesiser.predictor.durations(prosody_states)[0].clamp(min=1)
        if durations.shape != unrounded.shape or not (durations - unrounded).abs().max() <= 0.5 + _MOST_MOVED_FRAMES:
            raise PlbertError("Under onnxruntime, the graph's durations are not the voice's. It was discarded.")
        prosody = synthesiser.prosody_with(durations, prosody_states, row)
        features = synthesiser.features(ids, prosody, row)
        ours, again = (
            synthesiser.decoder.generator(features, prosody.pitch, acoustic_half(row))[0].clamp(-1, 1) for _ in range(2)
        )
        decibels = spectral_distance(ours, samples)
        if not decibels <= spectral_distance(ours, again) + _MOST_DECIBELS:
            raise PlbertError(f"Under onnxruntime, the graph's spectra are off by {decibels:.1f} dB. It was discarded.")
        largest = max(largest, decibels)
    return largest


def spectral_distance(first: Tensor, second: Tensor) -> float:
    """The mean difference in decibels, over bands that are wider than the distance between harmonics."""
    spectra = torch.stft(torch.stack([first, second]), _FFT, window=torch.hann_window(_FFT), return_complex=True)
    power = F.avg_pool2d(spectra.abs().square(), (_BINS_A_BAND, 2))  # [2, bands, frames]
    decibels = 10 * (power + power[0].max() * 10 ** (-_RANGE_DECIBELS / 10) + 1e-12).log10()
    return float((decibels[0] - decibels[1]).abs().mean())
