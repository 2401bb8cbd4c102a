"""The faults of a recording that a voice would learn."""

import torch
from torch import Tensor

from plbert.adapting.spectra import SPECTRA_A_SECOND, Channel

_LEAST_SIGNAL_TO_NOISE = 14  # decibels
_MOST_REVERBERATION = 0.3  # what is left of a steady sound's power just after its end
_LEAST_HEARD_BANDS = 28  # a telephone line has about 34
_LEAST_PAUSE_FRAMES = 8
_UNDERSTATED_MUSIC = 5  # decibels by which a clip's quietest frames are quieter than its music is on average


def recording_fault(bands: Tensor, channel: Channel, is_speech: Tensor) -> str | None:
    if min(channel.signal_to_noise, speech_to_pauses(bands, channel, is_speech)) < _LEAST_SIGNAL_TO_NOISE:
        return f"its speech is under {_LEAST_SIGNAL_TO_NOISE} dB louder than its noise or music"
    if channel.reverberation.share > _MOST_REVERBERATION:
        return "its room echoes too much"
    if channel.heard_bands.sum() < _LEAST_HEARD_BANDS:
        return "it is duller than a telephone line"
    return None


def speech_to_pauses(bands: Tensor, channel: Channel, is_speech: Tensor) -> float:
    """In decibels. Music has quiet moments, so the quietest frames understate it, and the pauses don't."""
    if (~is_speech).sum() < _LEAST_PAUSE_FRAMES:
        return channel.signal_to_noise - _UNDERSTATED_MUSIC
    reverberation = torch.from_numpy(channel.reverberation.power(bands.numpy(), SPECTRA_A_SECOND))
    pauses = (bands - 2 * reverberation).clamp(min=0).sum(0)[~is_speech].mean()
    return float(10 * (bands.sum(0)[is_speech].mean() / (pauses + 1e-9)).log10())
